find_package(benchmark REQUIRED)

add_executable(locum_bench main.cpp matrix_profile.cpp)
target_link_libraries(locum_bench PRIVATE locum::locum benchmark::benchmark test_series)
