# For scripts/cross: macOS on ARM64, which nothing here can run.
install_zig
link_headers
build_libraries
build_googletest

configure -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_PREFIX_PATH=/ -DBoost_INCLUDE_DIR="$prefix/include"
compile
echo "Compiled and linked for macOS in $build. None of it has been run."
