// The fixture of the one suite that runs against every device, strict, once for each variant.
//
//   LOCUM_BACKEND        the device, as an id such as opencl:0
//   LOCUM_TEST_NAME      part of its name, so that a missing driver fails and is not replaced
//   LOCUM_TEST_VARIANTS  those that it must offer; by default, the vector targets of this processor
//   LOCUM_TEST_SIZE      full, small (a slow device or build) or tiny (a simulator)
//   LOCUM_TEST_F64       0 if it must lack f64
#pragma once

#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace locum::test {

Strings variants_under_test();

/// A file of public data with published answers. Tests skip if it is absent.
std::filesystem::path published(const std::string& name);

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  ~OnDevice() override;

  static Runtime& runtime();
  static bool has_f64();
  static bool on_cpu_plugin();
  /// One of three sizes, as suits the device. Variants after the best get a smaller one.
  template <class T>
  static T sized(T tiny, T small, T full) {
    return std::array{tiny, small, full}.at(size_class());
  }

  /// Expects that this device and variant did all of the call, at the first try.
  static void expect_ran(const Report& report, const std::string& variant = GetParam());

 private:
  static int size_class();
};

#define LOCUM_FOR_EACH_VARIANT(Suite)                                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(variants_under_test()), \
                           [](const auto& test) { return test.param; })

#define LOCUM_NEEDS(condition) \
  if (!(condition)) GTEST_SKIP() << "needs " #condition

}  // namespace locum::test
