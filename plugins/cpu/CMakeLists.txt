locum_plugin(cpu plugin.cpp pool.cpp targets.cpp)
target_include_directories(plugin_cpu PRIVATE .)
target_link_libraries(plugin_cpu PRIVATE locum_platform TBB::tbb hwy::hwy Threads::Threads)
# Each target compiles every kernel again, so all but those in targets.hpp are off, whatever others
# a version of Highway has. Its fallbacks serve as the baseline, except on ARM64, where NEON does.
set(targets "HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_EMU128|HWY_SCALAR")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.4)
    set(targets "HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR")
  else()
    # Its only NEON asks for AES, and g++ then cannot inline it into implicit constructors. No kernel
    # uses those instructions, so a processor without them still serves.
    set(targets "HWY_NEON|HWY_EMU128|HWY_SCALAR")
    target_compile_options(plugin_cpu PRIVATE $<$<CXX_COMPILER_ID:GNU>:-march=armv8-a+crypto>)
  endif()
  # Only g++ lets one function use SVE's sized types in a file that is compiled without SVE.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT APPLE)
    string(APPEND targets "|HWY_SVE_256")
    target_compile_options(plugin_cpu PRIVATE -msve-vector-bits=256)
  endif()
endif()
target_compile_definitions(plugin_cpu PRIVATE "HWY_DISABLED_TARGETS=(~(${targets}))")
add_dependencies(locum plugin_cpu)
install(TARGETS plugin_cpu DESTINATION ${module_folder})

add_subdirectory(gemm)
add_subdirectory(matrix_profile)
add_subdirectory(elementwise)
add_subdirectory(reduce)
add_subdirectory(user)
