# Makes a wheel for each system, then installs and runs it there, away from the build.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/cross manylinux 3.10 3.11 3.12
      - uses: actions/upload-artifact@v4
        with:
          name: ubuntu-24.04
          path: build/dist

  linux-arm:
    runs-on: ubuntu-24.04-arm
    container: quay.io/pypa/manylinux_2_28_aarch64
    steps:
      - uses: actions/checkout@v4
      - run: |
          for version in cp310 cp311 cp312; do
            "/opt/python/$version-$version/bin/pip" wheel . --no-deps --wheel-dir build/plain
          done
          auditwheel repair --wheel-dir build/dist build/plain/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: ubuntu-24.04-arm
          path: build/dist

  macos:
    runs-on: macos-15
    env:
      MACOSX_DEPLOYMENT_TARGET: "15.0" # Homebrew's libraries are built for the runner's version.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: scripts/systems/homebrew
      - run: pip install delocate && pip wheel . --no-deps --wheel-dir build/unbundled
        env:
          ARCHFLAGS: -arch arm64
      - run: delocate-wheel --wheel-dir build/dist build/unbundled/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: macos-15
          path: build/dist

  windows:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/cross windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows-2022
          path: build/dist

  install:
    needs: [linux, linux-arm, macos, windows]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: tests/packages
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
      - run: pip install dist/*cp311*.whl && python tests/packages/test_installed.py
