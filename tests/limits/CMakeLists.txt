locum_test(limits SOURCES limits_test.cpp LIBRARIES locum::locum ${CMAKE_DL_LIBS})
# It stands in for some of the C library's functions, for the plugins too.
set_target_properties(test_limits PROPERTIES ENABLE_EXPORTS ON)
