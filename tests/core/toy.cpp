#include "core/toy.hpp"

#include <map>
#include <numeric>

namespace locum::test {
namespace {

constexpr double guard = -7;

MutableView odd_elements(std::vector<double>& y) {
  return {y.data() + 1, {std::ssize(y) / 2}, {2}};
}

Program make_program(const std::string& key) {
  const auto cases = [key] {
    const auto toy = std::make_shared<Toy>(7);
    const auto stage =
        std::make_shared<ToyStage>(toy_program(key), toy->x, odd_elements(toy->y), 1);
    return std::vector<Case>{{"seven", stage, [toy] { return toy->right() ? Fault() : "wrong"; }}};
  };
  return {"toy", key, cases, key == "helper"};
}

}  // namespace

const Program& toy_program(const std::string& key) {
  static const auto programs = [] {
    std::map<std::string, Program> all;
    for (const char* name :
         {"f64", "other", "helper", "not at home", "unknown speed", "said to be slow", "passed on"})
      all[name] = make_program(name);
    register_program(all["f64"]);
    return all;
  }();
  return programs.at(key);
}

Fault ToyStage::check_task(const Task& task, const Sample& sample) const {
  if (sample.results[1].size() == 0) return std::nullopt;
  const double expected = (access_ == Access::write ? 0 : *task.operands[1].view.data<double>()) +
                          2 * *sample.results[0].data<double>();
  return *sample.results[1].data<double>() == expected ? Fault() : "the first element is wrong";
}

Toy::Toy(std::int64_t count, double operations)
    : operations_each(operations), x(count), y(2 * count + 1, guard) {
  std::iota(x.begin(), x.end(), 1);
  for (std::int64_t i = 0; i < count; ++i) y[2 * i + 1] = 10;
}

Report Toy::run(Runtime& runtime, const Control& control, const Program& program) {
  Job job(runtime, control, "toy", DType::f64, {{std::ssize(x)}});
  ToyStage stage(program, x, odd_elements(y), operations_each);
  job.run(stage, {.writes_callers_memory = true});
  return job.finish();
}

std::int64_t Toy::finished() const {
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < std::ssize(x); ++i) {
    if (count == i && y[2 * i + 1] == 10 + 2 * x[i]) ++count;
    if (y[2 * i] != guard || (count <= i && y[2 * i + 1] != 10)) return -1;
  }
  return y.back() == guard ? count : -1;
}

std::vector<double> ramp(std::int64_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

Resident doubled(Runtime& runtime, const Input& x, double operations, int times,
                 const std::string& key) {
  const Control control;
  Job job(runtime, control, "toy", DType::f64, {x.shape()});
  const auto recipe = [=](Job& in, std::span<const ArrayView> inputs, const MutableView& output) {
    for (int time = 0; time < times; ++time) {
      ToyStage stage(toy_program(key), inputs[0], output, operations,
                     time == 0 ? Access::write : Access::update);
      in.run(stage);
    }
  };
  return job.produce({&x, 1}, DType::f64, x.shape(), recipe);
}

void expect_multiple(const Resident& array, double factor) {
  std::vector<double> expected = ramp(array.size());
  for (double& value : expected) value *= factor;
  EXPECT_TRUE(std::ranges::equal(array.values<double>(), expected));
}

Scripted::Scripted() {
  script.reset();
  script.live_buffers = 0;
  toy_program();
}

RuntimeOptions Scripted::options(const std::string& backend) {
  return {.backend = backend,
          .plugin_path = {{LOCUM_TEST_PLUGINS}},
          .log_level = LogLevel::debug,
          .cache = false,
          .worker_path = LOCUM_TEST_WORKER,
          .log_sink = log.sink(),
          .rest = 1000};
}

Report Scripted::run(Runtime& runtime, Toy toy) {
  Report report = toy.run(runtime);
  EXPECT_EQ(toy.finished(), std::ssize(toy.x));
  return report;
}

Rule Scripted::failing(const char* point, locum_outcome outcome, const char* variant) {
  Rule rule{.action = Action::fail, .code = -42, .outcome = outcome};
  std::string_view(point).copy(rule.point, sizeof rule.point - 1);
  std::string_view(variant).copy(rule.variant, sizeof rule.variant - 1);
  return rule;
}

RuntimeOptions Paced::strict(const std::string& backend) {
  RuntimeOptions settings = options(backend);
  settings.strict = true;
  settings.plugin_path->push_back(paced_folder / "near");
  settings.plugin_path->push_back(paced_folder / "far");
  return settings;
}

}  // namespace locum::test
