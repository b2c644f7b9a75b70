locum_test(time_series
  SOURCES anomalies_test.cpp api_test.cpp discords_test.cpp mining_test.cpp steps_test.cpp
    stream_test.cpp
    ${PROJECT_SOURCE_DIR}/kernels/matrix_profile/steps.cpp
  LIBRARIES locum::locum test_series)
target_include_directories(test_time_series PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
if(LOCUM_TEST_SIZE STREQUAL "small")
  target_compile_definitions(test_time_series PRIVATE LOCUM_SMALL_TESTS)
endif()
