// The processor as Windows shows it: affinity, the job's limit and the registry.
#include "platform/processor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

int all_cores() { return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

int cores_by_affinity() {
  DWORD_PTR ours = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
  // A mask covers one group of 64 cores. It is empty in a process that spans several.
  return ours == 0 ? all_cores() : std::popcount(ours);
}

}  // namespace

int usable_cores() {
  const int cores = cores_by_affinity();
  return std::max(1,
                  std::min(cores, static_cast<int>(std::ceil(processor_quota().value_or(cores)))));
}

// A container's limit is its job's, in ten-thousandths of the whole machine.
std::optional<double> processor_quota(const std::filesystem::path&) {
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION limit{};
  constexpr DWORD capped =
      JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  if (!QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &limit, sizeof limit,
                                 nullptr) ||
      (limit.ControlFlags & capped) != capped) {
    return std::nullopt;
  }
  return limit.CpuRate / 1e4 * all_cores();
}

std::string processor_name() {
  std::array<wchar_t, 256> text{};
  DWORD bytes = sizeof text;
  RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
               L"ProcessorNameString", RRF_RT_REG_SZ | RRF_ZEROONFAILURE, nullptr, text.data(),
               &bytes);
  std::string name = narrow(text.data());
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "CPU" : name;
}

std::size_t level2_cache_bytes() {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(
      bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (!GetLogicalProcessorInformation(parts.data(), &bytes)) return 0;
  for (const auto& part : parts) {
    if (part.Relationship == RelationCache && part.Cache.Level == 2) return part.Cache.Size;
  }
  return 0;
}

int sve_vector_bytes() { return 0; }

}  // namespace locum::os
