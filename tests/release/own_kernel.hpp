// The part of the C++ host that has a kernel of its own, which plugin.cpp runs.
#pragma once

#include <locum/kernel.hpp>
#include <locum/locum.hpp>

#include "check.h"

namespace own_kernel {

using Numbers = std::vector<double>;

inline const locum::Program& scale_program();

/// y = factor x, three elements at a time.
class Scale final : public locum::Stage {
 public:
  Scale(double factor, const locum::ArrayView& x, const locum::MutableView& y,
        const locum::Buffer* buffer = nullptr)
      : factor_(factor), x_(x), y_(y), buffer_(buffer) {}

  const locum::Program& program() const override { return scale_program(); }
  bool done() const override { return first_ == x_.size(); }
  locum::Work remaining() const override {
    const auto count = static_cast<double>(x_.size() - first_);
    return {count, 16 * count};
  }

  void cut(const locum::Work& limit, locum::Task& task) override {
    count_ = std::min<std::int64_t>(x_.size() - first_, limit.bytes < 48 ? 1 : 3);
    task.set_params(factor_);
    task.operands = {locum::Operand::read(x_.slice(0, first_, count_), buffer_),
                     locum::Operand::write(y_.slice(0, first_, count_))};
    task.operations = static_cast<double>(count_);
  }

  locum::Fault spot_check(const locum::Task&, const locum::Sample& sample) const override {
    const double expected = factor_ * *sample.results[0].data<double>();
    return *sample.results[1].data<double>() == expected ? locum::Fault() : "a product is wrong";
  }

  void advance() override { first_ += count_; }

 private:
  double factor_;
  locum::ArrayView x_;
  locum::MutableView y_;
  const locum::Buffer* buffer_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
};

inline std::vector<locum::Case> known_answers() {
  static const Numbers x{1, 2, 3, 4};
  const auto y = std::make_shared<Numbers>(4);
  const auto verify = [y] { return *y == Numbers{2, 4, 6, 8} ? locum::Fault() : "not doubled"; };
  return {{"doubling", std::make_shared<Scale>(2, x, *y), verify}};
}

inline const locum::Program& scale_program() {
  static const locum::Program program{"scale", "f64", known_answers};
  return program;
}

inline void check_a_stage(locum::Runtime& runtime) {
  const Numbers x{1, 2, 3, 4, 5};
  Numbers y(5);
  const locum::Buffer buffer(x);
  Scale stage(3, buffer.view(), y, &buffer);
  const locum::Control control;
  locum::Job job(runtime, control, "scale", locum::DType::f64, {{5}});
  job.run(stage, {"scaling", true});
  const locum::Report report = job.finish();
  CHECK(y == Numbers{3, 6, 9, 12, 15});
  CHECK(report.device == "scaler:0" && report.variant == "right" && report.attempts.size() == 3);
  CHECK(report.attempts.at(0).outcome == locum::Outcome::launch_refused);
  CHECK(report.attempts.at(0).code == -54 && report.attempts.at(0).variant == "refused");
  CHECK(report.attempts.at(1).outcome == locum::Outcome::wrong_result);
  CHECK(report.stages.at(0).name == "scaling" && report.devices.at(0).driver == "scaler 1");
}

inline locum::Resident scaled(locum::Runtime& runtime, double factor, const locum::Input& x) {
  const locum::Control control;
  locum::Job job(runtime, control, "scale", x.dtype(), {x.shape()});
  return job.produce({&x, 1}, x.dtype(), x.shape(),
                     [factor](locum::Job& inner, std::span<const locum::ArrayView> inputs,
                              const locum::MutableView& output) {
                       Scale stage(factor, inputs[0], output);
                       inner.run(stage);
                     });
}

inline void check_resident_results(locum::Runtime& runtime) {
  const Numbers x{1, 2, 3, 4, 5};
  const locum::Resident y = scaled(runtime, 5, scaled(runtime, 2, runtime.upload(x)));
  CHECK(y.device() == "scaler:0" && y.report().variant == "right");

  const locum::Control control;
  locum::Job job(runtime, control, "scale", y.dtype(), {y.shape()});
  const locum::ArrayView view = job.use(y);
  job.to_host(view);
  CHECK(view.data<double>()[4] == 50 && y.values<double>()[0] == 10);
  std::string message;
  try {
    job.reject("a bad factor");
  } catch (const locum::Error& error) {
    message = error.report().kernel + ": " + error.what();
  }
  CHECK(message.starts_with("scale: ") && message.ends_with("a bad factor"));
}

/// Plugins are found through LOCUM_PLUGIN_PATH.
inline void check() {
  const std::size_t built_in = locum::registered_programs().size();
  locum::register_program(scale_program());
  CHECK(locum::registered_programs().size() == built_in + 1);

  std::string log;
  const auto sink = [&](locum::LogLevel, std::string_view line) { log += line; };
  {
    locum::Runtime runtime({.backend = "scaler", .strict = true, .threads = 1, .log_sink = sink});
    check_a_stage(runtime);
    check_resident_results(runtime);

    const locum::Diagnosis diagnosis = locum::doctor(runtime);
    const auto ours =
        std::ranges::find(diagnosis.programs, "scale", &locum::Diagnosis::Program::kernel);
    CHECK(!diagnosis.healthy && ours != diagnosis.programs.end() && ours->variant == "right");
    CHECK(to_json(diagnosis).find("\"healthy\": false") != std::string::npos);
  }
  CHECK(log.find("the scaler has 1 thread") != std::string::npos);
}

}  // namespace own_kernel
