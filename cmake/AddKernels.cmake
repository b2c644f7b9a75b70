# locum_add_kernels(target file.cl... [DEFINES name=value...] [INCLUDE_DIRECTORIES folder...]
#                   [NAMESPACE name] [TOLERANCE number])
#
# Embeds each file in `target`, compiles it for the CPU too, and makes "file.cl.hpp", which has a
# typed function for each of its kernels. docs/opencl-c.md has the details.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# These come after the host's own options, so they hold in every type of build. Results must be
# those of IEEE arithmetic, OpenCL C casts pointers freely, and warnings would be of generated text.
function(_locum_kernel_options result)
  if(MSVC)
    # /O2 cannot be combined with a debug build's /RTC1.
    set(options /w /fp:precise /bigobj $<$<NOT:$<CONFIG:Debug>>:/O2>)
  else()
    set(options -w -O3 -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
      -fno-strict-aliasing -fno-finite-loops)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      list(APPEND options -fno-aggressive-loop-optimizations -Wno-psabi)
      # It turns conditional moves into branches, which random data mispredicts.
      list(APPEND options -fno-split-paths)
    else()
      list(APPEND options -fbracket-depth=4096)
    endif()
  endif()
  set(${result} ${options} PARENT_SCOPE)
endfunction()

function(_locum_translator command dependency)
  set(${dependency} locum::translate PARENT_SCOPE)
  if(LOCUM_TRANSLATOR)
    set(${command} ${LOCUM_TRANSLATOR} PARENT_SCOPE)
    set(${dependency} ${LOCUM_TRANSLATOR} PARENT_SCOPE)
  elseif(CMAKE_CROSSCOMPILING AND CMAKE_CROSSCOMPILING_EMULATOR)
    set(${command} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:locum::translate> PARENT_SCOPE)
  elseif(CMAKE_CROSSCOMPILING AND NOT (CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME AND
                                       CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR))
    message(FATAL_ERROR "locum_add_kernels runs a program of locum's. When cross-compiling, set "
      "CMAKE_CROSSCOMPILING_EMULATOR, or set LOCUM_TRANSLATOR to a locum-translate of the same "
      "version that was built for this machine.")
  else()
    set(${command} $<TARGET_FILE:locum::translate> PARENT_SCOPE)
  endif()
endfunction()

function(locum_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "NAMESPACE;TOLERANCE" "DEFINES;INCLUDE_DIRECTORIES")
  if(NOT the_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "locum_add_kernels(${target}) needs a .cl file")
  endif()
  list(TRANSFORM the_DEFINES PREPEND -D OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS the_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags -I${folder})
  endforeach()
  if(DEFINED the_NAMESPACE)
    list(APPEND flags -N${the_NAMESPACE})
  endif()
  if(DEFINED the_TOLERANCE)
    if(NOT the_TOLERANCE MATCHES "^([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?$")
      message(FATAL_ERROR "locum_add_kernels: TOLERANCE must be a number, such as 1e-4")
    endif()
    list(APPEND flags -T${the_TOLERANCE})
  endif()
  _locum_translator(translator dependency)
  _locum_kernel_options(options)

  get_target_property(home ${target} BINARY_DIR)
  set(folder ${home}/locum_kernels/${target})
  file(MAKE_DIRECTORY ${folder})
  foreach(file IN LISTS the_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    set(output ${folder}/${name})
    get_target_property(sources ${target} SOURCES)
    if("${output}.cpp" IN_LIST sources)
      message(FATAL_ERROR "locum_add_kernels: ${target} already has a file named ${name}")
    endif()
    add_custom_command(OUTPUT ${output}.cpp ${output}.hpp
      COMMAND ${translator} ${file} ${output} -O${target} ${flags}
      DEPENDS ${file} ${dependency} DEPFILE ${output}.d
      COMMENT "Translating ${name}" VERBATIM)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
      # A rule is seen only by the targets of the folder that made it.
      string(MAKE_C_IDENTIFIER ${target}_${name} maker)
      add_custom_target(${maker} DEPENDS ${output}.cpp)
      add_dependencies(${target} ${maker})
    endif()
    target_sources(${target} PRIVATE ${output}.cpp ${output}.hpp)
    set_source_files_properties(${output}.cpp ${output}.hpp TARGET_DIRECTORY ${target} PROPERTIES
      GENERATED ON COMPILE_OPTIONS "${options}" SKIP_UNITY_BUILD_INCLUSION ON
      SKIP_PRECOMPILE_HEADERS ON SKIP_AUTOGEN ON SKIP_LINTING ON)
  endforeach()

  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  # target_link_libraries would clash with a host that calls it without PUBLIC or PRIVATE.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES locum::locum)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES locum::locum)
  endif()
endfunction()

cmake_policy(POP)
