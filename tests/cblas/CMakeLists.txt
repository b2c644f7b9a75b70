locum_test(cblas SOURCES cblas_test.cpp LIBRARIES locum_cblas locum::locum)
locum_test(cblas_handler SOURCES handler_test.cpp LIBRARIES locum_cblas locum::locum)
set_target_properties(test_cblas_handler PROPERTIES ENABLE_EXPORTS ON)

if(NOT on_linux)
  return()
endif()

# Debian's libblas-test. If it is missing, these tests fail.
find_path(NETLIB_TESTERS xdcblat3 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)

function(netlib_test name device)
  locum_add_test(cblas.netlib_${name} COST 30 ${ARGN} COMMAND Python3::Interpreter -B
    ${CMAKE_CURRENT_SOURCE_DIR}/netlib.py ${NETLIB_TESTERS} $<TARGET_FILE:locum_cblas> ${device})
endfunction()

netlib_test(cpu cpu:0)
netlib_test(no_plugins none)
netlib_test(small small)
netlib_test(defaults defaults)
if(TARGET plugin_opencl)
  netlib_test(pocl opencl:0 LABELS opencl ENVIRONMENT OCL_ICD_VENDORS=pocl.icd)
endif()

add_library(calls_blas MODULE calls_blas.cpp)
target_link_libraries(calls_blas PRIVATE locum::headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(calls_blas PRIVATE CBLAS_LIBRARY="libblas.so.3")
set_target_properties(calls_blas PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
foreach(place caller thread worker)
  netlib_test(plugin_in_${place} blas:0
    ENVIRONMENT LOCUM_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins CALLS_BLAS_IN=${place})
endforeach()

# Debian's liblapack3.
locum_add_test(cblas.lapack COMMAND Python3::Interpreter -B
  ${CMAKE_CURRENT_SOURCE_DIR}/lapack.py ${NETLIB_TESTERS} $<TARGET_FILE:locum_cblas>)
