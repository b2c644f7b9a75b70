// Linux's affinity, and quotas of processor time, read from copies of the kernel's files.
#include "platform/processor.hpp"

#include <sched.h>

#include <cmath>
#include <fstream>
#include <map>
#include <thread>

#include "support/harness.hpp"

namespace locum::test {
namespace {

std::optional<double> quota_with(const std::map<std::string, std::string>& files) {
  const auto root = scratch_folder("control groups");
  std::filesystem::remove_all(root);
  for (const auto& [name, text] : files) {
    const auto path = root / (name == "cgroup" ? "proc/self" : "sys/fs/cgroup") / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  return os::processor_quota(root);
}

TEST(UsableCores, AreThoseThatThisThreadMayUse) {
  std::thread([] {
    cpu_set_t cores;
    ASSERT_EQ(sched_getaffinity(0, sizeof cores, &cores), 0);
    const double quota = std::ceil(os::processor_quota().value_or(INFINITY));
    EXPECT_EQ(os::usable_cores(), std::min<double>(CPU_COUNT(&cores), quota));
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    ASSERT_EQ(sched_setaffinity(0, sizeof cores, &cores), 0);
    EXPECT_EQ(os::usable_cores(), 1);
  }).join();
}

TEST(ProcessorQuota, IsTheLeastOfTheGroupAndThoseAboveIt) {
  EXPECT_EQ(quota_with({{"cgroup", "0::/"}, {"cpu.max", "150000 100000"}}), 1.5);
  EXPECT_EQ(quota_with({{"cgroup", "0::/pod/app"},
                        {"pod/cpu.max", "200000 100000"},
                        {"pod/app/cpu.max", "400000 100000"},
                        {"other/cpu.max", "1000 100000"}}),
            2);
  EXPECT_EQ(quota_with({{"cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/unseen\n0::/"},
                        {"cpu/cpu.cfs_quota_us", "50000"},
                        {"cpu/cpu.cfs_period_us", "100000"}}),
            0.5);
}

TEST(ProcessorQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"cgroup", "0::/"}, {"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quota_with({{"cgroup", "0::/"}, {"cpu.max", "100 0"}}), std::nullopt);
  EXPECT_EQ(quota_with({{"cgroup", "4:cpu:/"}, {"cpu/cpu.cfs_quota_us", "-1"}}), std::nullopt);
}

}  // namespace
}  // namespace locum::test
