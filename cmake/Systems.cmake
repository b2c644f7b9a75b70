# What differs between operating systems and compilers.
option(LOCUM_PLAIN_POSIX "On Linux, to test what macOS runs: use no calls that only Linux has" OFF)
if(APPLE)
  set(LOCUM_PLAIN_POSIX ON)
endif()

# Plugins and the worker lie beside the library, and Windows wants that beside the programs.
if(WIN32)
  set(built_module_folder bin)
  set(module_folder ${CMAKE_INSTALL_BINDIR})
  # MSVC would give locum.dll and locum.exe the same files for linking and debugging.
  set(CMAKE_SHARED_LIBRARY_PREFIX lib)
  set(CMAKE_SHARED_LIBRARY_PREFIX_CXX lib)
else()
  set(built_module_folder lib)
  set(module_folder ${CMAKE_INSTALL_LIBDIR})
endif()

# How a run path names the folder of the file that holds it.
if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()

# Results must not depend on whether the compiler chose to fuse a multiply and an add. MSVC does not
# unless it is asked.
macro(locum_set_compiler_options)
  if(MSVC)
    # /EHs, since callbacks throw through functions with C linkage.
    add_compile_options(/W3 /wd4068 /wd4244 /wd4251 /wd4267 /wd4275 /utf-8 /bigobj /permissive-
      /Zc:preprocessor /Zc:__cplusplus /EHs /EHc-)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  else()
    add_compile_options(-Wall -Wextra -Wpedantic -ffp-contract=off
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wshadow=local$<SEMICOLON>-Wno-subobject-linkage>
      $<$<BOOL:${LOCUM_WERROR}>:-Werror>)
  endif()
  if(WIN32)
    add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  endif()
endmacro()

# locum_optimise(target level) overrides the build type's level of optimisation.
function(locum_optimise target level)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O${level})
  endif()
endfunction()

# Gives a program the manifest that makes its text UTF-8 on Windows.
function(locum_add_manifest target)
  if(MSVC)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/platform/windows/program.manifest)
  elseif(WIN32)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/platform/windows/program.rc)
  endif()
endfunction()

if(MINGW)
  enable_language(RC)
endif()

# Before version 20, LLVM's C++ library has std::stop_token only on request.
if(APPLE)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_FLAGS -std=c++20)
  check_cxx_symbol_exists(__cpp_lib_jthread version LOCUM_HAS_STOP_TOKEN)
  unset(CMAKE_REQUIRED_FLAGS)
  if(NOT LOCUM_HAS_STOP_TOKEN)
    set(library_options $<$<COMPILE_LANGUAGE:CXX>:-fexperimental-library>)
    add_compile_options(${library_options})
  endif()
endif()
