find_package(GTest REQUIRED)
# Some tests need Debian's tools and drivers, and the others run on every system.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_package(rapidcheck REQUIRED)
  if(NOT CMAKE_CROSSCOMPILING)
    set(on_linux ON)
  endif()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(LOCUM_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Public data with published answers. The tests that read it skip if it is absent")
set(LOCUM_TEST_OPTIONS "" CACHE STRING "Compiler options for the tests alone")
set(LOCUM_TEST_SIZE full CACHE STRING "full, or small for a slow build")

set(LOCUM_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where drivers keep their own caches")
find_file(OCLGRIND_ICD liboclgrind-rt-icd.so PATHS /usr/lib/oclgrind /usr/lib /usr/local/lib)

# Tests are many and their code is light, so they build unoptimised but for brute force.
if(NOT MSVC)
  add_compile_options(-O0 ${LOCUM_TEST_OPTIONS})
endif()

set(test_system posix)
if(WIN32)
  set(test_system windows)
endif()
add_library(test_system STATIC support/${test_system}.cpp)
target_include_directories(test_system PUBLIC .)
target_link_libraries(test_system PUBLIC locum_platform)

add_library(test_series STATIC support/series.cpp)
target_include_directories(test_series PUBLIC .)
locum_optimise(test_series 2)

add_library(test_matrices STATIC support/matrices.cpp)
target_include_directories(test_matrices PUBLIC .)
target_link_libraries(test_matrices PUBLIC locum::locum)
locum_optimise(test_matrices 2)

add_library(test_harness OBJECT support/harness.cpp)
target_include_directories(test_harness PUBLIC .)
target_link_libraries(test_harness PUBLIC locum::headers test_system GTest::gmock Threads::Threads)

# locum_test_program(name SOURCES ... LIBRARIES ...) makes test_name.
function(locum_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${the_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_harness ${the_LIBRARIES})
endfunction()

function(locum_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "COST" "COMMAND;ENVIRONMENT;LABELS")
  add_test(NAME ${name} COMMAND ${the_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 COST "0${the_COST}" LABELS "${the_LABELS}"
    ENVIRONMENT "XDG_CACHE_HOME=${LOCUM_TEST_CACHE};${the_ENVIRONMENT}")
endfunction()

function(locum_test name)
  locum_test_program(${name} ${ARGN})
  locum_add_test(${name} COMMAND test_${name})
endfunction()

add_subdirectory(cblas)
add_subdirectory(core)
add_subdirectory(devices)
add_subdirectory(drivers)
add_subdirectory(expressions)
add_subdirectory(io)
add_subdirectory(java)
add_subdirectory(launch)
add_subdirectory(proofs)
add_subdirectory(sharing)
add_subdirectory(time_series)
add_subdirectory(user)
add_subdirectory(cli)
if(on_linux)
  add_subdirectory(tuning)
endif()
if(on_linux AND NOT LOCUM_PLAIN_POSIX)
  add_subdirectory(limits)
  add_subdirectory(embedding)
  add_subdirectory(release)
endif()
