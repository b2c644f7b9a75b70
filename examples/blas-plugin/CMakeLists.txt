cmake_minimum_required(VERSION 3.22)
project(locum_blas_plugin LANGUAGES CXX)

find_package(locum REQUIRED)
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
set(CBLAS_LIBRARY libblas.so.3 CACHE STRING "The CBLAS to load: a soname or a path")

# A plugin takes locum's headers, and links none of it.
add_library(blas_plugin MODULE blas_plugin.cpp)
set_target_properties(blas_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME locum-plugin-blas CXX_VISIBILITY_PRESET hidden)
target_include_directories(blas_plugin SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
target_compile_definitions(blas_plugin PRIVATE CBLAS_LIBRARY="${CBLAS_LIBRARY}")
target_link_libraries(blas_plugin PRIVATE locum::headers ${CMAKE_DL_LIBS})
