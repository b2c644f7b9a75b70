locum_test(io SOURCES input_test.cpp labels_test.cpp output_test.cpp LIBRARIES locum_io)
