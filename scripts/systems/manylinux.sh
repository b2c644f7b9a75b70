# For scripts/cross: wheels for any x86-64 Linux with glibc 2.28. None of this machine's libraries is
# visible to the build, so it takes the path of a system without them, and fetches each one.
versions=("$@")
(($# > 0)) || versions=(3.11 3.12)
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

# make_wheel PYTHON. The versions share a build folder, so only the extension is compiled again.
make_wheel() {
  local options=(--toolchain="$PWD/cmake/toolchains/manylinux.cmake" "${search[@]}"
    -DCMAKE_CXX_COMPILER_LAUNCHER="$PWD/scripts/cached" -DLOCUM_WERROR="${LOCUM_WERROR:-OFF}"
    -Dnanobind_DIR="$("$1" -m nanobind --cmake_dir)")
  rm -f "$build/CMakeCache.txt"
  SKBUILD_CMAKE_ARGS=$(IFS=';' && echo "${options[*]}") SKBUILD_BUILD_DIR=$build \
    "$1" -m pip --quiet wheel . --no-deps --no-build-isolation --wheel-dir "$outside/plain"
  "$1" -m auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --strip \
    --wheel-dir "$outside/repaired" "$outside"/plain/*.whl 2>"$outside/log" ||
    { cat "$outside/log" && return 1; }
}

# test_wheel PYTHON WHEEL runs it away from the checkout, with an OpenCL loader and without one.
test_wheel() {
  local tests=$PWD/tests site=$outside/site
  "$1" -m pip --quiet install --no-deps --target "$site" "$2"
  (
    cd "$outside"
    export PYTHONPATH=$site PYTHONDONTWRITEBYTECODE=1 LOCUM_TEST_DEVICES=cpu:0,opencl:0
    export OCL_ICD_VENDORS=pocl.icd XDG_CACHE_HOME=$build/../release/cache
    "$1" "$tests/packages/test_installed.py"
    # The dynamic linker stops at a file of that name, and fails to load it.
    mkdir -p hidden && : >hidden/libOpenCL.so.1
    LD_LIBRARY_PATH=$outside/hidden "$1" "$tests/packages/test_installed.py"
  )
  (($(stat --format=%s "$2") < 20000000)) || { echo "$2 is over 20 MB" >&2 && return 1; }
}

export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
conda_environment "$prefix/compiler" gxx_linux-64=13 sysroot_linux-64=2.28
export PATH=$PATH:$prefix/compiler/bin
mkdir -p build/dist
for version in "${versions[@]}"; do
  python=$prefix/python$version/bin/python
  conda_environment "$prefix/python$version" "python=$version" pip
  "$python" -m pip --quiet install 'scikit-build-core>=1.0,<2' 'nanobind>=3.0,<4' auditwheel patchelf numpy
  PATH=${python%/*}:$PATH make_wheel "$python"
  test_wheel "$python" "$outside"/repaired/*.whl
  mv "$outside"/repaired/*.whl build/dist
  rm -r "$outside"/{plain,site}
done
ls -l build/dist/*manylinux*
