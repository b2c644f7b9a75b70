# For scripts/cross: Linux ARM64, under qemu.
unpack_packages libtbb-dev libtbb12 libtbbmalloc2 libtbbbind-2-5 libhwy-dev libhwy1 libgtest-dev \
  libgmock-dev librapidcheck-dev

libraries=$prefix/usr/lib/aarch64-linux-gnu
emulator="qemu-aarch64;-L;/usr/aarch64-linux-gnu;-E;LD_LIBRARY_PATH=$libraries"
configure -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON
compile test_core test_devices test_compiled_kernel

# A program chooses its code by the emulated processor, which has SVE only where a test says so.
export QEMU_CPU=neoverse-n1
run_tests -R '^(core|devices|user)' "$@"
