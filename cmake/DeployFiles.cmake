# What locum_deploy does at install time, with the variables that it sets.
cmake_policy(VERSION 3.22)

# The libraries that the plugins need, besides those of C and C++. Old copies of those would keep a
# driver from loading.
function(_locum_needed_by result plugins beside)
  if(locum_system STREQUAL "Windows")
    set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
  elseif(locum_system STREQUAL "Darwin")
    return()  # A library there is known by its whole path, so a copy would not be used.
  else()
    set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM linux+elf)
  endif()
  list(TRANSFORM locum_prefixes APPEND /lib OUTPUT_VARIABLE libs)
  list(TRANSFORM locum_prefixes APPEND /bin OUTPUT_VARIABLE bins)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} RESOLVED_DEPENDENCIES_VAR needed
    DIRECTORIES ${beside} ${libs} ${bins} PRE_INCLUDE_REGEXES tbb hwy OpenCL PRE_EXCLUDE_REGEXES .)
  set(${result} ${needed} PARENT_SCOPE)
endfunction()

function(_locum_deploy_files)
  # With a prefix of /, CMake leaves the variable empty.
  if(NOT IS_ABSOLUTE ${locum_folder})
    set(locum_folder ${CMAKE_INSTALL_PREFIX}/${locum_folder})
  endif()
  list(GET locum_libraries 0 library)
  cmake_path(GET library PARENT_PATH home)
  file(GLOB plugins ${home}/locum-plugin-cpu.* ${home}/locum-plugin-opencl.*)
  file(GLOB worker ${home}/locum-worker*)
  list(FILTER plugins INCLUDE REGEX "\\.(so|dll)$")
  list(FILTER worker INCLUDE REGEX "worker(\\.exe)?$")
  if(NOT plugins OR NOT worker)
    message(FATAL_ERROR "locum_deploy: ${home} lacks locum's plugins or its worker")
  endif()
  _locum_needed_by(needed "${plugins}" ${home})

  # Each becomes a plain file under the name that is asked for, since archives may drop links.
  foreach(file IN LISTS locum_libraries plugins worker needed)
    cmake_path(GET file FILENAME name)
    file(REAL_PATH ${file} real)
    file(INSTALL ${real} DESTINATION ${locum_folder} TYPE PROGRAM RENAME ${name})
  endforeach()
  file(INSTALL ${locum_licenses}/ DESTINATION ${locum_folder}/locum-licenses)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()

_locum_deploy_files()
