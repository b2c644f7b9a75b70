# For scripts/cross: macOS on ARM64, which nothing here can run.
install_zig
build_googletest

configure
compile
echo "Compiled and linked for macOS in $build. None of it has been run."
