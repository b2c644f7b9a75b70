# Built only by pip. The wheel's locum/ folder has the shape of an install.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB license ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
locum_add_license(nanobind ${license})
# nanobind contains this library, whose licence is the first comment in each header.
file(READ ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h header)
string(REGEX REPLACE "#ifndef.*" "" license "${header}")
file(WRITE ${license_folder}/robin-map.txt "${license}")

# From Python 3.12, one wheel serves every later version.
nanobind_add_module(locum_native NB_SUPPRESS_WARNINGS STABLE_ABI
  native/anomalies.cpp
  native/arrays.cpp native/calls.cpp native/exit.cpp native/module.cpp native/own_kernels.cpp
  native/mining.cpp native/stream.cpp native/time_series.cpp)
foreach(library IN ITEMS nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()
target_link_libraries(locum_native PRIVATE locum::locum locum_platform)
set_target_properties(locum_native PROPERTIES OUTPUT_NAME _native INSTALL_RPATH ${origin}/lib)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
set(plugins plugin_cpu)
if(TARGET plugin_opencl)
  list(APPEND plugins plugin_opencl)
endif()

install(FILES _locum_command.py DESTINATION .)
install(DIRECTORY ${license_folder}/ DESTINATION locum/licenses)
install(TARGETS locum_native DESTINATION locum)
if(WIN32)
  # Windows looks for a file's DLLs beside it. The other libraries must have been linked statically.
  install(TARGETS locum locum_worker locum_cli ${plugins}
    LIBRARY DESTINATION locum RUNTIME DESTINATION locum
    ARCHIVE DESTINATION lib COMPONENT development)
  return()
endif()

install(TARGETS locum_cli DESTINATION locum/bin)
install(TARGETS locum locum_worker ${plugins}
  LIBRARY DESTINATION locum/lib NAMELINK_SKIP
  RUNTIME DESTINATION locum/lib)
if(APPLE)
  return()  # Installed libraries need delocate. Fetched ones are linked in.
endif()

find_program(PATCHELF patchelf REQUIRED)
install(CODE "set(PATCHELF \"${PATCHELF}\")")
install(SCRIPT Bundle.cmake)
