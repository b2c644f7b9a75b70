target_sources(test_devices PRIVATE functions.cpp functions_test.cpp layout_test.cpp)
