// The processor as Linux shows it: affinity, control groups and /proc.
#include "platform/processor.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstdint>
#include <sstream>

#include "platform/descriptor.hpp"

namespace locum::os {
namespace {

/// The start of one of the kernel's files, which give no size; empty if it cannot be read.
std::string kernel_file(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, read(file.get(), text.data(), text.size())));
  return text;
}

/// 0 for text that is no number, such as "max".
std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// One control group's own quota in cores, or infinity.
double quota_of_group(const std::filesystem::path& group, bool version_2) {
  const std::string time = kernel_file(group / (version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
  const std::int64_t allowed = leading_number(time);
  if (allowed <= 0) return INFINITY;
  const std::int64_t period = leading_number(version_2 ? time.substr(time.find(' ') + 1)
                                                       : kernel_file(group / "cpu.cfs_period_us"));
  return period > 0 ? static_cast<double>(allowed) / static_cast<double>(period) : INFINITY;
}

int cores_by_quota() {
  // An atomic and no lock, which a fork could leave held.
  static std::atomic<int> cores = 0;
  if (cores == 0) {
    cores =
        static_cast<int>(std::min<double>(std::ceil(processor_quota().value_or(INT_MAX)), INT_MAX));
  }
  return cores;
}

int cores_by_affinity() {
  std::array<cpu_set_t, 8> sets{};  // One has room for only 1024.
  sched_getaffinity(0, sizeof sets, sets.data());
  return CPU_COUNT_S(sizeof sets, sets.data());
}

// Threads get a quarter of the address space that is left, so that the work itself still fits.
int cores_by_address_space() {
  constexpr std::uint64_t stack_and_heap = std::uint64_t{72}
                                           << 20;  // What glibc reserves for each.
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INT_MAX;
  const std::uint64_t used =
      leading_number(kernel_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
  const std::uint64_t left = limit.rlim_cur - std::min<std::uint64_t>(used, limit.rlim_cur);
  return static_cast<int>(std::min<std::uint64_t>(1 + left / 4 / stack_and_heap, INT_MAX));
}

}  // namespace

int usable_cores() {
  return std::max(1, std::min({cores_by_affinity(), cores_by_quota(), cores_by_address_space()}));
}

// A group is bound by every group above it. Walking up to the mount's root also finds the quota of
// a container, which sees its own group there under whatever path.
std::optional<double> processor_quota(const std::filesystem::path& root) {
  double quota = INFINITY;
  std::istringstream lines(kernel_file(root / "proc/self/cgroup"));
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / (version_2 ? "" : "cpu");
    quota = std::min(quota, quota_of_group(group, version_2));
    for (const auto& name : std::filesystem::path(path).relative_path()) {
      quota = std::min(quota, quota_of_group(group /= name, version_2));
    }
  }
  return std::isinf(quota) ? std::nullopt : std::optional(quota);
}

std::string processor_name() {
  std::istringstream lines(kernel_file("/proc/cpuinfo"));
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

// On ARM, only the kernel knows.
std::size_t level2_cache_bytes() {
  const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (bytes > 0) return bytes;
  return 1024 * leading_number(kernel_file("/sys/devices/system/cpu/cpu0/cache/index2/size"));
}

int sve_vector_bytes() {
#ifdef __aarch64__
  const int setting = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
  if (setting >= 0) return setting & PR_SVE_VL_LEN_MASK;
#endif
  return 0;
}

}  // namespace locum::os
