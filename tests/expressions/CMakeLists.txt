# Neither the library nor the CPU plugin exports what is tested, so those sources are compiled again.
set(kernel ${PROJECT_SOURCE_DIR}/kernels/elementwise)
set(cpu ${PROJECT_SOURCE_DIR}/plugins/cpu)
locum_test(expressions LIBRARIES locum::locum
  SOURCES fuzz_test.cpp language_test.cpp operations_test.cpp
    ${kernel}/code.cpp ${kernel}/error_bounds.cpp ${kernel}/node.cpp ${kernel}/reference.cpp
    ${kernel}/typing.cpp
    ${cpu}/elementwise/scalar_pass.cpp)
target_include_directories(test_expressions PRIVATE ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/core ${cpu})
locum_embed(test_expressions function_values.txt)
