locum_plugin(opencl device.cpp discovery.cpp errors.cpp facts.cpp known_drivers.cpp memory.cpp
  plugin.cpp programs.cpp transfers.cpp tuning.cpp
  elementwise/elementwise.cpp elementwise/generator.cpp gemm/gemm.cpp gemm/shapes.cpp
  matrix_profile/matrix_profile.cpp matrix_profile/screen.cpp matrix_profile/screen_halves.cpp
  matrix_profile/screen_pass.cpp reduce/program.cpp reduce/reduce.cpp
  user/build_log.cpp user/groups.cpp user/user.cpp)
set(device_sources prelude.cl
  elementwise/complex.cl elementwise/integer.cl elementwise/real.cl elementwise/run.cl
  ../common/bessel.h
  gemm/common.cl gemm/copier.cl gemm/copier_f64.cl gemm/direct.cl gemm/reader.cl gemm/sums_mma.cl
  gemm/sums_plain.cl gemm/tiled.cl gemm/tiles.cl
  matrix_profile/afresh.cl matrix_profile/common.cl matrix_profile/search.cl
  matrix_profile/sweep_mma.cl matrix_profile/sweep_portable.cl matrix_profile/sweep_tiled.cl
  matrix_profile/mma_tables.cl matrix_profile/sweep_joint.cl matrix_profile/warp.cl
  matrix_profile/screen_common.cl matrix_profile/screen_describe.cl matrix_profile/screen_examine.cl
  matrix_profile/screen_gap.cl matrix_profile/screen_rule_out.cl matrix_profile/screen_sift.cl
  matrix_profile/screen_mma.cl matrix_profile/screen_settle.cl matrix_profile/screen_warp.cl
  reduce/folds.cl reduce/fused.cl reduce/input.cl reduce/numbers.cl reduce/pass.cl
  user/hooks.cl)
locum_embed(plugin_opencl ${device_sources})

# embedded.hpp names each file's text: gemm/tiled.cl is `embedded::gemm_tiled`.
set(declarations "")
foreach(file IN LISTS device_sources)
  string(REGEX REPLACE "^\\.\\./|\\.[a-z]+$" "" name ${file})
  string(MAKE_C_IDENTIFIER ${name} name)
  string(APPEND declarations "inline constexpr std::string_view ${name} =\n#include \"${file}.inc\"\n;\n")
endforeach()
configure_file(embedded.hpp.in embedded/embedded.hpp @ONLY)

target_include_directories(plugin_opencl PRIVATE .)
target_link_libraries(plugin_opencl PRIVATE locum_platform locum_opencl)
target_compile_definitions(plugin_opencl PRIVATE LOCUM_LINKS_LOADER=$<BOOL:${links_loader}>)
if(NOT links_loader)
  target_sources(plugin_opencl PRIVATE entry_points.cpp)
  # Khronos's table of functions brings in windows.h, and all its macros.
  set_source_files_properties(entry_points.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
add_dependencies(locum plugin_opencl)
install(TARGETS plugin_opencl DESTINATION ${module_folder})
