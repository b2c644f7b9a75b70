target_include_directories(locum_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(locum PRIVATE .)
install(DIRECTORY include/ TYPE INCLUDE)

add_subdirectory(gemm)
add_subdirectory(matrix_profile)
add_subdirectory(elementwise)
add_subdirectory(reduce)
add_subdirectory(user)
