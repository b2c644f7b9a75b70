# Windows x86-64 from Debian: MinGW-w64's headers and libraries, with clang and lld. MinGW's g++
# spills AVX registers to a stack that it does not align, and its linker takes minutes.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(triple x86_64-w64-mingw32)
file(GLOB gcc_folder /usr/lib/gcc/${triple}/*-posix)

set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
set(CMAKE_C_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_TARGET ${triple})
set(CMAKE_RC_COMPILER ${triple}-windres)
# Debian has two builds of the C++ library, and only this one has threads. g++ built it, with
# thread-local variables of its own kind.
set(CMAKE_CXX_FLAGS_INIT "-nostdinc++ -femulated-tls -Qunused-arguments")
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${gcc_folder}/include/c++ ${gcc_folder}/include/c++/${triple})
# Each file carries its own C++ runtime. As DLLs, those would be mixed up with a host's namesakes.
# That library defines type_info's operator==, which in C++20 its header does too.
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
    "-fuse-ld=lld -L${gcc_folder} -pthread -static -Wl,--allow-multiple-definition")
endforeach()

set(CMAKE_CROSSCOMPILING_EMULATOR wine)
include(${CMAKE_CURRENT_LIST_DIR}/search.cmake)
