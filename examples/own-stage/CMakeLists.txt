# A `Stage` of the host's own, and a plugin for it. Neither changes locum.
cmake_minimum_required(VERSION 3.22)
project(own_stage CXX)
find_package(locum REQUIRED)

add_library(horner MODULE plugin.cpp)
target_link_libraries(horner PRIVATE locum::headers)
set_target_properties(horner PROPERTIES LIBRARY_OUTPUT_DIRECTORY plugins)

add_executable(polynomial host.cpp)
target_link_libraries(polynomial PRIVATE locum::locum)
target_compile_definitions(polynomial PRIVATE PLUGINS="${PROJECT_BINARY_DIR}/plugins")
