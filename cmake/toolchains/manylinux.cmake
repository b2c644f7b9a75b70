# x86-64 Linux with glibc 2.28, by conda-forge's g++, which scripts/cross puts on the path.
set(CMAKE_C_COMPILER x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER x86_64-conda-linux-gnu-g++)
# Such systems' C++ library is too old, so each file carries and hides its own.
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -Wl,--exclude-libs,ALL")
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/search.cmake)
