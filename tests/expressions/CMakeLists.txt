# The library does not export its checks, so their sources are compiled again here.
set(kernel ${PROJECT_SOURCE_DIR}/kernels/elementwise)
locum_test(expressions LIBRARIES locum::locum SOURCES fuzz_test.cpp language_test.cpp
  ${kernel}/code.cpp ${kernel}/expression.cpp ${kernel}/judge.cpp ${kernel}/reference.cpp)
target_include_directories(test_expressions PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
