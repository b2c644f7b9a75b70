// A Windows OpenCL driver for fault_layer.cpp to lie on, since no loader is there to apply layers.
// It passes each call to the system's OpenCL.dll, and wraps that library's objects as its own.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "platform/windows/modules.hpp"

namespace locum::test::fault_driver {
namespace {

struct Wrapper {
  const cl_icd_dispatch* table;
  void* real;
};

const cl_icd_dispatch* layered = nullptr;
std::map<void*, Wrapper> wrappers;  // By the real object. A worker calls from one thread.

template <class T, class... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);
template <class T>
constexpr bool is_object = is_one_of<T, cl_platform_id, cl_device_id, cl_context, cl_command_queue,
                                     cl_mem, cl_program, cl_kernel, cl_event>;

template <class T>
T wrapped(T value) {
  if constexpr (is_object<T>) {
    if (value != nullptr) return reinterpret_cast<T>(&(wrappers[value] = {layered, value}));
  }
  return value;
}

/// An argument as the library must get it, for the length of one call.
template <class T>
struct Passed {
  T get() const {
    if constexpr (is_object<T>) {
      if (given != nullptr) return static_cast<T>(reinterpret_cast<Wrapper*>(given)->real);
    }
    return given;
  }
  T given;
};

/// locum's lists of objects never have more than one.
template <class T>
requires is_object<T>
struct Passed<const T*> {
  const T* get() { return given == nullptr ? nullptr : &(real = Passed<T>{*given}.get()); }
  const T* given;
  T real = nullptr;
};

template <class T>
requires is_object<T>
struct Passed<T*> {
  ~Passed() {
    for (std::size_t i = 0; given != nullptr && real[i] != nullptr; ++i)
      given[i] = wrapped(real[i]);
  }
  T* get() { return given == nullptr ? nullptr : real; }
  T* given;
  T real[64]{};
};

template <class Result, class... Arguments>
Result call_library(const char* name, Result (*)(Arguments...), Arguments... arguments) {
  static const HMODULE library =
      os::load_module(os::text_from(GetSystemDirectoryW) + L"\\OpenCL.dll");
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(os::export_of(library, name));
  return wrapped(function(Passed<Arguments>{arguments}.get()...));
}

cl_icd_dispatch table;

#define PASS(name) \
  table.name = [](auto... arguments) { return call_library(#name, table.name, arguments...); }

// An answer may be an object.
#define PASS_QUERY(name)                                                                      \
  table.name = [](auto object, auto what, std::size_t size, void* value, std::size_t* used) { \
    const cl_int code = call_library(#name, table.name, object, what, size, value, used);     \
    void** const answer = static_cast<void**>(value);                                         \
    if (answer != nullptr && size == sizeof(void*) && wrappers.contains(*answer)) {           \
      *answer = &wrappers[*answer];                                                           \
    }                                                                                         \
    return code;                                                                              \
  }

cl_int pass_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  for (const auto& [real, wrapper] : wrappers) {
    const void* const ours = &wrapper;
    if (value != nullptr && size == sizeof ours && std::memcmp(value, &ours, size) == 0) {
      return call_library("clSetKernelArg", pass_argument, kernel, index, size,
                          static_cast<const void*>(&real));
    }
  }
  return call_library("clSetKernelArg", pass_argument, kernel, index, size, value);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  PASS(clGetPlatformIDs), PASS(clGetPlatformInfo), PASS(clGetDeviceIDs), PASS(clCreateContext);
  PASS(clCreateCommandQueue), PASS(clCreateBuffer), PASS(clCreateProgramWithSource);
  PASS(clCreateProgramWithBinary), PASS(clBuildProgram), PASS(clGetProgramBuildInfo);
  PASS(clCreateKernel), PASS(clGetKernelWorkGroupInfo), PASS(clEnqueueNDRangeKernel);
  PASS(clEnqueueReadBuffer), PASS(clEnqueueWriteBuffer), PASS(clEnqueueMapBuffer);
  PASS(clEnqueueCopyBuffer), PASS(clEnqueueFillBuffer);
  PASS(clEnqueueUnmapMemObject), PASS(clWaitForEvents), PASS(clFlush), PASS(clFinish);
  PASS(clRetainDevice), PASS(clRetainContext), PASS(clRetainCommandQueue), PASS(clRetainMemObject);
  PASS(clRetainProgram), PASS(clRetainKernel), PASS(clRetainEvent), PASS(clReleaseDevice);
  PASS(clReleaseContext), PASS(clReleaseCommandQueue), PASS(clReleaseMemObject);
  PASS(clReleaseProgram), PASS(clReleaseKernel), PASS(clReleaseEvent);
  PASS_QUERY(clGetDeviceInfo), PASS_QUERY(clGetContextInfo), PASS_QUERY(clGetProgramInfo);
  table.clSetKernelArg = pass_argument;
  cl_uint entries = sizeof table / sizeof(void*);
  clInitLayer(entries, &table, &entries, &layered);
  return layered->clGetPlatformIDs(room, platforms, count);
}

}  // namespace
}  // namespace locum::test::fault_driver

// The header declares it without the mark for export, so fault_driver.def has that.
void* clGetExtensionFunctionAddress(const char* name) {
  const bool known = std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0;
  return known ? reinterpret_cast<void*>(locum::test::fault_driver::list_platforms) : nullptr;
}
