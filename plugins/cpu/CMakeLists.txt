find_package(TBB REQUIRED)
find_package(hwy REQUIRED)

locum_plugin(cpu plugin.cpp pool.cpp targets.cpp)
target_include_directories(plugin_cpu PRIVATE .)
target_link_libraries(plugin_cpu PRIVATE locum_platform TBB::tbb hwy::hwy Threads::Threads)
# Each target compiles every kernel again, and these two add nothing to their neighbours.
target_compile_definitions(plugin_cpu PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
add_dependencies(locum plugin_cpu)
install(TARGETS plugin_cpu DESTINATION ${CMAKE_INSTALL_LIBDIR})

add_subdirectory(gemm)
add_subdirectory(matrix_profile)
add_subdirectory(elementwise)
add_subdirectory(reduce)
add_subdirectory(user)
