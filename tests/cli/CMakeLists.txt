file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
set(LOCUM_TEST_PYTHON Python3::Interpreter CACHE STRING "The command that runs these tests")
if(WIN32)
  list(REMOVE_ITEM suites test_command.py test_outputs.py)
else()
  list(REMOVE_ITEM suites test_windows.py)
endif()

foreach(suite IN LISTS suites)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${suite})
  locum_add_test(cli.${name} COMMAND ${LOCUM_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}
    ENVIRONMENT LOCUM_COMMAND=$<TARGET_FILE:locum_cli> LOCUM_TEST_DATA=${LOCUM_TEST_DATA}
      LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE})
endforeach()
