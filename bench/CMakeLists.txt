find_package(benchmark REQUIRED)

add_executable(locum_bench main.cpp elementwise.cpp matrix_profile.cpp)
target_sources(locum_bench PRIVATE reduce.cpp)
target_link_libraries(locum_bench PRIVATE locum::locum benchmark::benchmark test_series)

target_sources(locum_bench PRIVATE gemm.cpp)
add_executable(locum_gemm_tiles gemm_tiles.cpp)
target_link_libraries(locum_gemm_tiles PRIVATE locum::locum Threads::Threads)

find_package(hwy REQUIRED)
target_sources(locum_bench PRIVATE limits.cpp)
target_link_libraries(locum_bench PRIVATE hwy::hwy Threads::Threads)
set_source_files_properties(limits.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

add_executable(locum_costs costs.cpp)
target_link_libraries(locum_costs PRIVATE locum::locum ${CMAKE_DL_LIBS})
