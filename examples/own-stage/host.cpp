// The kernel "polynomial": what it means, how it is cut into tasks, and how it is checked. The
// runtime adds isolation, proofs, fallback and the report.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <locum/kernel.hpp>
#include <locum/locum.hpp>

#ifndef PLUGINS
#define PLUGINS "plugins"
#endif

namespace {

using Numbers = std::vector<double>;

const locum::Program& polynomial_program();

class Polynomial final : public locum::Stage {
 public:
  Polynomial(Numbers coefficients, Numbers x)
      : coefficients_(std::move(coefficients)), x_(std::move(x)), y_(x_.size()) {}

  const Numbers& y() const { return y_; }

  const locum::Program& program() const override { return polynomial_program(); }
  bool done() const override { return first_ == std::ssize(x_); }
  locum::Work remaining() const override { return work_of(std::ssize(x_) - first_); }
  void advance() override { first_ += count_; }

  void cut(const locum::Work& limit, locum::Task& task) override {
    count_ = std::ssize(x_) - first_;
    while (count_ > 1 &&
           (work_of(count_).operations > limit.operations || work_of(count_).bytes > limit.bytes))
      count_ /= 2;
    task.operations = work_of(count_).operations;
    task.operands = {locum::Operand::read(coefficients_),
                     locum::Operand::read(locum::ArrayView(x_).slice(0, first_, count_)),
                     locum::Operand::write(locum::MutableView(y_).slice(0, first_, count_))};
  }

  locum::Fault spot_check(const locum::Task&, const locum::Sample& sample) const override {
    const auto i = static_cast<std::int64_t>(sample.seed % static_cast<std::uint64_t>(count_));
    double expected = 0;
    double magnitude = 0;
    for (const double coefficient : coefficients_) {
      expected = expected * x_[first_ + i] + coefficient;
      magnitude = magnitude * std::abs(x_[first_ + i]) + std::abs(coefficient);
    }
    // Rounding and overflow must never raise an alarm.
    const double allowed = 1e-15 * static_cast<double>(coefficients_.size()) * magnitude + 1e-300;
    const double error = std::abs(sample.results[2].data<double>()[i] - expected);
    return !std::isfinite(magnitude) || error <= allowed ? locum::Fault() : "a value is wrong";
  }

 private:
  locum::Work work_of(std::int64_t points) const {
    const auto count = static_cast<double>(points);
    return {2 * static_cast<double>(coefficients_.size()) * count, 16 * count};
  }

  Numbers coefficients_;
  Numbers x_;
  Numbers y_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
};

std::vector<locum::Case> known_answers() {
  const auto stage = std::make_shared<Polynomial>(Numbers{1, 0, -4}, Numbers{-2, 1, 3});
  const auto verify = [stage] {
    return stage->y() == Numbers{0, -3, 5} ? locum::Fault() : "not 0, -3 and 5";
  };
  return {{"x^2 - 4", stage, verify}};
}

const locum::Program& polynomial_program() {
  static const locum::Program program{"polynomial", "f64", known_answers};
  return program;
}

}  // namespace

int main() try {
  locum::register_program(polynomial_program());  // So that locum::doctor examines it too.
  locum::Runtime runtime({.backend = "horner", .plugin_path = {{PLUGINS}}});

  Polynomial stage({2, 0, 1}, {1, 2, 3});
  const locum::Control control;
  locum::Job job(runtime, control, "polynomial", locum::DType::f64, {{3}});
  job.run(stage);

  for (const locum::Attempt& attempt : job.finish().attempts) {
    std::printf("%s %s\n", attempt.device.c_str(), std::string(to_string(attempt.outcome)).c_str());
  }
  for (const double y : stage.y()) std::printf("%g\n", y);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
