find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(io)

add_executable(locum_cli
  analysis.cpp array_output.cpp context.cpp devices.cpp eval.cpp gemm.cpp paths.cpp profile.cpp
  profile_output.cpp profile_plot.cpp profile_search.cpp profile_summary.cpp reduce.cpp signals.cpp
  svg.cpp terminal.cpp)
target_link_libraries(locum_cli PRIVATE
  locum_io locum_main nlohmann_json::nlohmann_json Threads::Threads)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(locum_cli PROPERTIES OUTPUT_NAME locum INSTALL_RPATH "$ORIGIN/${library_folder}")
install(TARGETS locum_cli)

# CLI11 takes half a minute to optimise, and runs once. It is linked last, or else the readers would
# get its unoptimised copies of std::string's functions.
add_library(locum_main STATIC main.cpp)
target_compile_options(locum_main PRIVATE -O0)
target_include_directories(locum_main PRIVATE .)
target_link_libraries(locum_main PRIVATE locum::headers CLI11::CLI11)
