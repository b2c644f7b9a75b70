// Every match of a window within a radius, and the motifs that have enough of them.
#include "best_rows.hpp"
#include "composite_job.hpp"
#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"

namespace locum {
namespace {
namespace motif_set {

using detail::concat;
using namespace analysis;

/// Two deviations below the mean of the finite values, or their least if that is more.
double unusually_low(std::span<const double> values) {
  double least = no_distance;
  double count = 0;
  double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    sum += value;
    ++count;
  }
  if (count == 0) return least;
  const double mean = sum / count;
  double squares = 0;
  for (const double value : values) {
    if (std::isfinite(value)) squares += (value - mean) * (value - mean);
  }
  return std::max(least, mean - 2 * std::sqrt(squares / count));
}

double radius_for(const MatchRule& rule, std::span<const double> distance) {
  if (rule.radius) return *rule.radius;
  return rule.radius_from ? rule.radius_from(distance) : unusually_low(distance);
}

Fault fault_in(const MatchRule& rule) {
  if (rule.exclusion < 0) return concat("the exclusion is ", rule.exclusion);
  return mp::check_count(rule.most.value_or(0), "matches");
}

}  // namespace motif_set
}  // namespace

std::vector<Match> matches_in(std::span<const double> distance, const MatchRule& rule,
                              std::optional<std::int64_t> first) {
  using namespace motif_set;
  const std::int64_t rows = std::ssize(distance);
  mp::require(fault_in(rule));
  if (first && (*first < 0 || *first >= rows)) mp::require(concat("there is no window ", *first));
  const double radius = radius_for(rule, distance) + rule.tolerance;
  const std::int64_t most = rule.most.value_or(rows);
  TakenWindows taken(std::min(rule.exclusion, rows) + 1);
  std::vector<Match> matches;
  const auto eligible = [&](std::int64_t row) {
    return std::isfinite(distance[row]) && !(distance[row] > radius) && !taken.near(row);
  };
  const auto take = [&](std::int64_t row) {
    taken.add(row);
    matches.push_back({row, distance[row]});
  };
  if (most == 0 || (first && !eligible(*first))) return {};
  if (first) take(*first);
  take_best_rows(distance, 1, most - std::ssize(matches), eligible, take);
  return matches;
}

MotifSets motif_sets(Runtime& runtime, const Input& series, std::span<const double> profile,
                     const MotifSetOptions& options) {
  using namespace motif_set;
  const std::int64_t rows = std::ssize(profile);
  const std::int64_t window = series.size() - rows + 1;
  CompositeJob call(runtime, options.control, "motif_sets", series.dtype(), {series.shape()});
  Job& job = call.job();
  const ArrayView samples = mp::checked_series(job, series, "the series", window, options.control);
  if (const Fault fault = mp::check_count(options.count, "motifs")) job.reject(*fault);
  if (const Fault fault = fault_in(options.matches)) job.reject(*fault);
  call.check(options.comparison, rows);

  const double cutoff = std::min(options.cutoff ? *options.cutoff : unusually_low(profile),
                                 options.matches.radius.value_or(no_distance));
  const std::vector<double> values = as_doubles(samples);
  TakenWindows taken(std::min(options.matches.exclusion, rows) + 1);
  Comparison comparison = options.comparison;
  MotifSets found;
  const auto eligible = [&](std::int64_t row) {
    const auto finite = [](double sample) { return std::isfinite(sample); };
    return std::ssize(found.sets) < options.count && !(profile[row] > cutoff) && !taken.near(row) &&
           std::ranges::all_of(std::span(values).subspan(row, window), finite);
  };
  take_best_rows(profile, 1, rows, eligible, [&](std::int64_t row) {
    if (!comparison.constant.empty()) comparison.other_constant = {comparison.constant[row]};
    const double done = static_cast<double>(found.sets.size()) / static_cast<double>(options.count);
    DistanceProfile to_row = distance_profile(runtime, samples, samples.slice(0, row, window),
                                              comparison, call.part(done, done));
    call.add(to_row.report);
    to_row.distance[row] = 0;
    std::vector<Match> matches = matches_in(to_row.distance, options.matches, row);
    taken.add(row);
    for (const Match& match : matches) taken.add(match.index);
    if (std::ssize(matches) > options.least_neighbors) found.sets.push_back(std::move(matches));
  });
  found.report = call.finish();
  return found;
}

}  // namespace locum
