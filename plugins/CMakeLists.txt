add_subdirectory(cpu)

# On Windows and macOS, the plugin opens the system's OpenCL when it runs.
if(NOT WIN32 AND NOT LOCUM_PLAIN_POSIX)
  set(links_loader ON)
  find_package(OpenCL)
endif()
find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp)
if((OpenCL_FOUND OR NOT links_loader) AND OPENCL_CLHPP_INCLUDE_DIR)
  add_subdirectory(opencl)
else()
  message(STATUS "OpenCL's loader or C++ headers are missing: building without its plugin")
endif()
