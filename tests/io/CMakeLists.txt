locum_test(io SOURCES input_test.cpp output_test.cpp LIBRARIES locum_io)
