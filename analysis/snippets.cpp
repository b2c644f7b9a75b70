// Snippets: the few stretches to which all the others are nearest, chosen greedily.
#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"
#include "mpdist_profile.hpp"

namespace locum {
namespace {
namespace snippet {

using detail::concat;
using namespace analysis;

std::vector<std::int64_t> checked_candidates(Job& job, const SnippetOptions& options,
                                             std::int64_t stretches) {
  std::vector<std::int64_t> candidates = options.candidates;
  for (std::int64_t i = 0; options.candidates.empty() && i < stretches; i += options.length) {
    candidates.push_back(i);
  }
  for (const std::int64_t first : candidates) {
    if (first < 0 || first >= stretches) job.reject(concat("no snippet can start at ", first));
  }
  return candidates;
}

double area_under_both(std::span<const double> a, std::span<const double> b) {
  double area = 0;
  for (std::size_t i = 0; i < a.size(); ++i) area += std::min(a[i], b[i]);
  return area;
}

/// Gives each stretch to the first snippet that is nearest, or to all if none has a distance.
void share_out(std::vector<Snippet>& chosen, std::span<const double> nearest) {
  std::vector<bool> taken(nearest.size());
  for (Snippet& one : chosen) {
    std::int64_t count = 0;
    for (std::int64_t i = 0; i < std::ssize(nearest); ++i) {
      if (taken[i] || one.distance[i] > nearest[i]) continue;
      taken[i] = nearest[i] < no_distance;
      if (one.runs.empty() || one.runs.back().second != i) one.runs.emplace_back(i, i);
      ++one.runs.back().second;
      ++count;
    }
    one.share = static_cast<double>(count) / static_cast<double>(nearest.size());
  }
}

std::vector<Snippet> choose(CompositeJob& call, std::span<const std::int64_t> candidates,
                            std::span<const double> distances, std::int64_t count) {
  std::vector<double> nearest(distances.size() / candidates.size(), no_distance);
  const auto row = [&](std::size_t c) {
    return distances.subspan(c * nearest.size(), nearest.size());
  };
  std::vector<double> areas(candidates.size());
  std::vector<Snippet> chosen;
  while (std::ssize(chosen) < count) {
    for (std::size_t c = 0; c < areas.size(); ++c) {
      call.poll();
      areas[c] = area_under_both(row(c), nearest);
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(areas) - areas.begin());
    const std::span<const double> own = row(best);
    chosen.push_back({candidates[best], {own.begin(), own.end()}, areas[best]});
    for (std::size_t i = 0; i < own.size(); ++i) nearest[i] = std::min(nearest[i], own[i]);
  }
  share_out(chosen, nearest);
  return chosen;
}

}  // namespace snippet
}  // namespace

std::vector<Snippet> snippets(Runtime& runtime, const Input& series,
                              const SnippetOptions& options) {
  using namespace snippet;
  const std::int64_t length = options.length;
  const std::int64_t window = options.window.value_or(length);
  CompositeJob call(runtime, options.control, "snippets", series.dtype(), {series.shape()});
  Job& job = call.job();
  const ArrayView samples = mp::checked_series(job, series, "the series", length, options.control);
  if (window < 2 || window > length) {
    job.reject(concat("the window is ", window, ", and must be from 2 to the length, ", length));
  }
  if (const Fault fault = mp::check_count(options.count, "snippets")) job.reject(*fault);
  if (const Fault fault = rank_fault(options.rank)) job.reject(*fault);
  call.check(options.comparison, samples.size() - window + 1);
  const std::int64_t stretches = samples.size() - length + 1;
  const std::vector<std::int64_t> candidates = checked_candidates(job, options, stretches);

  Array table(DType::f64, {std::ssize(candidates), stretches});
  const std::span<double> distances = table.values<double>();
  const MpdistProfiles profiles(call, as_doubles(samples), length, window, options.rank,
                                options.comparison);
  call.for_each(std::ssize(candidates), [&](std::int64_t c) {
    profiles.measure(candidates[c], distances.subspan(c * stretches, stretches));
  });
  std::vector<Snippet> chosen = choose(call, candidates, distances, options.count);
  call.finish();
  return chosen;
}

}  // namespace locum
