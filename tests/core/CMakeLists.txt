# These link the core's objects alone, so they run with no real kernel or backend.
set(plugins ${PROJECT_BINARY_DIR}/test-plugins)

locum_test(core
  SOURCES array_test.cpp cache_test.cpp processor_test.cpp
    thread_team_test.cpp dispatch_test.cpp isolation_test.cpp speed_model_test.cpp
    resident_test.cpp selection_test.cpp toy.cpp
  LIBRARIES locum_core locum_hosting locum_internals)
target_include_directories(test_core PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(test_core PRIVATE
  LOCUM_TEST_PLUGINS="${plugins}"
  LOCUM_TEST_WORKER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/locum-worker")
add_dependencies(test_core locum_worker)

function(test_plugin name source folder)
  locum_plugin(${name} ${source})
  target_include_directories(plugin_${name} PRIVATE ..)
  target_compile_definitions(plugin_${name} PRIVATE NAME="${name}" ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(test_core plugin_${name})
endfunction()

test_plugin(steady scripted_plugin.cpp ${plugins} DEVICE_MEMORY=0
  "FLAGS=(LOCUM_PLUGIN_LAST_RESORT|LOCUM_PLUGIN_THREAD_SAFE)")
test_plugin(local scripted_plugin.cpp ${plugins} DEVICE_MEMORY=1 FLAGS=0)
test_plugin(remote scripted_plugin.cpp ${plugins} DEVICE_MEMORY=1 FLAGS=LOCUM_PLUGIN_ISOLATE)
test_plugin(future odd_plugin.c ${plugins}/odd VERSIONS_AHEAD=1)
test_plugin(empty odd_plugin.c ${plugins}/odd VERSIONS_AHEAD=0)
