# Copies the libraries that the plugins need into the wheel.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/PrivateLibraries.cmake)
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/locum/lib)

# A wheel cannot hold a symbolic link, and would hold the library twice.
file(REAL_PATH ${folder}/liblocum.so.0 library)
file(RENAME ${library} ${folder}/liblocum.so.0)

locum_add_private_libraries(${folder})

# Their notices, and those of the libraries that are compiled in, where Debian's packages keep them.
foreach(package IN ITEMS libtbb12 libhwy1 ocl-icd-libopencl1 libspdlog-dev libfmt-dev
    nlohmann-json3-dev libcli11-dev libcsv-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(MAKE_DIRECTORY ${folder}/../licenses)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${folder}/../licenses/${package})
  endif()
endforeach()
