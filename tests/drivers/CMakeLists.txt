if(NOT TARGET plugin_opencl)
  return()
endif()

add_library(fault_layer MODULE fault_layer.cpp)
target_include_directories(fault_layer PRIVATE ..)
set_target_properties(fault_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

locum_test_program(drivers SOURCES gemm_test.cpp real_drivers_test.cpp sweep_test.cpp
  LIBRARIES locum::locum test_matrices test_series)
target_compile_definitions(test_drivers PRIVATE
  LOCUM_TEST_LAYER="$<TARGET_FILE:fault_layer>"
  LOCUM_TEST_OCLGRIND="${OCLGRIND_ICD}"
  LOCUM_TEST_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_drivers fault_layer)

# A locale with decimal commas. localedef complains of the categories that it lacks.
execute_process(
  COMMAND localedef -c -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
  OUTPUT_QUIET ERROR_QUIET)

locum_add_test(drivers.real COMMAND test_drivers --gtest_filter=RealDrivers.* LABELS opencl COST 80)
locum_add_test(drivers.sweep_calls COMMAND test_drivers --gtest_filter=Sweep.*-*.EachFault* LABELS opencl COST 90)
locum_add_test(drivers.sweep_faults COMMAND test_drivers --gtest_filter=Sweep.EachFault* LABELS opencl COST 200)
locum_add_test(drivers.gemm COMMAND test_drivers --gtest_filter=GemmOnDrivers.* LABELS opencl COST 20)
