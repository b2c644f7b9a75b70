// What the tests of users' launches share.
#pragma once

#include <numeric>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "support/script.hpp"

namespace locum::test {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::Not;

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline constexpr const char* twice_source = R"(
  kernel void twice(global const int* x, global int* y, int offset) {
    const size_t i = get_global_id(0);
    y[i] += x[i] + x[i] + offset;
  })";

inline void twice_on_host(const Dims& global, std::span<const MutableView> all) {
  for (std::int64_t i = 0; i < global[0]; ++i) {
    all[1].data<int>()[i] += 2 * all[0].data<int>()[i] + *all[2].data<int>();
  }
}

/// PoCL under the fault layer, and then the CPU.
class UnderLayer : public testing::Test {
 protected:
  UnderLayer() { script.reset(); }

  static Runtime new_runtime(double timeout = 60) {
    return Runtime({.backend = "opencl:0,cpu",
                    .timeout = timeout,
                    .log_level = LogLevel::off,
                    .cache = false});
  }
  void inject(std::string_view point, Rule rule) {
    point.copy(rule.point, sizeof rule.point - 1);
    script.add(rule);
  }

  Script& script = Script::shared();

 private:
  ScopedVariable driver_{"OCL_ICD_VENDORS=pocl.icd"};
  ScopedVariable layer_{fault_layer};
};

}  // namespace locum::test
