// OpenCL's functions, for systems where the plugin is not linked to a loader. So it loads where
// there is no OpenCL, and says so. Only the functions that the plugin calls are here.
#include "api.hpp"
// It needs the version that api.hpp chooses.
#include <CL/cl_icd.h>

#include <tuple>

#include "platform/opencl_drivers.hpp"

namespace locum::opencl {
namespace {

/// Every object of a driver begins with the address of that driver's functions (cl_khr_icd).
const cl_icd_dispatch* table_of(const void* object) {
  return object == nullptr ? nullptr : *static_cast<const cl_icd_dispatch* const*>(object);
}

/// Calls the system's library if that is in use, and otherwise the driver that made `object`.
template <auto Entry, class... Arguments>
auto forward_call(const char* name, const void* object, Arguments... arguments) {
  using Function = std::remove_cvref_t<decltype(cl_icd_dispatch().*Entry)>;
  static const auto of_library = reinterpret_cast<Function>(os::opencl_library_function(name));
  if (of_library != nullptr) return of_library(arguments...);
  const cl_icd_dispatch* const table = table_of(object);
  if (table != nullptr && table->*Entry != nullptr) return (table->*Entry)(arguments...);
  using Result = decltype(of_library(arguments...));
  if constexpr (std::is_pointer_v<Result>) {
    cl_int* const code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if (code != nullptr) *code = CL_INVALID_OPERATION;
    return Result{};
  } else {
    return Result{CL_INVALID_OPERATION};
  }
}

/// The types of a function's result and parameters.
template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(Parameters...)> {
  using Result = Returned;
  template <std::size_t Place>
  using Parameter = std::tuple_element_t<Place, std::tuple<Parameters...>>;
};

}  // namespace
}  // namespace locum::opencl

// Each macro's list is the one before it and one more.
// clang-format off
#define LOCUM_EACH_1(X, name) X(name, 0)
#define LOCUM_EACH_2(X, name) LOCUM_EACH_1(X, name), X(name, 1)
#define LOCUM_EACH_3(X, name) LOCUM_EACH_2(X, name), X(name, 2)
#define LOCUM_EACH_4(X, name) LOCUM_EACH_3(X, name), X(name, 3)
#define LOCUM_EACH_5(X, name) LOCUM_EACH_4(X, name), X(name, 4)
#define LOCUM_EACH_6(X, name) LOCUM_EACH_5(X, name), X(name, 5)
#define LOCUM_EACH_7(X, name) LOCUM_EACH_6(X, name), X(name, 6)
#define LOCUM_EACH_8(X, name) LOCUM_EACH_7(X, name), X(name, 7)
#define LOCUM_EACH_9(X, name) LOCUM_EACH_8(X, name), X(name, 8)
#define LOCUM_EACH_10(X, name) LOCUM_EACH_9(X, name), X(name, 9)
// clang-format on
#define LOCUM_PARAMETER(name, place) \
  locum::opencl::Signature<decltype(name)>::Parameter<place> argument##place
#define LOCUM_ARGUMENT(name, place) argument##place

/// Defines a function of `count` parameters, whose call goes to the driver of `object`.
#define LOCUM_FORWARD_BY(name, count, object)                     \
  locum::opencl::Signature<decltype(name)>::Result name(          \
      LOCUM_EACH_##count(LOCUM_PARAMETER, name)) {                \
    return locum::opencl::forward_call<&cl_icd_dispatch::name>(   \
        #name, object, LOCUM_EACH_##count(LOCUM_ARGUMENT, name)); \
  }
#define LOCUM_FORWARD(name, count) LOCUM_FORWARD_BY(name, count, argument0)

extern "C" {

// Drivers that are called directly are asked for their platforms by discovery.cpp.
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  void* const function = locum::os::opencl_library_function("clGetPlatformIDs");
  if (function == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  return reinterpret_cast<decltype(&clGetPlatformIDs)>(function)(room, platforms, count);
}

LOCUM_FORWARD_BY(clCreateContext, 6, argument1 == 0 ? nullptr : argument2[0])
LOCUM_FORWARD_BY(clWaitForEvents, 2, argument0 == 0 ? nullptr : argument1[0])
LOCUM_FORWARD(clBuildProgram, 6)
LOCUM_FORWARD(clCreateBuffer, 5)
LOCUM_FORWARD(clCreateCommandQueue, 4)
LOCUM_FORWARD(clCreateKernel, 3)
LOCUM_FORWARD(clCreateProgramWithBinary, 7)
LOCUM_FORWARD(clCreateProgramWithSource, 5)
LOCUM_FORWARD(clEnqueueCopyBuffer, 9)
LOCUM_FORWARD(clEnqueueFillBuffer, 9)
LOCUM_FORWARD(clEnqueueMapBuffer, 10)
LOCUM_FORWARD(clEnqueueNDRangeKernel, 9)
LOCUM_FORWARD(clEnqueueReadBuffer, 9)
LOCUM_FORWARD(clEnqueueUnmapMemObject, 6)
LOCUM_FORWARD(clEnqueueWriteBuffer, 9)
LOCUM_FORWARD(clFinish, 1)
LOCUM_FORWARD(clFlush, 1)
LOCUM_FORWARD(clGetContextInfo, 5)
LOCUM_FORWARD(clGetDeviceIDs, 5)
LOCUM_FORWARD(clGetDeviceInfo, 5)
LOCUM_FORWARD(clGetKernelWorkGroupInfo, 6)
LOCUM_FORWARD(clGetPlatformInfo, 5)
LOCUM_FORWARD(clGetProgramBuildInfo, 6)
LOCUM_FORWARD(clGetProgramInfo, 5)
LOCUM_FORWARD(clReleaseCommandQueue, 1)
LOCUM_FORWARD(clReleaseContext, 1)
LOCUM_FORWARD(clReleaseDevice, 1)
LOCUM_FORWARD(clReleaseEvent, 1)
LOCUM_FORWARD(clReleaseKernel, 1)
LOCUM_FORWARD(clReleaseMemObject, 1)
LOCUM_FORWARD(clReleaseProgram, 1)
LOCUM_FORWARD(clRetainCommandQueue, 1)
LOCUM_FORWARD(clRetainContext, 1)
LOCUM_FORWARD(clRetainDevice, 1)
LOCUM_FORWARD(clRetainEvent, 1)
LOCUM_FORWARD(clRetainKernel, 1)
LOCUM_FORWARD(clRetainMemObject, 1)
LOCUM_FORWARD(clRetainProgram, 1)
LOCUM_FORWARD(clSetKernelArg, 4)
}
