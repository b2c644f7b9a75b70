file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${suite})
  locum_add_test(cli.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}
    ENVIRONMENT LOCUM_COMMAND=$<TARGET_FILE:locum_cli> LOCUM_TEST_DATA=${LOCUM_TEST_DATA}
      LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE})
endforeach()
