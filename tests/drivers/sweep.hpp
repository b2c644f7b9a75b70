// What the fault sweeps share.
#pragma once

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "support/harness.hpp"
#include "support/script.hpp"

namespace locum::test {

inline const bool full = std::getenv("LOCUM_TEST_FULL_SWEEP") != nullptr;

inline std::string setting_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

/// Deals a test's pieces of work out to the processes that share it.
class Shard {
 public:
  Shard() {
    const std::string setting = setting_or("LOCUM_TEST_SHARD", "0/1");
    index_ = std::stoi(setting);
    count_ = std::stoi(setting.substr(setting.find('/') + 1));
    if (index_ < 0 || index_ >= count_) throw std::invalid_argument("LOCUM_TEST_SHARD=" + setting);
  }

  bool takes_next() { return pieces_++ % count_ == index_; }

 private:
  int index_ = 0;
  int count_ = 1;
  int pieces_ = 0;
};

inline Rule rule_at(std::string_view point, Action action, int code = 0, std::int64_t skip = 0) {
  Rule rule{.action = action, .code = code, .skip = skip, .times = 1};
  point.copy(rule.point, sizeof rule.point - 1);
  return rule;
}

inline std::vector<Rule> loud_faults() {
  std::vector<Rule> faults;
  for (const int code : {-4, -5, -11, -36, -54, -61, -9999})
    faults.push_back(rule_at("", Action::fail, code));
  for (const Action action : {Action::segfault, Action::abort, Action::hang})
    faults.push_back(rule_at("", action));
  return faults;
}

/// PoCL under the fault layer, with workers that start quickly.
class SweepBase : public testing::Test {
 protected:
  ~SweepBase() override { std::printf("%d injections\n", injected); }

  Script& script = Script::shared();
  Shard shard;
  int injected = 0;

 private:
  ScopedVariable driver_{"OCL_ICD_VENDORS=pocl.icd"};
  ScopedVariable layer_{fault_layer};
  ScopedVariable threads_{"POCL_MAX_PTHREAD_COUNT=2"};  // Many would only be slow to start.
  ScopedVariable builds_{"LOCUM_TEST_BUILDS",
                         setting_or("LOCUM_TEST_BUILDS", scratch_folder("builds"))};
  ForkServer workers_;
};

}  // namespace locum::test
