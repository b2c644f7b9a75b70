// The tasks and spot checks of the prepare, finish and search stages.
#include "matrix_profile/direct_stages.hpp"

#include <cmath>
#include <limits>
#include <utility>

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

}  // namespace

PrepareStage::PrepareStage(Series& series)
    : RangeStage(program_for(Step::prepare, series.type()), series.windows(), per_window(series)),
      series_(series) {}

void PrepareStage::describe(std::int64_t first, std::int64_t count, Task& task) {
  task.set_params(params_for(series_.window(), false));
  task.operands = {Operand::read(series_.samples(first, count)),
                   Operand::write(series_.moments().slice(1, first, count))};
}

Fault PrepareStage::spot_check(const Task&, const Sample& sample) const {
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
    : RangeStage(program_for(Step::finish, rows.type()), std::ssize(neighbor), per_window(rows)),
      rows_(rows),
      columns_(columns),
      neighbor_(neighbor),
      distance_(distance) {}

void FinishStage::describe(std::int64_t first, std::int64_t count, Task& task) {
  task.set_params(params_for(rows_.window(), rows_.metric().raw));
  task.operands = {Operand::read(rows_.samples(first, count)),
                   Operand::read(rows_.moments().slice(1, first, count)),
                   Operand::read(columns_.samples()),
                   Operand::read(columns_.moments()),
                   Operand::read(neighbor_.slice(0, first, count)),
                   Operand::write(distance_.slice(0, first, count))};
}

Fault FinishStage::spot_check(const Task&, const Sample& sample) const {
  const auto& results = sample.results;
  return sample_windows(sample, results[5].size(), rows_.window(), [&](std::int64_t index) {
    return check_distance(rows_, results[0], results[2], index,
                          results[4].data<std::int64_t>()[index], results[5].data<double>()[index]);
  });
}

Fault check_distance(const Series& like, const ArrayView& rows, const ArrayView& columns,
                     std::int64_t index, std::int64_t neighbor, double distance) {
  const std::int64_t window = like.window();
  const bool raw = like.metric().raw;
  const double expected = neighbor < 0
                              ? std::numeric_limits<double>::infinity()
                              : reference::distance(rows.slice(0, index, window),
                                                    columns.slice(0, neighbor, window), raw);
  return compare_distance(index, distance, expected, window, raw, f64_tolerance);
}

bool distances_agree(const Series& like, double a, double b) {
  return is_within(a, b, like.window(), like.metric().raw, f64_tolerance);
}

SearchStage::SearchStage(const ArrayView& samples, const ArrayView& query, bool raw,
                         std::span<double> distance)
    : RangeStage(program_for(Step::search, samples.dtype()), std::ssize(distance),
                 {3 * static_cast<double>(query.size()) + 300, 16}),
      samples_(samples),
      query_(query),
      raw_(raw),
      pattern_(raw ? reference::values(query) : reference::shape(query, 0, query.size())),
      distance_(distance) {}

void SearchStage::describe(std::int64_t first, std::int64_t count, Task& task) {
  task.set_params(params_for(query_.size(), raw_));
  task.operands = {Operand::read(samples_.slice(0, first, count + query_.size() - 1)),
                   Operand::read(std::as_const(pattern_)),
                   Operand::write(distance_.slice(0, first, count))};
}

Fault SearchStage::spot_check(const Task&, const Sample& sample) const {
  const ArrayView& distances = sample.results[2];
  return sample_windows(sample, distances.size(), query_.size(), [&](std::int64_t index) {
    return check(sample.results[0], index, distances.data<double>()[index]);
  });
}

Fault SearchStage::check(const ArrayView& samples, std::int64_t index, double distance) const {
  const std::int64_t window = query_.size();
  const double expected = reference::distance(samples.slice(0, index, window), query_, raw_);
  return compare_distance(index, distance, expected, window, raw_,
                          samples.dtype() == DType::f32 ? f32_tolerance : f64_tolerance);
}

}  // namespace locum::mp
