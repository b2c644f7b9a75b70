find_package(benchmark REQUIRED)

add_executable(locum_bench main.cpp elementwise.cpp gemm.cpp limits.cpp matrix_profile.cpp reduce.cpp)
target_link_libraries(locum_bench PRIVATE
  locum::locum locum_platform benchmark::benchmark hwy::hwy test_series Threads::Threads)
set_source_files_properties(limits.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")

add_executable(locum_gemm_tiles gemm_tiles.cpp)
target_link_libraries(locum_gemm_tiles PRIVATE locum::locum locum_platform Threads::Threads)

add_executable(locum_tuning tuning.cpp)
target_link_libraries(locum_tuning PRIVATE locum::locum test_series Threads::Threads)
locum_optimise(locum_tuning 0)

add_executable(locum_costs costs.cpp)
target_link_libraries(locum_costs PRIVATE locum::locum locum_platform hwy::hwy ${CMAKE_DL_LIBS})

add_executable(locum_busy busy.cpp)
target_link_libraries(locum_busy PRIVATE locum::locum locum_platform hwy::hwy)

add_executable(locum_recordings EXCLUDE_FROM_ALL recordings.cpp)
target_link_libraries(locum_recordings PRIVATE locum::locum)

add_executable(locum_shares EXCLUDE_FROM_ALL shares.cpp ../tests/core/toy.cpp)
target_link_libraries(locum_shares PRIVATE test_harness locum_core locum_hosting locum_internals)
target_include_directories(locum_shares PRIVATE ../kernels)
target_compile_definitions(locum_shares PRIVATE $<TARGET_PROPERTY:test_core,COMPILE_DEFINITIONS>)
add_dependencies(locum_shares plugin_near plugin_far locum_worker)

add_executable(locum_small_blas small_blas.cpp)
target_link_libraries(locum_small_blas PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(locum_small_blas locum_cblas)

if(TARGET plain_opencl)
  add_executable(locum_stand_ins stand_ins.cpp)
  target_link_libraries(locum_stand_ins PRIVATE user_examples plain_opencl)

  add_executable(locum_own_stencil own_stencil.cpp)
  target_link_libraries(locum_own_stencil PRIVATE user_examples plain_opencl locum_platform hwy::hwy)
endif()
