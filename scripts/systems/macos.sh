# For scripts/cross: macOS on ARM64, which nothing here can run.
install_zig
build_googletest

# Zig has macOS's iconv.h, but not the list of that library's symbols.
mkdir -p "$prefix/lib"
cat >"$prefix/lib/libiconv.tbd" <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
exports:
  - targets: [ arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
END

configure -DCMAKE_EXE_LINKER_FLAGS="-L$prefix/lib"
compile
echo "Compiled and linked for macOS in $build. None of it has been run."
