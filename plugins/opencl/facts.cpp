#include "facts.hpp"

#include <bit>

#include "api.hpp"

namespace locum::opencl {
namespace {

std::string trimmed(const std::string& padded) {
  const std::string text = padded.substr(0, padded.find('\0'));
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::int64_t bounded(cl_ulong value) {
  return static_cast<std::int64_t>(std::min<cl_ulong>(value, cl_ulong{1} << 62));
}

std::string why_unusable(const cl::Device& device, const Facts& facts) {
  const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) {
    return "the device has " + trimmed(language) + ", and 1.2 is needed";
  }
  if (!device.getInfo<CL_DEVICE_AVAILABLE>()) return "the device is not available";
  if (!device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>()) return "the driver has no compiler";
  if (std::endian::native != std::endian::little || !device.getInfo<CL_DEVICE_ENDIAN_LITTLE>()) {
    return "the host and the device must both be little-endian";
  }
  if (device.getInfo<CL_DEVICE_PROFILE>().starts_with("EMBEDDED") &&
      !facts.has_extension("cles_khr_int64")) {
    return "the device has no 64-bit integers";
  }
  return {};
}

}  // namespace

Facts::Facts(const cl::Platform& platform, const cl::Device& device)
    : extensions(trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()).insert(0, 1, ' ') + ' '),
      local_bytes(bounded(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())),
      compute_units(std::max<cl_uint>(1, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())),
      hertz(1e6 * std::max<cl_uint>(1, device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>())) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  listed.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  listed.driver = trimmed(platform.getInfo<CL_PLATFORM_NAME>()) + ' ' +
                  trimmed(device.getInfo<CL_DRIVER_VERSION>());
  listed.key =
      listed.name + '|' + listed.driver + '|' + trimmed(platform.getInfo<CL_PLATFORM_VERSION>());
  // A simulator claims every type, and runs on the CPU.
  listed.type = (type & CL_DEVICE_TYPE_CPU) != 0   ? LOCUM_DEVICE_CPU
                : (type & CL_DEVICE_TYPE_GPU) != 0 ? LOCUM_DEVICE_GPU
                                                   : LOCUM_DEVICE_ACCELERATOR;
  if (has_extension("cl_khr_fp64") && device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0) {
    listed.flags |= LOCUM_DEVICE_F64;
  }
  listed.memory_bytes = bounded(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  listed.largest_buffer_bytes = bounded(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  const auto item_limits = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const cl_ulong items = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                  item_limits.empty() ? 1 : item_limits.front());
  group_limit = std::max<std::int64_t>(1, bounded(items));
  if (is_nvidia()) {
    nvidia_generation = static_cast<int>(device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>());
  }
  unusable = why_unusable(device, *this);
}

bool Facts::has_extension(std::string_view name) const {
  return extensions.find(std::string(" ").append(name).append(" ")) != std::string::npos;
}

double Facts::speed(bool f64) const {
  const double per_cycle = is_cpu() ? 2 : is_nvidia() ? 128 : 32;
  return static_cast<double>(compute_units) * hertz * per_cycle / (f64 ? 2 : 1);
}

void Facts::require(bool f64) const {
  if (!unusable.empty()) throw plugin::Failure(LOCUM_UNSUPPORTED, unusable);
  if (f64 && !has_f64()) throw plugin::Failure(LOCUM_UNSUPPORTED, "the device has no f64");
}

}  // namespace locum::opencl
