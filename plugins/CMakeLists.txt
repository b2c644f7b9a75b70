add_subdirectory(cpu)

find_package(OpenCL)
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp)
if(OpenCL_FOUND AND OPENCL_CLHPP_INCLUDE_DIR)
  add_subdirectory(opencl)
else()
  message(STATUS "OpenCL's loader or C++ headers are missing: building without its plugin")
endif()
