# These link the core's objects alone, so they run with no real kernel or backend.
set(plugins ${PROJECT_BINARY_DIR}/test-plugins)

locum_test(core
  SOURCES array_test.cpp cache_test.cpp platform_test.cpp ${test_system}_host_test.cpp
    thread_team_test.cpp dispatch_test.cpp isolation_test.cpp speed_model_test.cpp
    resident_test.cpp selection_test.cpp sharing_test.cpp deferred_test.cpp views_test.cpp toy.cpp
  LIBRARIES locum_core locum_hosting locum_internals)
target_include_directories(test_core PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(test_core PRIVATE LOCUM_TEST_PLUGINS="${plugins}")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(test_core PRIVATE processor_test.cpp)
endif()

# Gives the tests a program's path as `macro`. An emulated process can start one only by a script.
function(test_program_path macro target)
  set(path $<TARGET_FILE:${target}>)
  if(CMAKE_CROSSCOMPILING_EMULATOR AND NOT WIN32)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
    file(GENERATE OUTPUT ${target}.sh CONTENT "#!/bin/sh\nexec '${emulator}' '${path}'\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(path ${CMAKE_CURRENT_BINARY_DIR}/${target}.sh)
  endif()
  target_compile_definitions(test_core PRIVATE ${macro}="${path}")
  add_dependencies(test_core ${target})
endfunction()

add_executable(idle_program idle_program.c)
test_program_path(LOCUM_TEST_IDLE_PROGRAM idle_program)
test_program_path(LOCUM_TEST_WORKER locum_worker)

function(test_plugin name source folder)
  locum_plugin(${name} ${source})
  target_link_libraries(plugin_${name} PRIVATE test_system)
  target_compile_definitions(plugin_${name} PRIVATE NAME="${name}" ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(test_core plugin_${name})
endfunction()

test_plugin(steady scripted_plugin.cpp ${plugins} DEVICE_MEMORY=0
  "FLAGS=(LOCUM_PLUGIN_LAST_RESORT|LOCUM_PLUGIN_THREAD_SAFE)")
test_plugin(local scripted_plugin.cpp ${plugins} DEVICE_MEMORY=1 FLAGS=0)
test_plugin(remote scripted_plugin.cpp ${plugins} DEVICE_MEMORY=1 FLAGS=LOCUM_PLUGIN_ISOLATE)
test_plugin(near paced_plugin.cpp ${plugins}/paced/near FLAGS=LOCUM_PLUGIN_THREAD_SAFE)
test_plugin(far paced_plugin.cpp ${plugins}/paced/far FLAGS=LOCUM_PLUGIN_ISOLATE)
test_plugin(future odd_plugin.c ${plugins}/odd VERSIONS_AHEAD=1)
test_plugin(empty odd_plugin.c ${plugins}/odd VERSIONS_AHEAD=0)

if(WIN32)
  # In bin, it would find the real plugins beside it.
  set_target_properties(test_core PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_library(needed SHARED needed.c)
  set_target_properties(needed PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${plugins}/needy)
  test_plugin(needy scripted_plugin.cpp ${plugins}/needy DEVICE_MEMORY=1 FLAGS=0 NEEDY)
  target_link_libraries(plugin_needy PRIVATE needed)
  # windows.h must not reach the other files.
  set_source_files_properties(windows_host_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
