#include "locum/search.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/walk.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace mp;

struct Wanted {
  std::int64_t count;
  Reported taken;
  double radius = std::numeric_limits<double>::infinity();
};

Search run(Job& job, const ArrayView& series, const ArrayView& query, bool raw, Wanted wanted) {
  if (const Fault fault = check_count(wanted.count, "matches")) job.reject(*fault);
  const Encoding encoding = encoding_for(series, query, raw);
  const Samples samples(series, encoding);
  const Samples pattern(query, encoding);
  const std::int64_t window = query.size();
  for (std::int64_t k = 0; k < window; ++k) {
    if (!std::isfinite(reference::sample(pattern.view(), k))) {
      job.reject(concat("the query has a gap at its sample ", k));
    }
  }

  Search result{std::vector<double>(static_cast<std::size_t>(series.size() - window + 1))};
  SearchStage stage(samples.view(), pattern.view(), raw, result.distance);
  job.run(stage, {"search"});

  const auto eligible = [&](std::int64_t index) {
    return result.distance[index] <= wanted.radius && !wanted.taken.near(index);
  };
  walk(result.distance, 1, wanted.count, eligible, [&](std::int64_t index) {
    wanted.taken.add(index);
    result.matches.push_back({index, result.distance[index]});
  });
  // The device may have computed in f32.
  if (encoding.metric.type == DType::f32) {
    for (Match& match : result.matches) {
      const ArrayView found = samples.view().slice(0, match.index, window);
      match.distance = result.distance[match.index] =
          reference::distance(found, pattern.view(), raw);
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
  Job job(runtime, options.control, "search", series.dtype(), {series.shape(), query.shape()});
  const std::int64_t window = query.size();
  if (window < 3) job.reject(concat("the query has ", window, " samples, and needs at least 3"));
  const ArrayView pattern = checked_series(job, query, "the query", 3, options.control);
  const ArrayView samples = checked_series(job, series, "the series", window, options.control);
  return run(job, samples, pattern, options.raw, {options.top, Reported(window)});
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

  // Exact copies must count, though rounding gives each its own tiny distance.
  const double rounding = profile.raw ? 0 : 1e-10 * std::sqrt(static_cast<double>(window));
  Wanted wanted{options.top, Reported(window)};
  if (std::isfinite(options.radius)) wanted.radius = options.radius * motif.distance + rounding;
  wanted.taken.add(motif.index);
  if (profile.self_join) wanted.taken.add(motif.neighbor);
  return run(job, samples, samples.slice(0, motif.index, window), profile.raw, std::move(wanted));
}

}  // namespace locum
