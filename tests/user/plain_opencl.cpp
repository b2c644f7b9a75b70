// The usual calls of an OpenCL host.
#include "plain_opencl.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdexcept>

namespace locum::test {
namespace {

void check_status(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS) throw std::runtime_error(action + " gave " + std::to_string(status));
}

template <class Query, class... Subjects>
std::string text_of(Query query, Subjects... subjects) {
  std::size_t size = 0;
  check_status(query(subjects..., 0, nullptr, &size), "a query");
  std::string text(size, '\0');
  check_status(query(subjects..., size, text.data(), nullptr), "a query");
  return text.substr(0, text.find('\0'));
}

cl_device_id device_named(const std::string& name) {
  constexpr cl_uint most = 16;
  std::array<cl_platform_id, most> platforms{};
  cl_uint count = 0;
  check_status(clGetPlatformIDs(most, platforms.data(), &count), "clGetPlatformIDs");
  for (cl_platform_id platform : std::span(platforms).first(std::min(count, most))) {
    std::array<cl_device_id, most> devices{};
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, devices.data(), &count) != 0) continue;
    for (cl_device_id device : std::span(devices).first(std::min(count, most))) {
      const std::string names = text_of(clGetPlatformInfo, platform, CL_PLATFORM_NAME) + " " +
                                text_of(clGetDeviceInfo, device, CL_DEVICE_NAME);
      if (names.find(name) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("no OpenCL device is named " + name);
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls a function whose last parameter is for its status.
template <class Create, class Release, class... Arguments>
auto created(const std::string& what, Create create, Release release, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = create(arguments..., &status);
  check_status(status, "making " + what);
  return Owned<std::remove_const_t<decltype(handle)>>(handle, release);
}

std::size_t bytes_of(const Array& array) {
  return static_cast<std::size_t>(array.size() * size_of(array.dtype()));
}

}  // namespace

struct PlainOpenCL::State {
  std::string name;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
  Owned<cl_program> program;
  Owned<cl_kernel> kernel;
  std::vector<Owned<cl_mem>> buffers;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;

  cl_int set_argument(cl_uint index, const Operand& operand) {
    if (const auto* array = std::get_if<Array>(&operand)) {
      buffers[index] = created("a buffer", clCreateBuffer, clReleaseMemObject, context.get(),
                               cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes_of(*array),
                               const_cast<void*>(array->view().data()));
      cl_mem buffer = buffers[index].get();
      return clSetKernelArg(kernel.get(), index, sizeof(cl_mem), &buffer);
    }
    if (const auto* scratch = std::get_if<Local>(&operand)) {
      auto count = static_cast<std::size_t>(scratch->per_item);
      for (const std::size_t size : local) count *= size;
      count += static_cast<std::size_t>(scratch->count);
      return clSetKernelArg(kernel.get(), index, 4 * count, nullptr);
    }
    const void* number = std::get_if<float>(&operand);
    return clSetKernelArg(kernel.get(), index, 4,
                          number ? number : &std::get<std::int32_t>(operand));
  }
};

PlainOpenCL::PlainOpenCL(const std::string& device_name, const std::string& source)
    : state_(std::make_unique<State>()) {
  cl_device_id device = device_named(device_name);
  state_->name = text_of(clGetDeviceInfo, device, CL_DEVICE_NAME);
  state_->context = created("a context", clCreateContext, clReleaseContext, nullptr, 1U, &device,
                            nullptr, nullptr);
  state_->queue = created("a queue", clCreateCommandQueue, clReleaseCommandQueue,
                          state_->context.get(), device, cl_command_queue_properties{});
  const char* text = source.c_str();
  state_->program = created("a program", clCreateProgramWithSource, clReleaseProgram,
                            state_->context.get(), 1U, &text, nullptr);
  cl_program program = state_->program.get();
  if (clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr) != CL_SUCCESS) {
    throw std::runtime_error(text_of(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  }
}

PlainOpenCL::~PlainOpenCL() = default;

const std::string& PlainOpenCL::device_name() const { return state_->name; }

void PlainOpenCL::upload(const std::string& kernel, const Problem& problem) {
  state_->kernel =
      created(kernel, clCreateKernel, clReleaseKernel, state_->program.get(), kernel.c_str());
  state_->global.assign(problem.options.global.begin(), problem.options.global.end());
  state_->local.assign(problem.options.local.begin(), problem.options.local.end());
  state_->buffers.assign(problem.operands.size(), nullptr);
  for (cl_uint i = 0; i < problem.operands.size(); ++i) {
    check_status(state_->set_argument(i, problem.operands[i]), "clSetKernelArg");
  }
}

void PlainOpenCL::launch(int count) {
  const State& s = *state_;
  for (int i = 0; i < count; ++i) {
    check_status(
        clEnqueueNDRangeKernel(s.queue.get(), s.kernel.get(), static_cast<cl_uint>(s.global.size()),
                               nullptr, s.global.data(), s.local.empty() ? nullptr : s.local.data(),
                               0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  }
  check_status(clFinish(s.queue.get()), "clFinish");
}

void PlainOpenCL::download(Problem& problem) {
  auto& output = std::get<Array>(problem.operands[problem.output]);
  check_status(
      clEnqueueReadBuffer(state_->queue.get(), state_->buffers[problem.output].get(), CL_TRUE, 0,
                          bytes_of(output), output.view().data(), 0, nullptr, nullptr),
      "clEnqueueReadBuffer");
}

}  // namespace locum::test
