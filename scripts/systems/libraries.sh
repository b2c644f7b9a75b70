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

# Unpacks a Debian source package as $sources/NAME.
fetch_source() {
  [[ ! -d $sources/$1 ]] || return 0
  mkdir -p "$sources"
  private_apt "$sources" source --download-only "$1"
  dpkg-source -q --no-check -x "$sources/$1"_*.dsc "$sources/$1.part"
  mv "$sources/$1.part" "$sources/$1"
}

# build_library NAME SOURCES [OPTION...] builds and installs a CMake project, once.
build_library() {
  local folder=$prefix/build/$1
  [[ ! -f $folder/installed ]] || return 0
  echo "Building $1 for $system" >&2
  cmake -S "$2" -B "$folder" -G Ninja --log-level=ERROR -Wno-dev --no-warn-unused-cli \
    --toolchain "$PWD/cmake/toolchains/$system.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_POSITION_INDEPENDENT_CODE=ON "${@:3}" >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target install >"$folder/log" ||
    { tail -n 40 "$folder/log" && return 1; }
  touch "$folder/installed"
}

build_libraries() {
  fetch_source onetbb
  fetch_source highway
  fetch_source libcsv
  build_library tbb "$sources/onetbb" -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF \
    -DTBB_ENABLE_IPO=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON -DBUILD_SHARED_LIBS=OFF
  build_library highway "$sources/highway" -DBUILD_TESTING=OFF -DHWY_ENABLE_TESTS=OFF \
    -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF
  cp -ru "$sources/highway/hwy/contrib" "$prefix/include/hwy"  # Only its headers are used.
  cat >"$sources/libcsv/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.22)
project(csv C)
add_library(csv STATIC libcsv.c)
install(TARGETS csv)
install(FILES csv.h TYPE INCLUDE)
END
  build_library csv "$sources/libcsv"
}

build_googletest() {
  build_library googletest /usr/src/googletest -DCMAKE_BUILD_TYPE=None
}

# Debian's own builds, for a system that Debian supports.
unpack_packages() {
  [[ ! -f $prefix/unpacked ]] || return 0
  mkdir -p "$prefix/packages"
  private_apt "$prefix/packages" download "$@"
  for package in "$prefix"/packages/*.deb; do dpkg -x "$package" "$prefix"; done
  touch "$prefix/unpacked"
}

# Libraries that are all headers serve every system. The rest of /usr/include must stay unseen.
link_headers() {
  mkdir -p "$prefix/include"
  ln -sfn -t "$prefix/include" /usr/include/{boost,spdlog,fmt,nlohmann,CLI,CL}
  for name in spdlog fmt nlohmann_json CLI11; do
    mkdir -p "$prefix/share/$name"
    [[ -f $prefix/share/$name/${name}Config.cmake ]] || cat >"$prefix/share/$name/${name}Config.cmake" <<END
if(NOT TARGET $name::$name)
  add_library($name::$name INTERFACE IMPORTED)
  target_include_directories($name::$name INTERFACE "$prefix/include")
endif()
END
  done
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
