// Picks the best matches of a query, or a motif's other occurrences, from their distances.
#include "locum/search.hpp"

#include <cmath>

#include "best_rows.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/query.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace analysis;
using namespace mp;

struct MatchLimits {
  std::int64_t count;
  TakenWindows taken;
  double radius = std::numeric_limits<double>::infinity();
};

/// Exact copies must count, though rounding gives each its own tiny distance.
double rounding_of_copies(std::int64_t window, bool raw) {
  return raw ? 0 : 1e-10 * std::sqrt(static_cast<double>(window));
}

Search find_matches(Job& job, const ArrayView& series, const ArrayView& query, bool raw,
                    MatchLimits wanted) {
  if (const Fault fault = check_count(wanted.count, "matches")) job.reject(*fault);
  const Query pattern(job, series, query, raw);
  Search result{pattern.distances()};
  if (pattern.may_use_f32() && std::isfinite(wanted.radius)) {
    // Whether a window is within the radius must not hang on f32's rounding.
    const double doubt =
        1e-4 * (raw ? wanted.radius : std::sqrt(static_cast<double>(query.size())));
    for (std::int64_t index = 0; index < std::ssize(result.distance); ++index) {
      double& distance = result.distance[index];
      if (std::abs(distance - wanted.radius) < doubt) distance = pattern.distance_to(index);
    }
  }
  const auto eligible = [&](std::int64_t index) {
    return result.distance[index] <= wanted.radius && !wanted.taken.near(index);
  };
  take_best_rows(result.distance, 1, wanted.count, eligible, [&](std::int64_t index) {
    wanted.taken.add(index);
    result.matches.push_back({index, result.distance[index]});
  });
  if (pattern.may_use_f32()) {
    for (Match& match : result.matches) {
      match.distance = result.distance[match.index] = pattern.distance_to(match.index);
    }
    std::ranges::sort(result.matches, {},
                      [](const Match& m) { return std::pair(m.distance, m.index); });
  }
  result.report = job.finish();
  return result;
}

}  // namespace

Search search(Runtime& runtime, const Input& series, const Input& query,
              const SearchOptions& options) {
  return best_matches(runtime, series, query,
                      {.top = options.top, .raw = options.raw, .control = options.control});
}

Search best_matches(Runtime& runtime, const Input& series, const Input& query,
                    const MatchOptions& options) {
  Job job(runtime, options.control, "search", series.dtype(), {series.shape(), query.shape()});
  const std::int64_t window = query.size();
  if (window < 3) job.reject(concat("the query has ", window, " samples, and needs at least 3"));
  const ArrayView pattern = checked_series(job, query, "the query", 3, options.control);
  const ArrayView samples = checked_series(job, series, "the series", window, options.control);
  const std::int64_t spacing = options.spacing.value_or(window);
  if (spacing < 1) job.reject(concat("the spacing is ", spacing, ", and must be at least 1"));
  MatchLimits wanted{options.top.value_or(samples.size()), TakenWindows(spacing)};
  if (options.within) {
    if (!(*options.within >= 0)) job.reject(concat("no match can be within ", *options.within));
    wanted.radius = *options.within + rounding_of_copies(window, options.raw);
  }
  return find_matches(job, samples, pattern, options.raw, std::move(wanted));
}

Search occurrences(Runtime& runtime, const Input& series, const Profile& profile,
                   const Finding& motif, const OccurrenceOptions& options) {
  Job job(runtime, options.control, "search", series.dtype(), {series.shape()});
  const std::int64_t window = profile.window;
  const ArrayView samples = checked_series(job, series, "the series", window, options.control);
  const std::int64_t windows = samples.size() - window + 1;
  if (windows != std::ssize(profile.distance)) {
    job.reject(
        concat("the series has ", windows, " windows, and the profile ", profile.distance.size()));
  }
  if (motif.index < 0 || motif.index >= windows) {
    job.reject(concat("the motif's index ", motif.index, " is not a window of the series"));
  }
  if (!(options.radius >= 0)) job.reject(concat("the radius is ", options.radius));

  const double rounding = rounding_of_copies(window, profile.raw);
  MatchLimits wanted{options.top, TakenWindows(window)};
  if (std::isfinite(options.radius)) wanted.radius = options.radius * motif.distance + rounding;
  wanted.taken.add(motif.index);
  if (profile.self_join) wanted.taken.add(motif.neighbor);
  return find_matches(job, samples, samples.slice(0, motif.index, window), profile.raw,
                      std::move(wanted));
}

}  // namespace locum
