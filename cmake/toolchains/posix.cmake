# This x86-64 Linux, made as like macOS on ARM64 as it can be: none of the calls that only Linux
# has, and a long double that is only a double. One vector target is enough for that.
set(LOCUM_PLAIN_POSIX ON CACHE BOOL "")
cmake_path(SET header NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../tests/support/narrow_long_double.h)
set(CMAKE_CXX_FLAGS_INIT "-mlong-double-64 -include ${header} -DHWY_COMPILE_ONLY_STATIC")
