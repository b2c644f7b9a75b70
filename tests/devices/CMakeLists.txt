add_library(test_reduce_oracle STATIC reduce_oracle.cpp)
target_include_directories(test_reduce_oracle PRIVATE ..)
locum_optimise(test_reduce_oracle 1)
target_link_libraries(test_reduce_oracle PRIVATE locum::headers)

locum_test_program(devices
  SOURCES doctor_test.cpp gemm_test.cpp matrix_profile_test.cpp neighbors_test.cpp on_device.cpp reduce_test.cpp
    resident_test.cpp screen_test.cpp time_series_test.cpp
    reduce_range_test.cpp elementwise/functions.cpp elementwise/functions_test.cpp
    elementwise/integers_test.cpp elementwise/layout_test.cpp
  LIBRARIES locum_io test_matrices test_reduce_oracle test_series)
if(TARGET rapidcheck)
  target_sources(test_devices PRIVATE ../support/property.cpp)
  target_link_libraries(test_devices PRIVATE rapidcheck)
else()
  target_sources(test_devices PRIVATE ../support/property_plain.cpp)
endif()
target_compile_definitions(test_devices PRIVATE LOCUM_TEST_DATA="${LOCUM_TEST_DATA}")
locum_embed(test_devices elementwise/bessel_values.txt)

locum_add_test(devices.cpu COMMAND test_devices COST 50
  ENVIRONMENT LOCUM_BACKEND=cpu:0 LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE})

locum_plugin(screens screens_plugin.cpp)
target_link_libraries(plugin_screens PRIVATE locum_platform)
target_compile_definitions(plugin_screens PRIVATE CPU_PLUGIN="$<TARGET_FILE:plugin_cpu>")
set_target_properties(plugin_screens PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)
add_dependencies(test_devices plugin_screens)
set(screens LOCUM_BACKEND=screens:0 LOCUM_PLUGIN_PATH=$<TARGET_FILE_DIR:plugin_screens>
  LOCUM_TEST_F64=0 GTEST_FILTER=Screen.* LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE})
if(NOT WIN32)
  locum_add_test(devices.cpu_screen COMMAND test_devices ENVIRONMENT ${screens})
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu)
  locum_add_test(devices.sve256_screen COMMAND test_devices
    ENVIRONMENT ${screens} QEMU_CPU=max,sve256=on LOCUM_TEST_VARIANTS=sve256)
  locum_add_test(devices.sve256 COMMAND test_devices COST 100 ENVIRONMENT QEMU_CPU=max,sve256=on
    LOCUM_BACKEND=cpu:0 LOCUM_TEST_VARIANTS=sve256 LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE})
endif()

if(NOT TARGET plugin_opencl)
  return()
endif()

# A driver that is missing fails its test.
function(opencl_suite name)
  locum_add_test(devices.${name} COMMAND test_devices COST 100 LABELS opencl ENVIRONMENT
    LOCUM_BACKEND=opencl:0 LOCUM_TEST_VARIANTS=tuned,portable,single
    LOCUM_TEST_SIZE=${LOCUM_TEST_SIZE} ${ARGN})
endfunction()

if(APPLE)
  opencl_suite(apple LOCUM_TEST_NAME=Apple LOCUM_TEST_F64=0)
  return()
elseif(WIN32)
  opencl_suite(opencl)
  return()
endif()

opencl_suite(pocl OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread LOCUM_TEST_NAME=pthread)
opencl_suite(pocl_one_item OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread LOCUM_TEST_NAME=pthread
  POCL_MAX_WORK_GROUP_SIZE=1 LOCUM_TEST_VARIANTS=single LOCUM_TEST_SIZE=small)
opencl_suite(pocl_one_item_screen OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread
  POCL_MAX_WORK_GROUP_SIZE=1 OPENCL_LAYERS=$<TARGET_FILE:fault_layer> LOCUM_TEST_IMITATE=no_f64
  LOCUM_TEST_F64=0 LOCUM_TEST_VARIANTS=single LOCUM_TEST_SIZE=small GTEST_FILTER=Screen.*)
opencl_suite(like_apple OCL_ICD_VENDORS=pocl.icd POCL_DEVICES=pthread POCL_MAX_WORK_GROUP_SIZE=256
  OPENCL_LAYERS=$<TARGET_FILE:fault_layer> LOCUM_TEST_IMITATE=apple LOCUM_TEST_NAME=Apple
  LOCUM_TEST_F64=0 LOCUM_TEST_VARIANTS=tuned LOCUM_TEST_SIZE=small)
opencl_suite(mesa OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe LOCUM_TEST_NAME=llvmpipe
  LOCUM_TEST_F64=0 LOCUM_TEST_SIZE=small)
opencl_suite(oclgrind OCL_ICD_VENDORS=${OCLGRIND_ICD} OCLGRIND_DATA_RACES=1 LOCUM_TEST_NAME=Oclgrind
  LOCUM_TEST_SIZE=tiny)
opencl_suite(oclgrind_mma OCL_ICD_VENDORS=${OCLGRIND_ICD} OCLGRIND_DATA_RACES=1
  LOCUM_TEST_NAME=Oclgrind LOCUM_TEST_SIZE=tiny LOCUM_TEST_VARIANTS=mma
  GTEST_FILTER=MatrixProfile.Matches*)
opencl_suite(oclgrind_screen OCL_ICD_VENDORS=${OCLGRIND_ICD} OCLGRIND_DATA_RACES=1
  OPENCL_LAYERS=$<TARGET_FILE:fault_layer> LOCUM_TEST_IMITATE=no_f64 LOCUM_TEST_NAME=Oclgrind
  LOCUM_TEST_F64=0 LOCUM_TEST_SIZE=tiny LOCUM_TEST_VARIANTS=tuned GTEST_FILTER=Screen.Joins*)
opencl_suite(oclgrind_mma_screen OCL_ICD_VENDORS=${OCLGRIND_ICD} OCLGRIND_DATA_RACES=1
  OPENCL_LAYERS=$<TARGET_FILE:fault_layer> LOCUM_TEST_IMITATE=no_f64 LOCUM_TEST_NAME=Oclgrind
  LOCUM_TEST_F64=0 LOCUM_TEST_SIZE=tiny LOCUM_TEST_VARIANTS=mma GTEST_FILTER=Screen.Joins*)
set_property(TEST devices.like_apple devices.oclgrind devices.oclgrind_mma
  devices.oclgrind_mma_screen APPEND PROPERTY LABELS slow)
