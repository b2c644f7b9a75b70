// For fault_layer.cpp: makes a driver look like that of an Apple M1, if LOCUM_TEST_IMITATE=apple.
// With no_f64, it only loses its doubles.
#pragma once

#include <CL/cl.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace locum::test::apple_gpu {

inline bool is_wanted(const std::string& model = "apple") {
  const char* name = std::getenv("LOCUM_TEST_IMITATE");
  return name != nullptr && name == model;
}

/// Goes before each source, so that one which uses doubles or 64-bit atomics fails to build.
inline std::string source_prefix() {
  std::string text = "#undef cl_khr_fp64\n#undef cl_khr_int64_base_atomics\n";
  for (const char* word : {"double", "double2", "double4", "double8", "double16", "atom_add",
                           "atom_inc", "atom_xchg", "atom_cmpxchg", "atom_min", "atom_max"}) {
    text += std::string("#undef ") + word + "\n#define " + word + " @\n";
  }
  return text;
}

/// The bytes of the answer to a query of clGetDeviceInfo, where it differs.
inline std::optional<std::string> answer(cl_device_info what) {
  const auto text = [](const char* words) { return std::string(words) + '\0'; };
  const auto number = [](auto value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  // clang-format off
  switch (what) {
    case CL_DEVICE_NAME: return text("Apple M1");
    case CL_DEVICE_VERSION: return text("OpenCL 1.2 ");
    case CL_DRIVER_VERSION: return text("1.2 1.0");
    case CL_DEVICE_OPENCL_C_VERSION: return text("OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS:
      return text("cl_APPLE_gl_sharing cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
                  "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
                  "cl_khr_local_int32_extended_atomics");
    case CL_DEVICE_TYPE: return number(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_DOUBLE_FP_CONFIG: return number(cl_device_fp_config{0});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return number(cl_bool{CL_TRUE});
    case CL_DEVICE_LOCAL_MEM_SIZE: return number(cl_ulong{32768});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return number(std::size_t{256});
    case CL_DEVICE_MAX_COMPUTE_UNITS: return number(cl_uint{8});
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return number(cl_uint{1000});
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace locum::test::apple_gpu
