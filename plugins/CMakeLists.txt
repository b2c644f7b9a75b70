add_subdirectory(cpu)
if(TARGET locum_opencl)
  add_subdirectory(opencl)
endif()
