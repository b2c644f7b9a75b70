locum_test(cblas SOURCES cblas_test.cpp LIBRARIES locum_cblas locum::locum)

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
if(TARGET plugin_opencl)
  netlib_test(pocl opencl:0 LABELS opencl ENVIRONMENT OCL_ICD_VENDORS=pocl.icd)
endif()
