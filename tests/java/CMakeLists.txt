if(NOT TARGET locum_jar)
  return()
endif()
find_package(Java 17 REQUIRED COMPONENTS Runtime)

set(junit)
foreach(name IN ITEMS apiguardian-api junit-jupiter-api junit-jupiter-engine junit-platform-commons
    junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting
    opentest4j picocli)
  find_file(JAR_${name} ${name}.jar PATHS /usr/share/java REQUIRED)
  list(APPEND junit ${JAR_${name}})
endforeach()
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
cmake_path(CONVERT "${LOCUM_JAR};${classes};${junit}" TO_NATIVE_PATH_LIST class_path)

# Debian's jars name others that they do not need, which -Xlint:path would report.
file(GLOB sources CONFIGURE_DEPENDS *.java)
add_custom_command(
  OUTPUT compiled
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${LOCUM_JAVAC} -Xlint:-path -cp "${class_path}" -d ${classes} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch compiled
  DEPENDS ${sources} locum_jar ${LOCUM_JAR}
  COMMENT "Compiling the Java tests"
  VERBATIM)
add_custom_target(test_java ALL DEPENDS compiled)

# java_suite(name CLASSES ... LABELS ... ENVIRONMENT ...)
function(java_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "CLASSES;LABELS;ENVIRONMENT")
  list(TRANSFORM the_CLASSES PREPEND --select-class=locumtest.)
  locum_add_test(java.${name} COST 15 LABELS ${the_LABELS} ENVIRONMENT ${the_ENVIRONMENT}
    COMMAND ${Java_JAVA_EXECUTABLE} -Xcheck:jni -ea -XX:TieredStopAtLevel=1 -cp "${class_path}"
      -Dlocum.test.jar=${LOCUM_JAR} -Dlocum.test.manual=${PROJECT_SOURCE_DIR}/docs/java.md
      org.junit.platform.console.ConsoleLauncher --fail-if-no-tests --disable-banner
      --disable-ansi-colors ${the_CLASSES})
  # -Xcheck:jni only prints most of what it finds, a changed signal handler included.
  set_tests_properties(java.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING|Warning:")
endfunction()

java_suite(cpu CLASSES ArraysTest ControlTest KernelsTest LifetimeTest OwnKernelsTest
  ENVIRONMENT LOCUM_BACKEND=cpu:0)

if(NOT TARGET plugin_opencl)
  return()
endif()
add_executable(set_fault set_fault.cpp)
target_link_libraries(set_fault PRIVATE test_system)
add_dependencies(test_java set_fault fault_layer)

java_suite(jar CLASSES JarTest LABELS opencl ENVIRONMENT OCL_ICD_VENDORS=pocl.icd)
java_suite(pocl CLASSES FaultsTest KernelsTest OwnKernelsTest LABELS opencl
  ENVIRONMENT LOCUM_BACKEND=opencl:0 OCL_ICD_VENDORS=pocl.icd
    OPENCL_LAYERS=$<TARGET_FILE:fault_layer> LOCUM_TEST_SET_FAULT=$<TARGET_FILE:set_fault>
    LOCUM_TEST_SCRIPT=${CMAKE_CURRENT_BINARY_DIR}/script)
# A run that was killed may have left a fault in the script.
add_test(NAME java.clear_faults COMMAND set_fault)
set_tests_properties(java.clear_faults PROPERTIES FIXTURES_SETUP java_script
  ENVIRONMENT LOCUM_TEST_SCRIPT=${CMAKE_CURRENT_BINARY_DIR}/script)
set_tests_properties(java.pocl PROPERTIES FIXTURES_REQUIRED java_script)
