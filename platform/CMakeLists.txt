# Linked into each library, plugin and program that needs it, and exported by none.
add_library(locum_platform STATIC float_mode.cpp
  posix/channel.cpp posix/descriptor.cpp posix/environment.cpp posix/files.cpp posix/interrupts.cpp
  posix/library.cpp posix/output_files.cpp posix/process.cpp posix/signal_handlers.cpp
  posix/streams.cpp
  linux/extensions.cpp linux/library.cpp linux/memory.cpp linux/opencl_drivers.cpp
  linux/processor.cpp)
target_include_directories(locum_platform PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(locum_platform PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

install(DIRECTORY include/ TYPE INCLUDE)
