locum_test(time_series SOURCES api_test.cpp LIBRARIES locum::locum test_series)
