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

constexpr std::int64_t short_window = 11;
constexpr std::int64_t long_window = LOCUM_MP_LONG_WINDOW + 1;

/// A random walk on an offset, with a spike, a gap and a flat stretch, so that every path is taken.
/// They come early, which leaves a long run after them; but a gap must not hide the spike.
Array awkward_samples(DType type, std::int64_t windows, std::int64_t window) {
  const std::int64_t length = windows + window - 1;
  std::vector<double> walk(static_cast<std::size_t>(length));
  detail::Random random(static_cast<std::uint64_t>(windows));
  double level = 1000;
  for (double& value : walk) value = level += random.signed_unit();
  walk[16] = 1e9;
  if (windows >= 55) {
    walk[window == short_window ? 34 : length - 2] = std::numeric_limits<double>::quiet_NaN();
    std::fill_n(walk.begin() + 50, window + 2, level);
  }
  Array samples(type, {length});
  if (type == DType::f32) std::ranges::copy(walk, samples.values<float>().begin());
  if (type == DType::f64) std::ranges::copy(walk, samples.values<double>().begin());
  return samples;
}

/// A series and its windows' shapes, by the reference.
struct Subject {
  Subject(const Metric& metric, std::int64_t windows, std::int64_t window = short_window)
      : samples(awkward_samples(metric.type, windows, window)),
        series(samples, {metric}, window, alone),
        nearest(windows, metric) {
    for (std::int64_t i = 0; i < windows; ++i) {
      shapes.push_back(metric.shape(samples, i, window));
    }
  }

  /// The moments without a device. These samples need no scaling.
  void prepare() {
    const std::int64_t count = series.windows();
    const std::int64_t window = series.window();
    const auto length = static_cast<double>(window);
    double* moments = series.moments().data<double>();
    for (std::int64_t i = 0; i < count; ++i) {
      double mean = 0;
      double squares = 0;
      for (std::int64_t k = 0; k < window; ++k) mean += (at(i + k) - at(i)) / length;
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

  detail::ThreadTeam alone{1};
  Array samples;
  Series series;
  Nearest nearest;
  std::vector<reference::Shape> shapes;
};

Fault check_nearest(const Subject& subject, const Subject& other, std::span<const double> best,
                    const char* side) {
  const Metric& metric = subject.series.metric();
  for (std::int64_t i = 0; i < std::ssize(best); ++i) {
    const std::int64_t index = subject.nearest.index[i];
    if (index < 0 && std::isinf(best[i])) continue;
    const double allowed = metric.tolerance(subject.shapes[i], best[i]);
    if (index < 0 || std::isinf(best[i]) ||
        !(std::abs(metric.gap(subject.shapes[i], other.shapes[index]) - best[i]) <= allowed) ||
        !(std::abs(metric.decode(subject.nearest.gap[i]) - best[i]) <= allowed)) {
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
      const double gap = rows.series.metric().gap(rows.shapes[i], columns.shapes[j]);
      of_rows[i] = std::min(of_rows[i], gap);
      of_columns[j] = std::min(of_columns[j], gap);
    }
  }
  const Fault fault = check_nearest(rows, columns, of_rows, "row");
  return fault || !with_columns ? fault : check_nearest(columns, rows, of_columns, "column");
}

Case sweep_case(const char* name, const Metric& metric, const Block& block, bool with_columns,
                std::int64_t window = short_window) {
  const auto rows = std::make_shared<Subject>(metric, block.row_span(), window);
  const auto columns = std::make_shared<Subject>(metric, block.column_span() + 1, window);
  rows->prepare();
  columns->prepare();
  return {name,
          std::make_shared<SweepStage>(rows->series, columns->series, std::vector{block},
                                       rows->nearest, with_columns ? &columns->nearest : nullptr),
          [=] { return check_by_brute_force(*rows, *columns, block, with_columns); }};
}

template <bool Raw>
std::vector<Case> sweep_cases(DType type) {
  const Metric metric{type, Raw, !Raw ? 1 : type == DType::f32 ? 0x1p20 : 0x1p460};
  // Each is long in one direction only, so that a simulator can afford them.
  std::vector cases{sweep_case("wide block", metric, {0, 9, 0, 1901, -8}, true),
                    sweep_case("tall block", metric, {0, 341, 0, 23, -340}, true),
                    sweep_case("triangle", metric, {0, 97, 0, 97, 4}, true),
                    sweep_case("batch of joins", metric, {0, 37, 0, 45, -36, 3, 50}, false)};
  if (Raw) return cases;
  cases.push_back(
      sweep_case("wide block of long windows", metric, {0, 3, 0, 541, -2}, true, long_window));
  cases.push_back(
      sweep_case("triangle of long windows", metric, {0, 67, 0, 67, 4}, true, long_window));
  cases.push_back(sweep_case("batch of joins of long windows", metric, {0, 5, 0, 37, -4, 2, 40},
                             false, long_window));
  return cases;
}

std::vector<Case> prepare_cases(DType type) {
  const auto subject = std::make_shared<Subject>(Metric{type}, 2603);
  const auto verify = [subject] {
    Fault fault;
    for (std::int64_t i = 0; i < subject->series.windows() && !fault; ++i) {
      fault = check_moments(subject->samples, subject->series.moments(), short_window, i);
    }
    return fault;
  };
  return {{"moments", std::make_shared<PrepareStage>(subject->series), verify}};
}

Case finish_case(const Metric& metric) {
  constexpr std::int64_t count = 2603;
  const auto subject = std::make_shared<Subject>(metric, count);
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
      fault = check_distance(subject->series, subject->samples, subject->samples, i,
                             subject->nearest.index[i], (*distance)[i]);
    }
    return fault;
  };
  const Series& series = subject->series;
  return {metric.raw ? "raw distances" : "distances",
          std::make_shared<FinishStage>(series, series, neighbor, *distance), verify};
}

std::vector<Case> finish_cases(DType type) {
  return {finish_case({type, true}), finish_case({type})};
}

Case search_case(DType type, std::int64_t length, bool raw) {
  const auto samples = std::make_shared<Array>(awkward_samples(type, 307, short_window));
  const auto distance = std::make_shared<std::vector<double>>(samples->size() - length + 1);
  const auto stage =
      std::make_shared<SearchStage>(*samples, samples->view().slice(0, 70, length), raw, *distance);
  const auto verify = [=] {
    Fault fault;
    for (std::int64_t i = 0; i < std::ssize(*distance) && !fault; ++i) {
      fault = stage->check(*samples, i, (*distance)[i]);
    }
    return fault;
  };
  return {concat(raw ? "raw query of " : "query of ", length), stage, verify};
}

std::vector<Case> search_cases(DType type) {
  return {search_case(type, 43, false), search_case(type, short_window, true),
          search_case(type, short_window, false)};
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

// In the order of `Step`.
const auto& programs = *new std::array<Programs, 5>{{{"prepare", prepare_cases, true},
                                                     {"sweep", sweep_cases<false>, false},
                                                     {"raw_sweep", sweep_cases<true>, false},
                                                     {"finish", finish_cases, true},
                                                     {"search", search_cases, false}}};

}  // namespace

const Program& program_for(Step step, DType type) {
  return programs[static_cast<std::size_t>(step)].of(type);
}

}  // namespace locum::mp
