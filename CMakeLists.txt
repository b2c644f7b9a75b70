cmake_minimum_required(VERSION 3.22)
project(locum VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Numeric kernels on the best device that works")

include(GNUInstallDirs)
include(cmake/AddKernels.cmake)
include(cmake/Targets.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
endif()
option(LOCUM_COMMAND "Build the locum command" ${PROJECT_IS_TOP_LEVEL})
option(LOCUM_JAVA "Build the jar, with a JDK of version 17 or later" OFF)
set(LOCUM_UNITY folder CACHE STRING "Compile each folder or each target as one unit, or OFF")
option(LOCUM_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The build tree has the shape of an install, so the library finds its plugins and worker in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Results must not depend on whether the compiler chose to fuse a multiply and an add.
add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wshadow=local$<SEMICOLON>-Wno-subobject-linkage>
  $<$<BOOL:${LOCUM_WERROR}>:-Werror>)

find_package(Threads REQUIRED)

set(own_backends cpu,opencl)  # Known by name even where their files are not shipped.

add_subdirectory(platform)
add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(analysis)
add_subdirectory(plugins)
add_subdirectory(bindings/cblas)
add_subdirectory(bindings/c)
if(LOCUM_COMMAND)
  add_subdirectory(cli)
endif()
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bindings/python)
endif()
if(LOCUM_JAVA)
  add_subdirectory(bindings/java)
endif()
include(cmake/Package.cmake)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(LOCUM_UNITY)
  include(cmake/Unity.cmake)
  locum_unify(${PROJECT_SOURCE_DIR})
endif()
