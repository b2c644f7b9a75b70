# Copies the libraries that the plugins need into the wheel, under names of their own, so that they
# neither replace nor are replaced by another copy in the same process.
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/locum/lib)

# A wheel cannot hold a symbolic link, and would hold the library twice.
file(REAL_PATH ${folder}/liblocum.so.0 library)
file(RENAME ${library} ${folder}/liblocum.so.0)

file(GLOB plugins ${folder}/locum-plugin-*.so)
file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

foreach(original IN LISTS needed)
  cmake_path(GET original FILENAME name)
  string(REGEX REPLACE "^lib" "liblocum-" private ${name})
  file(COPY_FILE ${original} ${folder}/${private})
  execute_process(COMMAND ${PATCHELF} --set-soname ${private} ${folder}/${private}
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${PATCHELF} --replace-needed ${name} ${private} ${plugins}
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Their notices, and those of the libraries that are compiled in, where Debian's packages keep them.
foreach(package IN ITEMS libtbb12 libhwy1 ocl-icd-libopencl1 libspdlog-dev libfmt-dev
    nlohmann-json3-dev libcli11-dev libcsv-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(MAKE_DIRECTORY ${folder}/../licenses)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${folder}/../licenses/${package})
  endif()
endforeach()
