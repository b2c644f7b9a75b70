# What find_package(locum) reads.
include(${CMAKE_CURRENT_LIST_DIR}/locum-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
