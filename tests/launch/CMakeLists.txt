if(NOT on_linux)
  locum_test_program(launch SOURCES arguments_test.cpp on_device_test.cpp LIBRARIES locum::locum)
  locum_add_test(launch.arguments COMMAND test_launch --gtest_filter=Arguments.*)
  if(TARGET plugin_opencl)
    locum_add_test(launch.opencl COMMAND test_launch --gtest_filter=OnDevice.* LABELS opencl COST 30
      ENVIRONMENT LOCUM_BACKEND=opencl:0)
  endif()
  return()
endif()

locum_test_program(launch
  SOURCES arguments_test.cpp faults_test.cpp mistakes_test.cpp on_device_test.cpp proofs_test.cpp
    reporters_test.cpp ../drivers/modules.cpp
  LIBRARIES user_examples)
locum_add_kernels(test_launch strays.cl)
locum_add_test(launch.arguments COMMAND test_launch --gtest_filter=Arguments.*)

if(NOT TARGET plugin_opencl)
  return()
endif()
add_dependencies(test_launch fault_layer fork_server)

function(launch_suite name)
  locum_add_test(launch.${name} COMMAND test_launch --gtest_filter=*OnDevice.* LABELS opencl COST 30
    ENVIRONMENT LOCUM_BACKEND=opencl:0 ${ARGN})
endfunction()

launch_suite(pocl OCL_ICD_VENDORS=pocl.icd LOCUM_TEST_NAME=pthread)
launch_suite(pocl_one_item OCL_ICD_VENDORS=pocl.icd LOCUM_TEST_NAME=pthread POCL_MAX_WORK_GROUP_SIZE=1)
launch_suite(mesa OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe LOCUM_TEST_NAME=llvmpipe)
locum_add_test(launch.faults COMMAND test_launch --gtest_filter=Faults.* LABELS opencl COST 40)
locum_add_test(launch.proofs COMMAND test_launch --gtest_filter=UsersProofs.* LABELS opencl COST 30)
locum_add_test(launch.reporters COMMAND test_launch --gtest_filter=Reporters* LABELS opencl slow COST 60)
locum_add_test(launch.mistakes COMMAND test_launch --gtest_filter=Mistakes.* LABELS opencl COST 30)
