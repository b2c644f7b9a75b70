// A kernel of the tests' own, y += 2x, and a fixture that runs it on the scripted plugins.
#pragma once

#include "locum/plugin.h"
#include "range_stage.hpp"
#include "support/harness.hpp"
#include "support/script.hpp"

namespace locum::test {

const Program& toy_program(const std::string& key = "f64");

class ToyStage final : public detail::RangeStage {
 public:
  /// `operations` is the claimed work of one element, so it decides how the job is cut.
  ToyStage(const Program& program, const ArrayView& x, const MutableView& y, double operations,
           Access access = Access::update)
      : RangeStage(program, y.size(), {operations, 16}), x_(x), y_(y), access_(access) {}

 private:
  std::int64_t describe(const detail::Run& run, Task& task) override {
    task.operands = {Operand::read(x_.view().slice(0, run.first, run.count), &x_),
                     {y_.slice(0, run.first, run.count), access_, nullptr}};
    return run.count;
  }
  Fault check_task(const Task& task, const Sample& sample) const override;

  Buffer x_;
  MutableView y_;
  Access access_;  ///< With `write`, y = 2x.
};

/// One call's data. y is strided, so the elements between its own are guards.
struct Toy {
  explicit Toy(std::int64_t count = 100, double operations = 1);

  Report run(Runtime& runtime, const Control& control = {}, const Program& program = toy_program());
  /// How many leading elements have their answer; -1 if anything else has changed.
  std::int64_t finished() const;
  bool right() const { return finished() == std::ssize(x); }

  double operations_each;
  std::vector<double> x;
  std::vector<double> y;
};

/// Has about a hundred elements in its first task, and more tasks after it.
inline Toy long_toy() { return Toy(4000, 4e5); }

/// 1, 2, 3 and so on.
std::vector<double> ramp(std::int64_t count);
/// 2x or, if `times` is more, that added up so many times in place.
Resident doubled(Runtime& runtime, const Input& x, double operations = 1, int times = 1,
                 const std::string& key = "f64");
/// Expects that multiple of a ramp.
void expect_multiple(const Resident& array, double factor);

#ifdef __SANITIZE_THREAD__
#define SKIP_IF_FORK_IS_UNSAFE() GTEST_SKIP() << "ThreadSanitizer cannot follow a fork"
#elif defined(_WIN32)
#define SKIP_IF_FORK_IS_UNSAFE() GTEST_SKIP() << "Windows has no fork"
#else
#define SKIP_IF_FORK_IS_UNSAFE() (void)0
#endif

class Scripted : public testing::Test {
 protected:
  Scripted();

  RuntimeOptions options(const std::string& backend);
  /// Runs a toy, expects the right answer, and returns the report.
  static Report run(Runtime& runtime, Toy toy = Toy());
  static Rule failing(const char* point, locum_outcome outcome, const char* variant = "");

  Script& script = Script::shared();
  LogBook log;
};

/// Adds the backends of paced_plugin.cpp.
class Paced : public Scripted {
 protected:
  RuntimeOptions strict(const std::string& backend);

  const std::filesystem::path paced_folder = std::filesystem::path(LOCUM_TEST_PLUGINS) / "paced";
};

}  // namespace locum::test
