# A kernel of the host's own, in one binary. It runs with or without an OpenCL driver.
cmake_minimum_required(VERSION 3.22)
project(own_kernel CXX)
find_package(locum REQUIRED)

add_executable(heat host.cpp)
target_link_libraries(heat PRIVATE locum::locum)
locum_add_kernels(heat stencil.cl)
