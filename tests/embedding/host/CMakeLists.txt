cmake_minimum_required(VERSION 3.22)
project(host C CXX)
include(CTest)  # A host's BUILD_TESTING must not bring in locum's tests.

if(LOCUM_URL)
  include(FetchContent)
  FetchContent_Declare(locum GIT_REPOSITORY ${LOCUM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(locum)
else()
  find_package(locum 0.1 REQUIRED)
endif()

find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
add_executable(host host.cpp)
target_link_libraries(host PRIVATE locum::locum spdlog::spdlog TBB::tbb)

add_executable(c_host c_host.c)
target_link_libraries(c_host PRIVATE locum::c)
target_compile_options(c_host PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)

add_executable(kernel_host kernel_host.cpp)
target_compile_options(kernel_host PRIVATE -Wall -Wextra -Wpedantic -Werror -ffast-math)
add_subdirectory(kernels)

foreach(program IN ITEMS c_host kernel_host)
  install(TARGETS ${program} COMPONENT bundle)
  locum_deploy(${program} DESTINATION lib/private COMPONENT bundle)
endforeach()
