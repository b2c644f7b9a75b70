# Finds the libraries that locum uses, and fetches any that is missing. The pinned versions are
# Debian 12's, which the tests run on. What is fetched is linked statically.
include(FetchContent)
include(${CMAKE_CURRENT_LIST_DIR}/Licenses.cmake)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Each row has an archive, its SHA-256, the licence in it, and the Debian package with that licence.
set(library_Boost https://archives.boost.io/release/1.74.0/source/boost_1_74_0.tar.bz2
  83bfc1507731a0906e387fc28b7ef5417d591429e51e788417fe9ff025e116b1 LICENSE_1_0.txt libboost1.*-dev)
set(library_CLI11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
  26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb LICENSE libcli11-dev)
set(library_fmt https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
  5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2 LICENSE.rst libfmt-dev)
set(library_hwy https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e LICENSE libhwy-dev)
set(library_nlohmann_json https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
  d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 LICENSE.MIT nlohmann-json3-dev)
set(library_OpenCLHeaders
  https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2023.02.06.tar.gz
  464d1b04a5e185739065b2d86e4cebf02c154c416d63e6067a5060d7c053c79a LICENSE opencl-c-headers)
set(library_OpenCLHeadersCpp
  https://github.com/KhronosGroup/OpenCL-CLHPP/archive/refs/tags/v2023.02.06.tar.gz
  2726106df611fb5cb65503a52df27988d80c0b8844c8f0901c6092ab43701e8c LICENSE.txt opencl-clhpp-headers)
set(library_spdlog https://github.com/gabime/spdlog/archive/refs/tags/v1.10.0.tar.gz
  697f91700237dbae2326b90469be32b876b2b44888302afbc7aceb68bcfe8224 LICENSE libspdlog-dev)
set(library_TBB https://github.com/oneapi-src/oneTBB/archive/refs/tags/v2021.8.0.tar.gz
  eee380323bb7ce864355ed9431f85c43955faaae9e9bce35c62b372d7ffd9f8b LICENSE.txt libtbb-dev)
set(library_ZLIB https://github.com/madler/zlib/releases/download/v1.2.13/zlib-1.2.13.tar.gz
  b3a24de97a8fdbc835b9833169501030b8977031bcb54b3b3ac13740f846ab30 LICENSE zlib1g-dev)

# Takes the licence of an installed library from where vcpkg or Debian keeps it.
function(locum_use_installed name)
  list(GET library_${name} 3 package)
  file(GLOB of_debian /usr/share/doc/${package}/copyright)
  locum_add_license(${name} ${${name}_DIR}/copyright ${of_debian} ${ARGN})
endfunction()

# Sets `sources` to the library's folder. FETCHCONTENT_SOURCE_DIR_LOCUM_<NAME> names a local copy.
function(locum_fetch name)
  list(POP_FRONT library_${name} url hash license)
  message(STATUS "${name} is not installed, so locum uses ${url}")
  # With no CMakeLists.txt in that folder, this only unpacks.
  FetchContent_Declare(locum_${name} URL ${url} URL_HASH SHA256=${hash} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(locum_${name})
  FetchContent_GetProperties(locum_${name} SOURCE_DIR folder)
  locum_add_license(${name} ${folder}/${license})
  set(sources ${folder} PARENT_SCOPE)
endfunction()

# Adds a library's headers to `target`, which it makes if need be.
function(locum_fetch_headers name target folder)
  locum_fetch(${name})
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
  endif()
  target_include_directories(${target} INTERFACE ${sources}/${folder})
endfunction()

# Builds one target of a library, with the named options off. None of it is installed.
function(locum_fetch_and_build name target)
  locum_fetch(${name})
  # Plain variables then override its options, and it leaves the host's settings alone.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  foreach(option IN ITEMS BUILD_SHARED_LIBS BUILD_TESTING ${ARGN})
    set(${option} OFF)
  endforeach()
  set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON)
  set(CMAKE_CXX_STANDARD 17)
  add_subdirectory(${sources} ${PROJECT_BINARY_DIR}/libraries/${name} EXCLUDE_FROM_ALL)
  # Their warnings are not ours to act on.
  target_compile_options(${target} PRIVATE -w)
  set_property(TARGET ${target} PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
    $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

# Sets `found`. A host that builds locum from source may have brought the library itself.
macro(locum_find name target)
  if(NOT TARGET ${target})
    find_package(${name} ${ARGN} QUIET)
  endif()
  set(found OFF)
  if(TARGET ${target})
    set(found ON)
  endif()
endmacro()

macro(locum_need_headers name target folder)
  locum_find(${name} ${target} ${ARGN})
  if(found)
    locum_use_installed(${name})
  else()
    locum_fetch_headers(${name} ${target} ${folder})
  endif()
endmacro()

find_package(Threads REQUIRED)
locum_need_headers(Boost Boost::headers . 1.74)
locum_need_headers(nlohmann_json nlohmann_json::nlohmann_json include)
if(LOCUM_COMMAND)
  locum_need_headers(CLI11 CLI11::CLI11 include)
  locum_find(ZLIB ZLIB::ZLIB)
  if(found)
    # Where nothing else has zlib's licence, its header does.
    locum_use_installed(ZLIB ${ZLIB_INCLUDE_DIR}/../share/zlib/copyright ${ZLIB_INCLUDE_DIR}/zlib.h)
  else()
    # zlib's own build changes its source folder, and the command needs only these files.
    locum_fetch(ZLIB)
    set(files adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)
    list(TRANSFORM files PREPEND ${sources}/)
    add_library(locum_zlib STATIC ${files})
    target_include_directories(locum_zlib SYSTEM PUBLIC ${sources})
    # Or else it defines fdopen away on macOS, which breaks stdio.h.
    target_compile_definitions(locum_zlib PRIVATE $<$<PLATFORM_ID:Darwin>:fdopen=fdopen>)
    target_compile_options(locum_zlib PRIVATE -w)
    add_library(ZLIB::ZLIB ALIAS locum_zlib)
  endif()
endif()

# spdlog is compiled in and hidden, so that a host's own copy is undisturbed. Each of its versions
# suits only some of fmt's, so both are installed or both are fetched.
add_library(locum_spdlog INTERFACE IMPORTED)
target_compile_definitions(locum_spdlog INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
locum_find(spdlog spdlog::spdlog)
locum_find(fmt fmt::fmt)
foreach(name IN ITEMS spdlog fmt)
  if(TARGET spdlog::spdlog AND TARGET fmt::fmt)
    locum_use_installed(${name})
    target_include_directories(locum_spdlog INTERFACE
      $<TARGET_PROPERTY:${name}::${name},INTERFACE_INCLUDE_DIRECTORIES>)
  else()
    locum_fetch_headers(${name} locum_spdlog include)
  endif()
endforeach()

locum_find(TBB TBB::tbb)
if(found)
  locum_use_installed(TBB)
else()
  locum_fetch_and_build(TBB tbb TBB_TEST TBB_STRICT TBBMALLOC_BUILD TBB_ENABLE_IPO)
endif()

locum_find(hwy hwy::hwy)
if(found)
  locum_use_installed(hwy)
else()
  locum_fetch_and_build(hwy hwy HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL
    HWY_ENABLE_TESTS)
  add_library(hwy::hwy ALIAS hwy)
  get_directory_property(hwy_VERSION DIRECTORY ${PROJECT_BINARY_DIR}/libraries/hwy
    DEFINITION hwy_VERSION)
endif()

if(CMAKE_DISABLE_FIND_PACKAGE_OpenCL)
  return()
endif()

# Without a loader to link, the plugin opens the system's when it runs, or calls drivers directly.
add_library(locum_opencl INTERFACE IMPORTED)
if(NOT WIN32 AND NOT LOCUM_PLAIN_POSIX)
  locum_find(OpenCL OpenCL::OpenCL)
  set(links_loader ${found})
endif()
if(links_loader)
  target_link_libraries(locum_opencl INTERFACE OpenCL::OpenCL)
  locum_add_license(OpenCL-loader /usr/share/doc/ocl-icd-libopencl1/copyright)
endif()

find_path(OPENCL_CLHPP_INCLUDE_DIR CL/opencl.hpp)
if(OPENCL_CLHPP_INCLUDE_DIR)
  locum_use_installed(OpenCLHeaders)
  locum_use_installed(OpenCLHeadersCpp)
  target_include_directories(locum_opencl INTERFACE ${OPENCL_CLHPP_INCLUDE_DIR})
else()
  locum_fetch_headers(OpenCLHeaders locum_opencl .)
  locum_fetch_headers(OpenCLHeadersCpp locum_opencl include)
endif()
