// MPdist: a low quantile of the distances from each window of two series to the other's nearest.
#include "composite_job.hpp"
#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"

namespace locum {
namespace {

using namespace analysis;

/// The profile of each series against the other.
BlockProfile joins_both_ways(Runtime& runtime, CompositeJob& call, const ArrayView& a,
                             const ArrayView& b, const MpdistOptions& options) {
  const Comparison& given = options.comparison;
  if (given.p == 2 && given.constant.empty() && given.other_constant.empty()) {
    // Seen as two slices of one series, they need only one sweep.
    BlockProfile both = profile_block(
        runtime, a, b, {.first_column = a.size()},
        {.window = options.window, .exclusion = 0, .raw = given.raw, .control = call.part(0, 1)});
    call.add(both.rows.report);
    return both;
  }
  NeighborOptions join{.window = options.window, .comparison = given, .control = call.part(0, 0.5)};
  BlockProfile both{nearest_neighbors(runtime, a, b, join)};
  std::swap(join.comparison.constant, join.comparison.other_constant);
  join.control = call.part(0.5, 1);
  both.columns = nearest_neighbors(runtime, b, a, join);
  call.add(both.rows.report);
  call.add(both.columns.report);
  return both;
}

}  // namespace

Mpdist mpdist(Runtime& runtime, const Input& first, const Input& second,
              const MpdistOptions& options) {
  const Control& control = options.control;
  const std::int64_t window = options.window;
  CompositeJob call(runtime, control, "mpdist", first.dtype(), {first.shape(), second.shape()});
  const ArrayView a = mp::checked_series(call.job(), first, "the first series", window, control);
  const ArrayView b = mp::checked_series(call.job(), second, "the second series", window, control);
  call.check(options.comparison, a.size() - window + 1, b.size() - window + 1);
  if (const Fault fault = rank_fault(options.rank)) call.job().reject(*fault);

  BlockProfile both = joins_both_ways(runtime, call, a, b, options);
  std::vector<double>& all = both.rows.distance;
  all.insert(all.end(), both.columns.distance.begin(), both.columns.distance.end());
  const auto chosen = all.begin() + rank_among(options.rank, a.size() + b.size(), std::ssize(all));
  std::ranges::nth_element(all, chosen);
  return {*chosen < no_distance ? *chosen : largest_finite(all), call.finish()};
}

}  // namespace locum
