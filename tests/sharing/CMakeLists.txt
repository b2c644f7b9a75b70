locum_plugin(jittery jittery_plugin.cpp)
target_link_libraries(plugin_jittery PRIVATE locum_platform)
target_compile_definitions(plugin_jittery PRIVATE CPU_PLUGIN="$<TARGET_FILE:plugin_cpu>")
set_target_properties(plugin_jittery PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

locum_test_program(sharing SOURCES kernels_test.cpp LIBRARIES locum::locum)
target_compile_definitions(test_sharing PRIVATE LOCUM_TEST_PLUGINS="$<TARGET_FILE_DIR:plugin_jittery>")
add_dependencies(test_sharing plugin_jittery)
locum_add_test(sharing.jittery COMMAND test_sharing ENVIRONMENT LOCUM_BACKEND=jittery+jittery)
if(TARGET plugin_opencl AND on_linux)
  locum_add_test(sharing.pocl COMMAND test_sharing LABELS opencl COST 40
    ENVIRONMENT LOCUM_BACKEND=opencl:0+opencl:1 OCL_ICD_VENDORS=pocl.icd "POCL_DEVICES=pthread pthread")
endif()
