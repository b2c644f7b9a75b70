# Copies the libraries that the plugins need into the wheel.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/PrivateLibraries.cmake)
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/locum/lib)

# A wheel cannot hold a symbolic link, and would hold the library twice.
file(REAL_PATH ${folder}/liblocum.so.0 library)
file(RENAME ${library} ${folder}/liblocum.so.0)

locum_add_private_libraries(${folder})
