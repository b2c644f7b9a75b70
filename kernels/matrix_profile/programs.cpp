// The matrix profile's programs, and the known answers that prove them.
#include "matrix_profile/programs.hpp"

#include <cmath>
#include <limits>

#include "locum/text.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/reference.hpp"
#include "matrix_profile/sweep_check.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::concat;

constexpr std::int64_t window = 11;

/// A random walk on an offset, with a spike, a gap and a flat stretch, so that every path is taken.
Array awkward_samples(DType type, std::int64_t windows) {
  const std::int64_t length = windows + window - 1;
  std::vector<double> walk(static_cast<std::size_t>(length));
  detail::Random random(static_cast<std::uint64_t>(windows));
  double level = 1000;
  for (double& value : walk) value = level += random.signed_unit();
  walk[length / 4] = 1e9;
  walk[length / 2] = std::numeric_limits<double>::quiet_NaN();
  std::fill_n(walk.begin() + length * 3 / 4, window + 2, level);
  Array samples(type, {length});
  if (type == DType::f32) std::ranges::copy(walk, samples.values<float>().begin());
  if (type == DType::f64) std::ranges::copy(walk, samples.values<double>().begin());
  return samples;
}

/// A series and its windows' shapes, by the reference.
struct Subject {
  Subject(DType type, std::int64_t windows)
      : samples(awkward_samples(type, windows)), series(samples, type, window), nearest(windows) {
    for (std::int64_t i = 0; i < windows; ++i)
      shapes.push_back(reference::shape(samples, i, window));
  }

  /// The moments without a device. These samples need no scaling.
  void prepare() {
    const std::int64_t count = series.windows();
    double* moments = series.moments().data<double>();
    for (std::int64_t i = 0; i < count; ++i) {
      double mean = 0;
      double squares = 0;
      for (std::int64_t k = 0; k < window; ++k) mean += (at(i + k) - at(i)) / window;
      for (std::int64_t k = 0; k < window; ++k) squares += std::pow(at(i + k) - at(i) - mean, 2);
      moments[LOCUM_MP_SCALE * count + i] = 1;
      moments[LOCUM_MP_CENTRE * count + i] = at(i);
      moments[LOCUM_MP_RESIDUAL * count + i] = mean;
      moments[LOCUM_MP_NORM * count + i] = std::sqrt(squares);
    }
    series.make_steps();
  }

  double at(std::int64_t i) const { return reference::sample(samples, i); }
  bool swept(std::int64_t i) const { return series.states()[i] != LOCUM_MP_ABSENT; }

  Array samples;
  Series series;
  Nearest nearest;
  std::vector<reference::Shape> shapes;
};

Fault check_nearest(const Subject& subject, const Subject& other, std::span<const double> best,
                    const char* side) {
  for (std::int64_t i = 0; i < std::ssize(best); ++i) {
    const std::int64_t index = subject.nearest.index[i];
    if (index < 0 && std::isinf(best[i])) continue;
    const double allowed = gap_tolerance(subject.series.type(), best[i]);
    if (index < 0 || std::isinf(best[i]) ||
        !(std::abs(reference::gap(subject.shapes[i], other.shapes[index]) - best[i]) <= allowed) ||
        !(std::abs(subject.nearest.gap[i] - best[i]) <= allowed)) {
      return concat(side, ' ', i, " has the wrong neighbour");
    }
  }
  return std::nullopt;
}

Fault check_by_brute_force(const Subject& rows, const Subject& columns, const Block& block,
                           bool with_columns) {
  std::vector<double> of_rows(rows.shapes.size(), std::numeric_limits<double>::infinity());
  std::vector<double> of_columns(columns.shapes.size(), of_rows.front());
  for (std::int64_t i = 0; i < block.row_span(); ++i) {
    const std::int64_t base = block.batch == 1 ? 0 : i - i % block.period;
    if (i - base >= block.rows || !rows.swept(i)) continue;
    for (std::int64_t j = std::max(base, i + block.min_diagonal); j < base + block.columns; ++j) {
      if (!columns.swept(j)) continue;
      const double gap = reference::gap(rows.shapes[i], columns.shapes[j]);
      of_rows[i] = std::min(of_rows[i], gap);
      of_columns[j] = std::min(of_columns[j], gap);
    }
  }
  const Fault fault = check_nearest(rows, columns, of_rows, "row");
  return fault || !with_columns ? fault : check_nearest(columns, rows, of_columns, "column");
}

Case sweep_case(const char* name, DType type, const Block& block, bool with_columns) {
  const auto rows = std::make_shared<Subject>(type, block.row_span());
  const auto columns = std::make_shared<Subject>(type, block.column_span() + 1);
  rows->prepare();
  columns->prepare();
  return {name,
          std::make_shared<SweepStage>(rows->series, columns->series, block, rows->nearest,
                                       with_columns ? &columns->nearest : nullptr),
          [=] { return check_by_brute_force(*rows, *columns, block, with_columns); }};
}

std::vector<Case> sweep_cases(DType type) {
  return {sweep_case("wide block", type, {0, 59, 0, 2603, -58}, true),
          sweep_case("triangle", type, {0, 331, 0, 331, 4}, true),
          sweep_case("batch of joins", type, {0, 37, 0, 45, -36, 3, 50}, false)};
}

std::vector<Case> prepare_cases(DType type) {
  const auto subject = std::make_shared<Subject>(type, 2603);
  const auto verify = [subject] {
    Fault fault;
    for (std::int64_t i = 0; i < subject->series.windows() && !fault; ++i) {
      fault = check_moments(subject->samples, subject->series.moments(), window, i);
    }
    return fault;
  };
  return {{"moments", std::make_shared<PrepareStage>(subject->series), verify}};
}

std::vector<Case> finish_cases(DType type) {
  constexpr std::int64_t count = 2603;
  const auto subject = std::make_shared<Subject>(type, count);
  const auto distance = std::make_shared<std::vector<double>>(count);
  subject->prepare();
  std::vector<std::int64_t>& neighbor = subject->nearest.index;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t other = (i + 1 + i % 5 * 433) % count;
    if (!subject->shapes[i].empty() && !subject->shapes[other].empty()) neighbor[i] = other;
  }
  const auto verify = [subject, distance] {
    Fault fault;
    for (std::int64_t i = 0; i < count && !fault; ++i) {
      fault = check_distance(subject->samples, subject->samples, window, i,
                             subject->nearest.index[i], (*distance)[i]);
    }
    return fault;
  };
  const Series& series = subject->series;
  return {
      {"distances", std::make_shared<FinishStage>(series, series, neighbor, *distance), verify}};
}

/// One stage's programs, for f32 and f64. They are registered, and never destroyed.
class Programs {
 public:
  Programs(const char* stage, std::vector<Case> (*cases)(DType), bool helper) {
    for (const DType type : {DType::f32, DType::f64}) {
      Program& program = programs_[type == DType::f64];
      program = {LOCUM_MP_KERNEL, concat(stage, '/', to_string(type)), [=] { return cases(type); },
                 helper};
      register_program(program);
    }
  }

  const Program& of(DType type) const { return programs_[type == DType::f64]; }

 private:
  std::array<Program, 2> programs_;
};

const Programs& prepare = *new Programs("prepare", prepare_cases, true);
const Programs& sweep = *new Programs("sweep", sweep_cases, false);
const Programs& finish = *new Programs("finish", finish_cases, true);

}  // namespace

const Program& prepare_program(DType type) { return prepare.of(type); }
const Program& sweep_program(DType type) { return sweep.of(type); }
const Program& finish_program(DType type) { return finish.of(type); }

}  // namespace locum::mp
