# For scripts/cross: puts what locum needs, for the system `$system`, under `$prefix`.
sources=$PWD/build/libraries/sources

# apt with lists and a state of its own, so that the machine's are unchanged.
private_apt() {
  local home=$PWD/build/libraries/apt
  local options=(-qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State=$home" -o "Dir::State::Status=$home/status" -o "Dir::Cache=$home/cache"
    -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
    -o Acquire::Languages=none)
  if [[ ! -f $home/updated ]]; then
    mkdir -p "$home"/{lists,cache/archives}/partial
    : >"$home/status"
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
      sort -u | sed 's/.*/deb &\ndeb-src &/' >"$home/sources.list"
    apt-get "${options[@]}" update
    touch "$home/updated"
  fi
  (cd "$1" && apt-get "${options[@]}" "${@:2}")
}

# Unpacks the authors' part of a Debian source package as $sources/NAME.
fetch_source() {
  [[ ! -d $sources/$1 ]] || return 0
  mkdir -p "$sources"
  private_apt "$sources" source --download-only "$2"
  dpkg-source -q --no-check --skip-patches -x "$sources/${2%/*}"_*.dsc "$sources/$1.part"
  mv "$sources/$1.part" "$sources/$1"
}

# link_source NAME FOLDER HEADERS LICENSE PACKAGE gives installed headers their archive's layout.
link_source() {
  mkdir -p "$sources/$1/$2"
  ln -sfn -t "$sources/$1/$2" "$3"
  ln -sfn "/usr/share/doc/$5/copyright" "$sources/$1/$4"
}

# Sets `search` to the options that hide this machine's libraries, and give the build a local copy
# of each one that it then fetches.
use_local_copies() {
  fetch_source CLI11 cli11
  fetch_source FMT fmtlib
  fetch_source HWY highway
  fetch_source NLOHMANN_JSON nlohmann-json3
  fetch_source SPDLOG spdlog
  fetch_source TBB onetbb
  fetch_source ZLIB zlib/bookworm  # Mirrors may lack the source of its security update.
  link_source BOOST . /usr/include/boost LICENSE_1_0.txt libboost1.74-dev
  link_source OPENCLHEADERS . /usr/include/CL LICENSE opencl-c-headers
  link_source OPENCLHEADERSCPP include/CL /usr/include/CL/opencl.hpp LICENSE.txt opencl-clhpp-headers
  search=(-DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_PREFIX_PATH=/)
  for folder in "$sources"/*/; do
    search+=("-DFETCHCONTENT_SOURCE_DIR_LOCUM_$(basename "$folder")=${folder%/}")
  done
}

build_googletest() {
  local folder=$prefix/build/googletest
  [[ ! -f $folder/installed ]] || return 0
  cmake -S /usr/src/googletest -B "$folder" -G Ninja --log-level=ERROR -Wno-dev \
    --toolchain "$PWD/cmake/toolchains/$system.cmake" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_POSITION_INDEPENDENT_CODE=ON >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target install >"$folder/log" ||
    { tail -n 40 "$folder/log" && return 1; }
  touch "$folder/installed"
}

# conda_environment FOLDER ARGUMENT... installs programs from conda-forge, once.
conda_environment() {
  [[ ! -f $1/installed ]] || return 0
  command -v micromamba >/dev/null || { echo "This needs micromamba on the path." >&2 && return 1; }
  rm -rf "$1"
  micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
  touch "$1/installed"
}

# Debian's own builds, for a system that Debian supports.
unpack_packages() {
  [[ ! -f $prefix/unpacked ]] || return 0
  mkdir -p "$prefix/packages"
  private_apt "$prefix/packages" download "$@"
  for package in "$prefix"/packages/*.deb; do dpkg -x "$package" "$prefix"; done
  touch "$prefix/unpacked"
}

# Zig has clang, a linker for macOS, and the headers of its C library.
install_zig() {
  local home=$PWD/build/libraries/zig
  export PATH=$home/bin:$PATH ZIG_GLOBAL_CACHE_DIR=$home/cache ZIG_LOCAL_CACHE_DIR=$home/cache
  [[ ! -x $home/bin/zig-ranlib ]] || return 0
  python3 -m venv "$home"
  "$home/bin/pip" install --quiet --disable-pip-version-check --target "$home/package" ziglang==0.15.2
  # Zig would add its checks for undefined behaviour to unoptimised code.
  local target="-target aarch64-macos.13.3 -fno-sanitize=undefined -g0"
  for tool in "cc $target" "c++ $target" ar ranlib; do
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$home/package/ziglang/zig" "$tool" >"$home/bin/zig-${tool%% *}"
    chmod +x "$home/bin/zig-${tool%% *}"
  done
}
