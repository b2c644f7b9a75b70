locum_test(expressions SOURCES fuzz_test.cpp language_test.cpp LIBRARIES locum::locum)
