// An OpenCL layer that injects the script's faults over a real driver. OPENCL_LAYERS names it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "drivers/apple_gpu.hpp"
#include "support/script.hpp"

namespace locum::test {
namespace {

cl_icd_dispatch below;
cl_icd_dispatch ours;

/// Runs the script before a call, and passes the call on unless the rule replaces it.
template <class Result, class... Arguments>
Result intercept(const char* name, const Rule*& rule, Result (*function)(Arguments...),
                 Arguments... arguments) {
  rule = Script::shared().enter(name);
  const Action action = rule == nullptr ? Action::none : rule->action;
  if constexpr (std::is_same_v<Result, cl_int>) {
    if (action == Action::fail) return rule->code;
    if (action == Action::do_nothing) return CL_SUCCESS;
  } else if (action == Action::fail) {
    cl_int* code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if (code != nullptr) *code = rule->code;
    return nullptr;
  }
  return function(arguments...);
}

#define HOOK(name)                                           \
  ours.name = [](auto... arguments) {                        \
    const Rule* rule = nullptr;                              \
    return intercept(#name, rule, below.name, arguments...); \
  }

template <class T>
void overwrite(void* value, std::size_t size, const T& with) {
  if (value != nullptr) std::memcpy(value, &with, std::min(size, sizeof with));
}

cl_int get_device_info(cl_device_id device, cl_device_info what, std::size_t size, void* value,
                       std::size_t* written) {
  const bool imitated = apple_gpu::is_wanted() ||
                        (what == CL_DEVICE_DOUBLE_FP_CONFIG && apple_gpu::is_wanted("no_f64"));
  if (const auto bytes = imitated ? apple_gpu::answer(what) : std::nullopt) {
    if (value != nullptr) bytes->copy(static_cast<char*>(value), size);
    if (written != nullptr) *written = bytes->size();
    return CL_SUCCESS;
  }
  const Rule* rule = nullptr;
  const cl_int code =
      intercept("clGetDeviceInfo", rule, below.clGetDeviceInfo, device, what, size, value, written);
  const Script& script = Script::shared();
  for (const Script::Answer& answer : std::span(script.answers).first(script.answer_count)) {
    if (what == answer.query) overwrite(value, size, answer.value);
  }
  if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES && script.limits == Script::Limits::flat) {
    overwrite(value, size, std::array<std::size_t, 3>{1024, 1, 1});
  }
  return code;
}

cl_int get_kernel_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                             std::size_t size, void* value, std::size_t* written) {
  const Rule* rule = nullptr;
  const cl_int code = intercept("clGetKernelWorkGroupInfo", rule, below.clGetKernelWorkGroupInfo,
                                kernel, device, what, size, value, written);
  const std::size_t limit = Script::shared().kernel_group_limit;
  if (what == CL_KERNEL_WORK_GROUP_SIZE && limit != 0) overwrite(value, size, limit);
  return code;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  Script& script = Script::shared();
  const Script::Limits limits = script.limits;
  script.last_group = static_cast<std::int64_t>(local[0]);
  script.last_items = std::accumulate(global, global + dimensions, 1L, std::multiplies());
  if (script.kernel_group_limit != 0 && script.last_group > script.kernel_group_limit) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  for (cl_uint d = 0; d < dimensions; ++d) {
    const bool capped =
        limits == Script::Limits::lying || (limits == Script::Limits::flat && d > 0);
    if (capped && local[d] > 1) return CL_INVALID_WORK_GROUP_SIZE;
  }
  const Rule* rule = nullptr;
  return intercept("clEnqueueNDRangeKernel", rule, below.clEnqueueNDRangeKernel, queue, kernel,
                   dimensions, offset, global, local, waits, wait_list, event);
}

// A buffer is passed as its handle, which is far above any size or offset in a test.
cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  std::int64_t number = 0;
  if (value != nullptr) std::memcpy(&number, value, std::min(size, sizeof number));
  if (value != nullptr && number != 0 && number < std::int64_t{1} << 32) {
    const Rule* rule = Script::shared().enter("by-value argument");
    static constexpr std::array<std::byte, 128> zeros{};
    if (rule != nullptr && rule->action == Action::zero) value = zeros.data();
  }
  const Rule* rule = nullptr;
  return intercept("clSetKernelArg", rule, below.clSetKernelArg, kernel, index, size, value);
}

void note_transfer(std::size_t size) {
  auto& largest = Script::shared().largest_transfer;
  largest = std::max(largest.load(), static_cast<std::int64_t>(size));
  if (const char* list = std::getenv("LOCUM_TEST_TRANSFERS"))
    std::ofstream(list, std::ios::app) << size << '\n';
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                    std::size_t size, const void* data, cl_uint waits, const cl_event* wait_list,
                    cl_event* event) {
  note_transfer(size);
  const Rule* rule = nullptr;
  return intercept("clEnqueueWriteBuffer", rule, below.clEnqueueWriteBuffer, queue, buffer,
                   blocking, offset, size, data, waits, wait_list, event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool, std::size_t offset,
                   std::size_t size, void* data, cl_uint waits, const cl_event* wait_list,
                   cl_event* event) {
  note_transfer(size);
  const Rule* rule = nullptr;
  const cl_int code =
      intercept("clEnqueueReadBuffer", rule, below.clEnqueueReadBuffer, queue, buffer,
                cl_bool{CL_TRUE}, offset, size, data, waits, wait_list, event);
  for (std::size_t i = 0; rule != nullptr && rule->action == Action::garble && i < size; ++i) {
    static_cast<unsigned char*>(data)[i] = static_cast<unsigned char>((i + 1) * 2654435761U >> 13);
  }
  return code;
}

// Even for a program in its cache, PoCL spends longer on the source than a small job takes. So if
// LOCUM_TEST_BUILDS names a folder, the binary of each source is kept there and given in its place.
std::map<cl_program, std::string> files_to_write;

cl_program reuse_build(cl_context context, cl_program from_source, std::string_view source) {
  const char* folder = std::getenv("LOCUM_TEST_BUILDS");
  if (folder == nullptr) return from_source;
  const std::string file = folder + ('/' + std::to_string(std::hash<std::string_view>()(source)));
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  if (!stream) {
    files_to_write[from_source] = file;
    return from_source;
  }
  below.clReleaseProgram(from_source);
  const std::size_t size = stream.tellg();
  std::vector<char> binary(size);
  stream.seekg(0).read(binary.data(), std::ssize(binary));
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_device_id device = nullptr;
  below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, nullptr);
  return below.clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
}

void write_binary(cl_program program, const std::string& file) {
  std::size_t size = 0;
  below.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::vector<char> binary(size);
  char* bytes = binary.data();
  below.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  const std::string part =
      file + '.' + std::to_string(process_id());  // Other shards read the folder.
  std::ofstream(part, std::ios::binary).write(bytes, std::ssize(binary));
  std::filesystem::rename(part, file);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* user) {
  const Rule* rule = nullptr;
  const cl_int code = intercept("clBuildProgram", rule, below.clBuildProgram, program, count,
                                devices, options, notify, user);
  const auto pending = files_to_write.extract(program);
  if (pending && code == CL_SUCCESS) write_binary(program, pending.mapped());
  return code;
}

// The miscompiled program does each odd group's work wrong, and still signs for it.
cl_program create_program(cl_context context, cl_uint count, const char** texts,
                          const std::size_t* lengths, cl_int* code) {
  if (apple_gpu::is_wanted()) {
    const std::string source = apple_gpu::source_prefix() + texts[0];
    const char* text = source.c_str();
    return below.clCreateProgramWithSource(context, 1, &text, nullptr, code);
  }
  const Rule* rule = nullptr;
  cl_program program = intercept("clCreateProgramWithSource", rule, below.clCreateProgramWithSource,
                                 context, count, texts, lengths, code);
  if (rule == nullptr) return reuse_build(context, program, texts[0]);
  if (rule->action != Action::garble) return program;
  below.clReleaseProgram(program);
  std::array parts{
      "#define get_group_id(d) (get_group_id(d) & ~(size_t)1)\n"
      "#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))\n",
      texts[0]};
  return below.clCreateProgramWithSource(context, parts.size(), parts.data(), nullptr, code);
}

void hook_every_function() {
  HOOK(clGetPlatformIDs), HOOK(clGetPlatformInfo), HOOK(clGetDeviceIDs), HOOK(clRetainDevice);
  HOOK(clReleaseDevice), HOOK(clCreateContext), HOOK(clRetainContext), HOOK(clReleaseContext);
  HOOK(clGetContextInfo), HOOK(clCreateCommandQueue), HOOK(clRetainCommandQueue);
  HOOK(clReleaseCommandQueue), HOOK(clCreateBuffer), HOOK(clRetainMemObject);
  HOOK(clReleaseMemObject), HOOK(clCreateProgramWithBinary);
  HOOK(clGetProgramInfo), HOOK(clGetProgramBuildInfo), HOOK(clRetainProgram);
  HOOK(clReleaseProgram), HOOK(clCreateKernel), HOOK(clRetainKernel), HOOK(clReleaseKernel);
  HOOK(clEnqueueFillBuffer), HOOK(clEnqueueMapBuffer);
  HOOK(clEnqueueUnmapMemObject), HOOK(clWaitForEvents), HOOK(clReleaseEvent), HOOK(clFlush);
  HOOK(clFinish);
  ours.clGetDeviceInfo = get_device_info;
  ours.clGetKernelWorkGroupInfo = get_kernel_group_info;
  ours.clBuildProgram = build_program;
  ours.clEnqueueNDRangeKernel = launch;
  ours.clCreateProgramWithSource = create_program;
  ours.clSetKernelArg = set_argument;
  ours.clEnqueueWriteBuffer = write_buffer;
  ours.clEnqueueReadBuffer = read_buffer;
}

}  // namespace
}  // namespace locum::test

#ifdef _WIN32
#define LAYER_EXPORT  // fault_driver.cpp calls these.
#else
#define LAYER_EXPORT __attribute__((visibility("default")))
#endif

extern "C" {

LAYER_EXPORT cl_int clGetLayerInfo(cl_layer_info what, std::size_t size, void* value,
                                   std::size_t* written) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  locum::test::overwrite(value, size, cl_layer_api_version{CL_LAYER_API_VERSION_100});
  if (written != nullptr) *written = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

LAYER_EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                cl_uint* our_entries, const cl_icd_dispatch** table) {
  using namespace locum::test;
  std::memcpy(&below, target, std::min(sizeof below, entries * sizeof(void*)));
  ours = below;
  hook_every_function();
  *our_entries = sizeof ours / sizeof(void*);
  *table = &ours;
  return CL_SUCCESS;
}
}
