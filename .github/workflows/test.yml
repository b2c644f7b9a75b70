# Builds and tests on each system itself.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/test && scripts/test -L slow
        env:
          LOCUM_WERROR: "ON"

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: scripts/systems/homebrew
      - run: cmake --preset release -DLOCUM_TEST_SIZE=small
      - run: cmake --build --preset release
      # These runners have no OpenCL device. On a Mac that has one, leave out the exclusions.
      - run: ctest --preset release --parallel 3 --label-exclude opencl --exclude-regex cli

  windows-msvc:
    runs-on: windows-2022
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - name: Install the libraries
        run: |
          vcpkg install --triplet x64-windows boost-container boost-crc cli11 gtest highway nlohmann-json opencl spdlog tbb zlib
      - name: Configure
        run: >
          cmake --preset release -DLOCUM_TEST_SIZE=small
          --toolchain "$env:VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
      - run: cmake --build --preset release
      # These runners have no OpenCL driver, which most of the command's suites need too.
      - name: Test
        run: |
          $env:PATH = "$env:VCPKG_INSTALLATION_ROOT/installed/x64-windows/bin;$env:PATH"
          ctest --preset release --parallel 4 --label-exclude opencl --exclude-regex 'cli.(eval|gemm|profile|reduce|windows)'
