# For scripts/cross: Windows x86-64, under Wine, whose OpenCL.dll leads to this machine's PoCL.
export WINEPREFIX=$prefix/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# NumPy needs the C library that comes with Python, and not Wine's.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b'
export OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread XDG_CACHE_HOME=$PWD/build/release/cache
unset DISPLAY WAYLAND_DISPLAY
python=$prefix/python
pip=("$prefix/venv/bin/pip" --quiet --disable-pip-version-check)
for_windows=(--platform win_amd64 --python-version 3.11 --only-binary=:all: --no-compile --upgrade)

# Now and then Linux puts a new process's heap where Wine must map a page, and the process fails to
# start. Fixed addresses prevent that, where a container allows them.
if setarch -R true 2>/dev/null; then
  ctest() { setarch -R ctest "$@"; }
  wine() { setarch -R wine "$@"; }
fi

# Windows's Python, from conda-forge, runs the command's tests and the wheel.
install_wine_and_python() {
  [[ ! -f $prefix/has-python ]] || return 0
  wineboot --init 2>/dev/null
  wine winecfg -v win10
  conda_environment "$python" --platform win-64 python=3.11
  /usr/bin/python3.11 -m venv "$prefix/venv"
  "${pip[@]}" install 'scikit-build-core>=1.0,<2' 'nanobind>=3.0,<4'
  "${pip[@]}" install "${for_windows[@]}" --target "$python/Lib/site-packages" 'numpy<2.3'
  touch "$prefix/has-python"
}

# The compiler's commands are the main build's, so most of this comes from the cache.
make_wheel() {
  local options=(--toolchain="$PWD/cmake/toolchains/windows.cmake" "${search[@]}"
    -DCMAKE_CXX_COMPILER_LAUNCHER="$PWD/scripts/cached" -DLOCUM_WERROR="${LOCUM_WERROR:-OFF}"
    -DPython_INCLUDE_DIR="$python/include" -DPython_LIBRARY="$python/libs/python311.lib"
    -DNB_SUFFIX=.cp311-win_amd64.pyd -Dnanobind_DIR="$("$prefix/venv/bin/python" -m nanobind --cmake_dir)")
  rm -f build/dist/*-win_amd64.whl
  SKBUILD_CMAKE_ARGS=$(IFS=';' && echo "${options[*]}") SKBUILD_BUILD_DIR=build/windows-wheel \
    _PYTHON_HOST_PLATFORM=win-amd64 SETUPTOOLS_EXT_SUFFIX=.cp311-win_amd64.pyd \
    "${pip[@]}" wheel . --no-deps --no-build-isolation --wheel-dir build/dist
}

# Each is unpacked outside the checkout, and used as its users would.
test_packages() {
  local tests=$PWD/tests/packages unpacked
  "${pip[@]}" install "${for_windows[@]}" --no-deps --target "$outside/site" build/dist/*-win_amd64.whl
  (cd "$outside/site" && PYTHONPATH=. LOCUM_TEST_DEVICES=cpu:0,opencl:0 \
    wine "$python/python.exe" -B "$tests/test_installed.py" 2>&1 </dev/null | cat)

  python3 -m zipfile --extract build/dist/locum-*-windows-*.zip "$outside"
  unpacked=$(echo "$outside"/locum-*)
  clang --target=x86_64-pc-windows-msvc -std=c11 -Wall -Werror -ffreestanding -I"$unpacked/include" \
    -c "$tests/msvc_host.c" -o "$outside/host.obj"
  lld-link /entry:start /subsystem:console "/out:$unpacked/bin/host.exe" "$outside/host.obj" \
    "$unpacked/lib/locum_c.lib" /usr/x86_64-w64-mingw32/lib/libkernel32.a
  wine "$unpacked/bin/host.exe"
}

install_wine_and_python
# Wine's own processes would otherwise start with some later step, and hold its output open.
outside=$(mktemp -d)
trap 'wineserver --kill; rm -rf "$outside"' EXIT
wineserver --kill || true
wineserver --wait
wineserver --persistent
wineboot >/dev/null 2>&1
build_googletest
configure -DLOCUM_TEST_PYTHON="wine;$python/python.exe"
compile
cpack --config "$build/CPackConfig.cmake" -B "$build/packages" >/dev/null
mkdir -p build/dist
cp "$build"/packages/*.zip build/dist
make_wheel

run_tests "$@"
test_packages
ls build/dist/*win*
