locum_test(io SOURCES input_test.cpp labels_test.cpp output_test.cpp ${test_system}_test.cpp
  LIBRARIES locum_io)
# windows.h must not reach the other files.
set_source_files_properties(windows_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
