// Asks a device for its facts.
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

/// Adreno's and Mali's drivers report a clock of a few megahertz, and some report none.
double hertz_of(const cl::Device& device) {
  const cl_uint megahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  return megahertz >= 100 && megahertz <= 10'000 ? 1e6 * megahertz : 0;
}

/// OpenCL 2.0 deprecated this query, so a driver may no longer know it.
bool has_unified_memory(const cl::Device& device) {
  cl_bool unified = CL_FALSE;
  try {
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_VALUE) throw;
  }
  return unified != CL_FALSE;
}

/// Every error bound assumes rounding to nearest, and kernels use infinity and NaN. An embedded
/// device need have neither.
std::string arithmetic_flaw(cl_device_fp_config config, const std::string& type) {
  if ((config & CL_FP_ROUND_TO_NEAREST) == 0)
    return "the device cannot round " + type + " to nearest";
  if ((config & CL_FP_INF_NAN) == 0) return "the device has no infinity or NaN in " + type;
  return {};
}

std::string f64_flaw(const cl::Device& device, const Facts& facts) {
  const cl_device_fp_config config =
      facts.has_extension("cl_khr_fp64") ? device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() : 0;
  return config == 0 ? "the device has no f64" : arithmetic_flaw(config, "f64");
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
  // Programs in doubles use floats too.
  return arithmetic_flaw(device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>(), "f32");
}

plugin::Device listing_of(const cl::Platform& platform, const cl::Device& device) {
  plugin::Device listed;
  listed.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  listed.driver = trimmed(platform.getInfo<CL_PLATFORM_NAME>()) + ' ' +
                  trimmed(device.getInfo<CL_DRIVER_VERSION>());
  listed.key =
      listed.name + '|' + listed.driver + '|' + trimmed(platform.getInfo<CL_PLATFORM_VERSION>());
  // A simulator claims every type, and runs on the CPU.
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  listed.type = (type & CL_DEVICE_TYPE_CPU) != 0   ? LOCUM_DEVICE_CPU
                : (type & CL_DEVICE_TYPE_GPU) != 0 ? LOCUM_DEVICE_GPU
                                                   : LOCUM_DEVICE_ACCELERATOR;
  listed.memory_bytes = bounded(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  listed.largest_buffer_bytes = bounded(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  return listed;
}

Triple item_limits_of(const cl::Device& device) {
  auto sizes = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  sizes.resize(3);
  Triple limits{};
  for (int d = 0; d < 3; ++d) limits[d] = std::max<std::int64_t>(1, bounded(sizes[d]));
  return limits;
}

}  // namespace

Facts::Facts(const cl::Platform& platform, const cl::Device& device)
    : listed(listing_of(platform, device)),
      extensions(trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()).insert(0, 1, ' ') + ' '),
      most_items(
          std::max<std::int64_t>(1, bounded(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()))),
      item_limits(item_limits_of(device)),
      group_limit(std::min(most_items, item_limits[0])),
      local_bytes(bounded(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())),
      constant_bytes(bounded(device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>())),
      parameter_bytes(bounded(device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>())),
      compute_units(std::max<cl_uint>(1, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())),
      hertz(hertz_of(device)),
      unified_memory(is_cpu() || has_unified_memory(device)) {
  DriverTraits::operator=(traits_of({listed.name, listed.driver, extensions}));
  unusable = why_unusable(device, *this);
  why_no_f64 = f64_flaw(device, *this);
  if (has_f64()) listed.flags |= LOCUM_DEVICE_F64;
  if (!one_thread) listed.flags |= LOCUM_DEVICE_OVERLAPS;
  if (is_cpu() || (inline_ptx && !device.getInfo<CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV>())) {
    listed.flags |= LOCUM_DEVICE_NO_WATCHDOG;
  }
  if (inline_ptx) {
    const cl_uint generation = device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>();
    matrix_units = generation == 9 && has_f64();  // Those of other generations are slower.
    half_matrix_units = generation >= 8;
    tuning_keys.push_back(std::string(family) + '/' + std::to_string(generation));
  }
  if (!family.empty()) tuning_keys.emplace_back(family);
  tuning_keys.emplace_back(is_cpu() ? "cpu" : "gpu");
}

bool Facts::has_extension(std::string_view name) const {
  return extensions.find(std::string(" ").append(name).append(" ")) != std::string::npos;
}

double Facts::speed(bool f64) const {
  const double per_cycle = is_cpu() ? 2 : gpu_operations;
  return static_cast<double>(compute_units) * hertz * per_cycle / (f64 ? 2 : 1);
}

void Facts::require(bool f64) const {
  if (!unusable.empty()) throw plugin::Failure(LOCUM_UNSUPPORTED, unusable);
  if (f64 && !has_f64()) throw plugin::Failure(LOCUM_UNSUPPORTED, why_no_f64);
}

void Facts::require_arguments(std::int64_t count) const {
  // Alignment gives even a 32-bit address eight bytes, and the receipt adds two arguments.
  const std::int64_t bytes = 8 * (count + 2);
  if (bytes <= parameter_bytes) return;
  throw plugin::Failure(LOCUM_UNSUPPORTED, "the kernel needs " + std::to_string(bytes) +
                                               " bytes of parameters, and the device allows " +
                                               std::to_string(parameter_bytes));
}

}  // namespace locum::opencl
