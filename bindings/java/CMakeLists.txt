# One jar, build/java/locum.jar, with the classes and this system's native files.
find_package(Java 17 REQUIRED COMPONENTS Development)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_program(PATCHELF patchelf REQUIRED)
endif()

# FindJNI also wants libraries that a headless JDK lacks, and only the headers are needed.
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH jdk_programs)
set(jdk_headers ${jdk_programs}/../include $ENV{JAVA_HOME}/include)
find_path(JNI_INCLUDE_DIR jni.h HINTS ${jdk_headers} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(JNI_MD_INCLUDE_DIR jni_md.h HINTS ${JNI_INCLUDE_DIR} PATH_SUFFIXES linux darwin win32
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(LOCUM_JAVA_OTHER_JARS "" CACHE STRING "Jars built for other systems, to add their native files")

add_library(locum_jni MODULE
  native/calls.cpp native/handles.cpp native/own_kernels.cpp native/support.cpp)
target_include_directories(locum_jni SYSTEM PRIVATE ${JNI_INCLUDE_DIR} ${JNI_MD_INCLUDE_DIR})
target_link_libraries(locum_jni PRIVATE locum::c)
locum_seal(locum_jni ${CMAKE_CURRENT_SOURCE_DIR}/jni.exports)

# These are the names that NativeFiles.java works out.
string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} system)
string(REPLACE darwin macos system ${system})
string(REPLACE amd64 x86_64 system ${system})
string(REPLACE arm64 aarch64 system ${system})

set(plugins plugin_cpu)
set(beside $<TARGET_FILE:locum_worker> $<TARGET_FILE:plugin_cpu>)
if(TARGET plugin_opencl)
  list(APPEND plugins plugin_opencl)
  list(APPEND beside $<TARGET_FILE:plugin_opencl>)
endif()
# In the order of loading, and by the names that they know each other by.
set(form TARGET_SONAME_FILE)
if(WIN32)
  set(form TARGET_FILE)
endif()
set(loaded $<${form}:locum> $<${form}:locum_c> $<TARGET_FILE:locum_jni>)

set(LOCUM_JAR ${PROJECT_BINARY_DIR}/java/locum.jar)
set(LOCUM_JAVAC ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -Xlint:all)
if(LOCUM_WERROR)
  list(APPEND LOCUM_JAVAC -Werror)
endif()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
set(contents ${CMAKE_CURRENT_BINARY_DIR}/contents)

add_custom_command(
  OUTPUT ${LOCUM_JAR}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${contents}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${contents} ${PROJECT_BINARY_DIR}/java
  COMMAND ${CMAKE_COMMAND} -DCONTENTS=${contents} -DSYSTEM=${system} -DPATCHELF=${PATCHELF}
          "-DLOADED=${loaded}" "-DBESIDE=${beside}" "-DLICENSES=${license_folder}"
          "-DOTHER_JARS=${LOCUM_JAVA_OTHER_JARS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/Contents.cmake
  COMMAND ${LOCUM_JAVAC} -g -parameters --module-version ${PROJECT_VERSION} -d ${contents} ${sources}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${LOCUM_JAR} -C ${contents} .
  DEPENDS ${sources} Contents.cmake ${PROJECT_SOURCE_DIR}/cmake/PrivateLibraries.cmake
          ${LOCUM_JAVA_OTHER_JARS} locum locum_c locum_jni locum_worker ${plugins}
  COMMENT "Making locum.jar"
  VERBATIM)
add_custom_target(locum_jar ALL DEPENDS ${LOCUM_JAR})

set(LOCUM_JAR ${LOCUM_JAR} PARENT_SCOPE)
set(LOCUM_JAVAC ${LOCUM_JAVAC} PARENT_SCOPE)
