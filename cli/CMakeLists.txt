# The command. main.cpp includes commands/, which includes plot/, and both include io/.
add_subdirectory(io)

add_executable(locum_cli
  commands/array_output.cpp commands/context.cpp commands/devices.cpp commands/eval.cpp
  commands/gemm.cpp commands/paths.cpp commands/profile.cpp commands/reduce.cpp commands/search.cpp
  commands/series_output.cpp commands/series_summary.cpp
  commands/time_flags.cpp)
target_sources(locum_cli PRIVATE commands/watch.cpp)
target_sources(locum_cli PRIVATE
  plot/profile_plot.cpp plot/search_plot.cpp plot/sheet.cpp plot/svg.cpp plot/ticks.cpp)
target_sources(locum_cli PRIVATE commands/anomalies.cpp plot/anomaly_plot.cpp)
target_link_libraries(locum_cli PRIVATE locum_io locum_main nlohmann_json::nlohmann_json)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(locum_cli PROPERTIES OUTPUT_NAME locum INSTALL_RPATH ${origin}/${library_folder})
locum_add_manifest(locum_cli)
install(TARGETS locum_cli)

# CLI11 takes half a minute to optimise, and runs once. It is linked last, or else the readers would
# get its unoptimised copies of std::string's functions.
add_library(locum_main STATIC main.cpp)
locum_optimise(locum_main 0)
target_include_directories(locum_main PRIVATE .)
target_link_libraries(locum_main PRIVATE locum::headers locum_platform CLI11::CLI11)
