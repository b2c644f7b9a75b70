locum_plugin(flawed flawed_plugin.cpp)
locum_plugin(drifting drifting_plugin.cpp)
target_link_libraries(plugin_drifting PRIVATE locum_platform)
target_compile_definitions(plugin_drifting PRIVATE CPU_PLUGIN="$<TARGET_FILE:plugin_cpu>")
set_target_properties(plugin_flawed plugin_drifting PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

locum_test(proofs SOURCES proofs_test.cpp LIBRARIES locum::locum)
target_compile_definitions(test_proofs PRIVATE LOCUM_TEST_PLUGINS="$<TARGET_FILE_DIR:plugin_flawed>")
add_dependencies(test_proofs plugin_flawed plugin_drifting)
