# Programs of release 0.1.0, built against its frozen headers and against today's. All run on
# today's library.
foreach(headers IN ITEMS frozen current)
  set(prefix release_${headers})
  add_executable(${prefix}_host host.cpp)
  target_link_libraries(${prefix}_host PRIVATE locum::locum locum::c)
  add_executable(${prefix}_c_host c_host.c)
  target_link_libraries(${prefix}_c_host PRIVATE locum::c locum_cblas)
  add_library(${prefix}_plugin MODULE plugin.cpp)
  target_link_libraries(${prefix}_plugin PRIVATE locum::headers)
  add_library(${prefix}_c_plugin MODULE ../embedding/abi_v1/plugin.c)
  target_link_libraries(${prefix}_c_plugin PRIVATE locum::headers)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${headers})
  foreach(name IN ITEMS host c_host plugin c_plugin)
    set_target_properties(${prefix}_${name} PROPERTIES OUTPUT_NAME ${name}
      RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder}/plugins)
    if(headers STREQUAL frozen)
      target_include_directories(${prefix}_${name} BEFORE PRIVATE include)
    endif()
  endforeach()
endforeach()

locum_add_test(release
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py
  ENVIRONMENT LOCUM_BUILD=${PROJECT_BINARY_DIR})
