// The tasks and spot checks of the prepare, finish and search stages.
#include "matrix_profile/direct_stages.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "matrix_profile/programs.hpp"
#include "matrix_profile/reference.hpp"
#include "random.hpp"

namespace locum::mp {
namespace {

using detail::concat;

locum_mp_params params_for(std::int64_t window, bool raw) {
  return {window, raw ? 1 : 0, 0, 0, 0, 0, 0};
}

Work per_window(const Series& series) { return {16 * static_cast<double>(series.window()), 64}; }

/// Checks the last of `count` windows, and as many at random as the effort allows.
template <class Check>
Fault sample_windows(const Sample& sample, std::int64_t count, std::int64_t window,
                     const Check& check) {
  detail::Random random(sample.seed);
  const double tries = 2 + std::min(sample.effort / (20 * static_cast<double>(window)), 64.0);
  Fault fault = check(count - 1);
  for (int done = 0; done < tries && !fault; ++done) fault = check(random.below(count));
  return fault;
}

constexpr double f64_tolerance = 1e-8;
constexpr double f32_tolerance = 1e-4;

bool is_within(double distance, double expected, std::int64_t window, bool raw, double tolerance) {
  // Some devices flush subnormal differences.
  const double floor = tolerance == f64_tolerance ? std::numeric_limits<double>::min()
                                                  : double{std::numeric_limits<float>::min()};
  const double root = std::sqrt(static_cast<double>(window));
  const double allowed =
      raw ? tolerance * std::min(expected, distance) + 2 * floor * root : tolerance * root;
  return distance == expected || std::abs(distance - expected) <= allowed;
}

Fault compare_distance(std::int64_t index, double distance, double expected, std::int64_t window,
                       bool raw, double tolerance) {
  if (is_within(distance, expected, window, raw, tolerance)) return std::nullopt;
  return concat("the distance of window ", index, " is ", distance, ", not ", expected);
}

double distance_to(std::int64_t neighbor, const Series& like, const ArrayView& rows,
                   const ArrayView& columns, std::int64_t index) {
  if (neighbor < 0) return std::numeric_limits<double>::infinity();
  return reference::distance(rows.slice(0, index, like.window()),
                             columns.slice(0, neighbor, like.window()), like.metric().raw);
}

/// As locum/tasks/matrix_profile.h defines them.
std::array<double, LOCUM_MP_MOMENTS> moments_of(std::vector<double> x) {
  const auto mean_about = [&](double centre) {
    double sum = 0;
    for (const double value : x) sum += value - centre;
    return sum / static_cast<double>(x.size());
  };
  double largest = 0x1p-1022;
  for (const double value : x) largest = std::max(largest, std::abs(value));
  const double scale = std::ldexp(1.0, -std::ilogb(std::min(largest, 0x1p1022)));
  for (double& value : x) value *= scale;
  const double centre = x.front() + mean_about(x.front());
  const double residual = mean_about(centre);
  double squares = 0;
  for (const double value : x) squares += std::pow(value - centre - residual, 2);
  return {scale, centre, residual, std::sqrt(squares)};
}

bool is_plain(const ArrayView& query, const Metric& metric) {
  const auto finite = [](double value) { return std::isfinite(value); };
  return metric.p == 2 && std::ranges::all_of(reference::values(query), finite);
}

/// The window's samples where the query has no gap.
std::vector<double> where_present(const ArrayView& window, const ArrayView& query) {
  std::vector<double> kept;
  for (std::int64_t k = 0; k < query.size(); ++k) {
    if (std::isfinite(reference::sample(query, k))) kept.push_back(reference::sample(window, k));
  }
  return kept;
}

/// The query as a task gets it.
std::vector<double> pattern_of(const ArrayView& query, bool raw) {
  std::vector<double> present = where_present(query, query);
  if (!raw) present = reference::shape(present, 0, std::ssize(present));
  std::vector<double> pattern = reference::values(query);
  auto next = present.begin();
  for (double& value : pattern) {
    value = std::isfinite(value) ? *next++ : std::numeric_limits<double>::quiet_NaN();
  }
  return pattern;
}

double* written(const Operand& operand) { return const_cast<double*>(operand.view.data<double>()); }

}  // namespace

void HelperStage::run(Job& job, std::string_view name) {
  // The job is asked again after each short piece, so that it can still be cancelled.
  constexpr Work piece{5e7, std::numeric_limits<double>::infinity()};
  while (!done()) {
    try {
      return job.run(*this, {name});
    } catch (const Error& error) {
      if (error.outcome() == Outcome::cancelled || error.outcome() == Outcome::bad_argument) throw;
    }
    Task task;
    cut(piece, task);
    compute(task);
    advance();
  }
}

PrepareStage::PrepareStage(Series& series)
    : HelperStage(program_for(Step::prepare, series.type()), series.windows(), per_window(series)),
      series_(series) {}

std::int64_t PrepareStage::describe(const detail::Run& run, Task& task) {
  const auto [first, count] = run;
  task.set_params(params_for(series_.window(), false));
  task.operands = {Operand::read(series_.samples(first, count)),
                   Operand::write(series_.moments().slice(1, first, count))};
  return count;
}

void PrepareStage::compute(const Task& task) const {
  const ArrayView& table = task.operands[1].view;
  for (std::int64_t index = 0; index < table.shape()[1]; ++index) {
    const auto moments =
        moments_of(reference::values(task.operands[0].view.slice(0, index, series_.window())));
    for (int row = 0; row < LOCUM_MP_MOMENTS; ++row) {
      written(task.operands[1])[row * table.strides()[0] + index] = moments[row];
    }
  }
}

Fault PrepareStage::check_task(const Task&, const Sample& sample) const {
  const ArrayView& moments = sample.results[1];
  return sample_windows(sample, moments.shape()[1], series_.window(), [&](std::int64_t index) {
    return check_moments(sample.results[0], moments, series_.window(), index);
  });
}

Fault check_moments(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                    std::int64_t index) {
  const auto moment = [&](int row) {
    return moments.data<double>()[row * moments.strides()[0] + index];
  };
  const reference::Shape expected = reference::shape(samples, index, window);
  const double norm = moment(LOCUM_MP_NORM);
  bool right = expected.empty() ? std::isnan(norm) : norm == 0;
  if (!expected.empty() && !reference::is_constant(expected)) {
    reference::Shape actual(expected.size());
    for (std::int64_t k = 0; k < window; ++k) {
      const double scaled = reference::sample(samples, index + k) * moment(LOCUM_MP_SCALE);
      actual[k] = (scaled - moment(LOCUM_MP_CENTRE) - moment(LOCUM_MP_RESIDUAL)) / norm;
    }
    right = std::sqrt(reference::gap(actual, expected)) <= 1e-8;
  }
  return right ? Fault() : concat("the moments of window ", index, " are wrong");
}

FinishStage::FinishStage(const Series& rows, const Series& columns,
                         std::span<const std::int64_t> neighbor, std::span<double> distance)
    : HelperStage(program_for(Step::finish, rows.type()), std::ssize(neighbor), per_window(rows)),
      rows_(rows),
      columns_(columns),
      neighbor_(neighbor),
      distance_(distance) {}

std::int64_t FinishStage::describe(const detail::Run& run, Task& task) {
  const auto [first, count] = run;
  task.set_params(params_for(rows_.window(), rows_.metric().raw));
  task.operands = {Operand::read(rows_.samples(first, count)),
                   Operand::read(rows_.moments().slice(1, first, count)),
                   Operand::read(columns_.samples()),
                   Operand::read(columns_.moments()),
                   Operand::read(neighbor_.slice(0, first, count)),
                   Operand::write(distance_.slice(0, first, count))};
  return count;
}

void FinishStage::compute(const Task& task) const {
  const auto& operands = task.operands;
  for (std::int64_t index = 0; index < operands[5].view.size(); ++index) {
    written(operands[5])[index] = distance_to(operands[4].view.data<std::int64_t>()[index], rows_,
                                              operands[0].view, operands[2].view, index);
  }
}

Fault FinishStage::check_task(const Task&, const Sample& sample) const {
  const auto& results = sample.results;
  return sample_windows(sample, results[5].size(), rows_.window(), [&](std::int64_t index) {
    return check_distance(rows_, results[0], results[2], index,
                          results[4].data<std::int64_t>()[index], results[5].data<double>()[index]);
  });
}

Fault check_distance(const Series& like, const ArrayView& rows, const ArrayView& columns,
                     std::int64_t index, std::int64_t neighbor, double distance) {
  return compare_distance(index, distance, distance_to(neighbor, like, rows, columns, index),
                          like.window(), like.metric().raw, f64_tolerance);
}

bool distances_agree(const Series& like, double a, double b) {
  return is_within(a, b, like.window(), like.metric().raw, f64_tolerance);
}

double query_distance(const ArrayView& window, const ArrayView& query, const Metric& metric) {
  const std::vector<double> a = where_present(window, query);
  const std::vector<double> b = where_present(query, query);
  return metric.p == 2 ? reference::distance(a, b, metric.raw)
                       : reference::minkowski(a, b, metric.p);
}

SearchStage::SearchStage(const ArrayView& samples, const ArrayView& query, const Metric& metric,
                         std::span<double> distance)
    : RangeStage(
          program_for(is_plain(query, metric) ? Step::search : Step::general_search, metric.type),
          std::ssize(distance),
          {(metric.p == 2 ? 3 : 100) * static_cast<double>(query.size()) + 300, 16}),
      samples_(samples),
      query_(query),
      metric_(metric),
      pattern_(pattern_of(query, metric.raw)),
      distance_(distance) {}

std::int64_t SearchStage::describe(const detail::Run& run, Task& task) {
  const auto [first, count] = run;
  const locum_mp_params params = params_for(query_.size(), metric_.raw);
  if (&program() == &program_for(Step::search, metric_.type)) {
    task.set_params(params);
  } else {
    task.set_params(locum_mp_search_params{params, metric_.p});
  }
  task.operands = {Operand::read(samples_.slice(0, first, count + query_.size() - 1)),
                   Operand::read(std::as_const(pattern_)),
                   Operand::write(distance_.slice(0, first, count))};
  return count;
}

Fault SearchStage::check_task(const Task&, const Sample& sample) const {
  const ArrayView& distances = sample.results[2];
  return sample_windows(sample, distances.size(), query_.size(), [&](std::int64_t index) {
    return check(sample.results[0], index, distances.data<double>()[index]);
  });
}

Fault SearchStage::check(const ArrayView& samples, std::int64_t index, double distance) const {
  const std::int64_t window = query_.size();
  const double expected = query_distance(samples.slice(0, index, window), query_, metric_);
  return compare_distance(index, distance, expected, window, metric_.raw,
                          samples.dtype() == DType::f32 ? f32_tolerance : f64_tolerance);
}

}  // namespace locum::mp
