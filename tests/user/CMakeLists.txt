if(NOT on_linux)
  if(CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_CROSSCOMPILING)
    set(example ${PROJECT_SOURCE_DIR}/examples/own-kernel)
    add_executable(test_compiled_kernel ${example}/host.cpp)
    locum_add_kernels(test_compiled_kernel ${example}/stencil.cl)
    locum_add_test(user.compiled COMMAND test_compiled_kernel
      ENVIRONMENT LOCUM_BACKEND=cpu:0 LOCUM_STRICT=1)
    set_tests_properties(user.compiled PROPERTIES PASS_REGULAR_EXPRESSION "^13.000, on cpu:0")
  endif()
  return()
endif()

# These need no liblocum, and so none of the harness.
add_executable(test_user_language language_test.cpp refusals_test.cpp)
target_link_libraries(test_user_language PRIVATE locum_language locum_translation GTest::gmock_main)
locum_add_test(user.language COMMAND test_user_language)

add_library(user_examples STATIC examples.cpp problems.cpp)
target_include_directories(user_examples PUBLIC ..)
locum_add_kernels(user_examples
  kernels/black_scholes.cl kernels/blur.cl kernels/complex.cl
  kernels/histogram.cl kernels/mandelbrot.cl kernels/nbody.cl
  kernels/nearest_centre.cl kernels/random_walk.cl kernels/saxpy.cl
  kernels/scan.cl kernels/sparse_product.cl kernels/stencil.cl
  kernels/tile_ranks.cl kernels/tiled_gemm.cl kernels/transpose.cl
  kernels/tree_sum.cl)

if(NOT TARGET plugin_opencl)
  return()
endif()

find_package(OpenCL REQUIRED)
add_library(plain_opencl STATIC plain_opencl.cpp)
target_include_directories(plain_opencl PUBLIC ..)
target_link_libraries(plain_opencl PUBLIC locum::locum PRIVATE OpenCL::OpenCL)

locum_test_program(user_kernels SOURCES conformance_test.cpp examples_test.cpp ranges_test.cpp
  LIBRARIES user_examples plain_opencl)
locum_add_kernels(test_user_kernels
  conformance/builtins.cl conformance/groups.cl conformance/language.cl conformance/ranges.cl
  DEFINES SLOTS=140 N_FROM_CMAKE NAMESPACE conformance TOLERANCE 1e-4)
locum_add_test(user.kernels COMMAND test_user_kernels COST 40 LABELS opencl
  ENVIRONMENT OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread)
