// OpenCL's error codes, with their names and outcomes.
#include "errors.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

namespace locum::opencl {
namespace {

std::string name_of(int code) {
#define NAMED(constant) \
  { constant, #constant }
  // clang-format off
  static constexpr std::pair<int, const char*> names[] = {
      NAMED(CL_DEVICE_NOT_FOUND), NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE), NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES), NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_PROFILING_INFO_NOT_AVAILABLE), NAMED(CL_MEM_COPY_OVERLAP),
      NAMED(CL_IMAGE_FORMAT_MISMATCH), NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_BUILD_PROGRAM_FAILURE), NAMED(CL_MAP_FAILURE),
      NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET), NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_COMPILE_PROGRAM_FAILURE), NAMED(CL_LINKER_NOT_AVAILABLE),
      NAMED(CL_LINK_PROGRAM_FAILURE), NAMED(CL_DEVICE_PARTITION_FAILED),
      NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE), NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_DEVICE_TYPE), NAMED(CL_INVALID_PLATFORM),
      NAMED(CL_INVALID_DEVICE), NAMED(CL_INVALID_CONTEXT),
      NAMED(CL_INVALID_QUEUE_PROPERTIES), NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_HOST_PTR), NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR), NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_SAMPLER), NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS), NAMED(CL_INVALID_PROGRAM),
      NAMED(CL_INVALID_PROGRAM_EXECUTABLE), NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_KERNEL_DEFINITION), NAMED(CL_INVALID_KERNEL),
      NAMED(CL_INVALID_ARG_INDEX), NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE), NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_DIMENSION), NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE), NAMED(CL_INVALID_GLOBAL_OFFSET),
      NAMED(CL_INVALID_EVENT_WAIT_LIST), NAMED(CL_INVALID_EVENT),
      NAMED(CL_INVALID_OPERATION), NAMED(CL_INVALID_GL_OBJECT),
      NAMED(CL_INVALID_BUFFER_SIZE), NAMED(CL_INVALID_MIP_LEVEL),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE), NAMED(CL_INVALID_PROPERTY),
      NAMED(CL_INVALID_IMAGE_DESCRIPTOR), NAMED(CL_INVALID_COMPILER_OPTIONS),
      NAMED(CL_INVALID_LINKER_OPTIONS), NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
      NAMED(CL_PLATFORM_NOT_FOUND_KHR),
  };
  // clang-format on
#undef NAMED
  for (const auto& [known, name] : names) {
    if (known == code) return name;
  }
  return "the driver's own error " + std::to_string(code);
}

locum_outcome outcome_of(int code, std::string_view call) {
  switch (code) {
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
      return LOCUM_LAUNCH_REFUSED;
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILER_NOT_AVAILABLE:
    case CL_INVALID_BUILD_OPTIONS:
      return LOCUM_BUILD_FAILED;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return LOCUM_OUT_OF_MEMORY;
    case CL_OUT_OF_RESOURCES:
      // Anywhere later, this is how some drivers report a kernel that faulted.
      if (call == "clEnqueueNDRangeKernel") return LOCUM_LAUNCH_REFUSED;
      return call == "clCreateBuffer" ? LOCUM_OUT_OF_MEMORY : LOCUM_DEVICE_LOST;
    default:
      return LOCUM_DEVICE_LOST;
  }
}

}  // namespace

plugin::Failure failure_from(int code, std::string_view call, std::string_view detail) {
  if (call == "Retain Object") call = "a clRetain function";  // As the C++ bindings name them all.
  std::string message = name_of(code).append(" from ").append(call);
  if (!detail.empty()) message.append(": ").append(detail);
  return {outcome_of(code, call), message, code};
}

}  // namespace locum::opencl
