# macOS on ARM64, with Zig's clang and linker. scripts/cross puts the zig-* programs on the path.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig-cc)
set(CMAKE_CXX_COMPILER zig-c++)
find_program(CMAKE_AR zig-ar)
find_program(CMAKE_RANLIB zig-ranlib)
find_program(CMAKE_INSTALL_NAME_TOOL NAMES llvm-install-name-tool llvm-install-name-tool-14)
include(${CMAKE_CURRENT_LIST_DIR}/search.cmake)
