locum_plugin(shaped shaped_plugin.cpp)
target_link_libraries(plugin_shaped PRIVATE test_system)
target_compile_definitions(plugin_shaped PRIVATE CPU_PLUGIN="$<TARGET_FILE:plugin_cpu>")
set_target_properties(plugin_shaped PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

locum_test_program(tuning SOURCES tuning_test.cpp LIBRARIES locum::locum test_matrices test_series)
target_include_directories(test_tuning PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_compile_definitions(test_tuning PRIVATE LOCUM_TEST_PLUGINS="$<TARGET_FILE_DIR:plugin_shaped>")
add_dependencies(test_tuning plugin_shaped)
locum_add_test(tuning.search COMMAND test_tuning --gtest_filter=Tune.*)

if(TARGET fault_layer)
  target_sources(test_tuning PRIVATE opencl_shapes_test.cpp)
  add_dependencies(test_tuning fault_layer)
  locum_add_test(tuning.opencl COMMAND test_tuning --gtest_filter=OpenclShapes.* LABELS opencl COST 20)
endif()
