target_sources(test_devices PRIVATE functions.cpp functions_test.cpp layout_test.cpp)
target_compile_definitions(test_devices PRIVATE
  LOCUM_BESSEL_VALUES="${CMAKE_CURRENT_SOURCE_DIR}/bessel_values.txt")
