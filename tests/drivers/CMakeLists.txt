if(WIN32 AND TARGET plugin_opencl)
  add_library(fault_driver MODULE fault_driver.cpp fault_driver.def fault_layer.cpp)
  target_link_libraries(fault_driver PRIVATE locum_opencl)
  target_link_libraries(fault_driver PRIVATE test_system)
  set_target_properties(fault_driver PROPERTIES PREFIX "")
  locum_test_program(drivers SOURCES windows_test.cpp LIBRARIES locum::locum test_matrices)
  add_dependencies(test_drivers fault_driver)
  locum_add_test(drivers.windows COMMAND test_drivers LABELS opencl COST 80)
endif()

if(NOT TARGET plugin_opencl OR NOT on_linux)
  return()
endif()

# Workers load these. They lie beside the test program, which finds them there.
add_library(fault_layer MODULE fault_layer.cpp)
add_library(fork_server MODULE fork_server.cpp)
target_link_libraries(fault_layer PRIVATE test_system)
target_link_libraries(fork_server PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_layer fork_server PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

locum_test_program(drivers
  SOURCES discovery_test.cpp gemm_test.cpp modules.cpp other_gpus_test.cpp real_drivers_test.cpp
    pending_test.cpp sweep_test.cpp
  LIBRARIES locum::locum test_matrices test_series)
target_compile_definitions(test_drivers PRIVATE
  LOCUM_TEST_OCLGRIND="${OCLGRIND_ICD}"
  LOCUM_TEST_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_drivers fault_layer fork_server)

# A locale with decimal commas. localedef complains of the categories that it lacks.
execute_process(
  COMMAND localedef -c -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
  OUTPUT_QUIET ERROR_QUIET)

locum_add_test(drivers.real COMMAND test_drivers --gtest_filter=RealDrivers.* LABELS opencl COST 80)
locum_add_test(drivers.sweep_calls COMMAND test_drivers --gtest_filter=Sweep.*-*.EachFault* LABELS opencl COST 90)
locum_add_test(drivers.sweep_faults COMMAND test_drivers --gtest_filter=Sweep.EachFault* LABELS opencl COST 200)
locum_add_test(drivers.sweep_pending COMMAND test_drivers --gtest_filter=SweepPending.* LABELS opencl COST 90)
locum_add_test(drivers.gemm COMMAND test_drivers --gtest_filter=GemmOnDrivers.* LABELS opencl COST 20)
locum_add_test(drivers.discovery COMMAND test_drivers --gtest_filter=Discovery.* LABELS opencl COST 10)
locum_add_test(drivers.other_gpus COMMAND test_drivers --gtest_filter=OtherGpus.* LABELS opencl COST 30)
