# Linked into each library, plugin and program that needs it, and exported by none.
add_library(locum_platform STATIC float_mode.cpp)
target_include_directories(locum_platform PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(locum_platform PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(DIRECTORY include/ TYPE INCLUDE)

# Apart, so that only the command needs iconv, which macOS keeps outside its C library.
add_library(locum_decoder STATIC EXCLUDE_FROM_ALL)
target_include_directories(locum_decoder PUBLIC ${PROJECT_SOURCE_DIR})
if(WIN32)
  target_sources(locum_decoder PRIVATE windows/decoder.cpp)
else()
  target_sources(locum_decoder PRIVATE posix/decoder.cpp)
  target_link_libraries(locum_decoder PRIVATE $<$<PLATFORM_ID:Darwin>:iconv>)
endif()

if(WIN32 OR LOCUM_PLAIN_POSIX)
  target_sources(locum_platform PRIVATE complex_math.cpp)
  target_compile_definitions(locum_platform PUBLIC LOCUM_OWN_COMPLEX_MATH)
endif()

if(MINGW)
  target_sources(locum_platform PRIVATE windows/mingw_math.cpp)
  # The compiler must not turn these functions' calls of one another into calls of themselves.
  target_compile_options(locum_platform PRIVATE -fno-builtin)
endif()

if(WIN32)
  target_sources(locum_platform PRIVATE
    windows/channel.cpp windows/environment.cpp windows/files.cpp windows/interrupts.cpp
    windows/library.cpp windows/memory.cpp windows/opencl_drivers.cpp windows/output_files.cpp
    windows/process.cpp windows/processor.cpp windows/signal_handlers.cpp windows/streams.cpp
    windows/letters.cpp windows/system.cpp)
  target_link_libraries(locum_platform PRIVATE advapi32 cfgmgr32 shell32)
  return()
endif()

target_link_libraries(locum_platform PRIVATE Boost::headers)
target_sources(locum_platform PRIVATE
  posix/channel.cpp posix/descriptor.cpp posix/environment.cpp posix/files.cpp posix/interrupts.cpp
  posix/library.cpp posix/output_files.cpp posix/process.cpp posix/signal_handlers.cpp
  posix/letters.cpp posix/streams.cpp)

if(APPLE)
  target_sources(locum_platform PRIVATE macos/system.cpp)
  target_include_directories(locum_platform INTERFACE macos/include)
  set(opencl_library /System/Library/Frameworks/OpenCL.framework/OpenCL)
else()
  target_sources(locum_platform PRIVATE linux/environment.cpp linux/library.cpp linux/processor.cpp)
  set(opencl_library libOpenCL.so.1)
endif()

if(LOCUM_PLAIN_POSIX)
  target_sources(locum_platform PRIVATE posix/plain/extensions.cpp posix/plain/memory.cpp
    posix/plain/numbers.cpp posix/plain/opencl_library.cpp)
  target_compile_definitions(locum_platform
    PUBLIC LOCUM_PLAIN_POSIX PRIVATE LOCUM_OPENCL_LIBRARY="${opencl_library}")
else()
  target_sources(locum_platform PRIVATE
    linux/extensions.cpp linux/memory.cpp linux/opencl_drivers.cpp)
endif()
