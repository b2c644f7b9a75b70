// The multi-dimensional profile: one joint sweep, and then each layer measured in every series.
#include <cmath>
#include <utility>

#include "internal/host_work.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/joint_pairs.hpp"
#include "matrix_profile/merge.hpp"
#include "matrix_profile/phases.hpp"

namespace locum {
namespace mp {
namespace {

using detail::concat;

/// The series to include, and then the others.
std::vector<std::int64_t> order_of_series(Job& job, std::vector<std::int64_t> include,
                                          std::int64_t members) {
  std::vector<bool> taken(static_cast<std::size_t>(members));
  for (const std::int64_t member : include) {
    if (member < 0 || member >= members) {
      job.reject(concat("cannot include series ", member, "; they go from 0 to ", members - 1));
    }
    if (taken[member]) job.reject(concat("series ", member, " is included twice"));
    taken[member] = true;
  }
  for (std::int64_t member = 0; member < members; ++member) {
    if (!taken[member]) include.push_back(member);
  }
  return include;
}

Array samples_in_order(const SeriesRows& given, std::span<const std::int64_t> order) {
  const std::int64_t length = given.length();
  Array samples(given.joined().dtype(), given.joined().shape());
  for (std::int64_t k = 0; k < std::ssize(order); ++k) {
    copy(given.joined().slice(0, order[k] * length, length),
         samples.view().slice(0, k * length, length));
  }
  return samples;
}

std::vector<bool> mask_in_order(const std::vector<bool>& given,
                                std::span<const std::int64_t> order) {
  const std::int64_t windows = std::ssize(given) / std::ssize(order);
  std::vector<bool> mask;
  for (const std::int64_t member : order) {
    mask.insert(mask.end(), given.begin() + member * windows,
                given.begin() + (member + 1) * windows);
  }
  return mask;
}

/// Turns the neighbours that a sweep found into layers, one after another.
class LayerMaker {
 public:
  LayerMaker(Job& job, const Series& series, const Ordering& ordering, std::int64_t diagonal)
      : job_(job),
        series_(series),
        ordering_(ordering),
        copies_(job, series),
        reach_{-diagonal, diagonal},
        length_(series.samples().size() / ordering.members),
        windows_(length_ - series.window() + 1),
        measured_(no_neighbors(series.windows())) {}

  Neighbors make(std::int64_t layer, std::vector<std::int64_t> neighbor) {
    measure_all(neighbor);
    if (copies_.any()) {
      for_each_row(neighbor, [&](std::int64_t i, std::span<const double> distances) {
        neighbor[i] = nearest_copy(layer, i, neighbor[i], ordering_.of(distances));
      });
      measure_all(neighbor);
    }
    Neighbors rows = no_neighbors(windows_);
    for_each_row(neighbor, [&](std::int64_t i, std::span<double> distances) {
      ordering_.sort(distances);
      const auto count = static_cast<double>(layer + 1);
      rows.distance[i] = 0;
      for (const double distance : distances.first(layer + 1)) rows.distance[i] += distance / count;
    });
    rows.neighbor = std::move(neighbor);
    return rows;
  }

 private:
  /// A series, and the family that a time's window in it should belong to.
  struct Wanted {
    std::int64_t member;
    std::int64_t family;
    std::span<const std::int64_t> copies;
  };

  bool is_gap(std::int64_t window) const { return std::isnan(series_.norm(window)); }

  /// Most rows keep their neighbour from one layer to the next, and are not measured again.
  void measure_all(const std::vector<std::int64_t>& neighbor) {
    std::vector<std::int64_t> fresh(measured_.neighbor.size(), -1);
    for (std::int64_t base = 0; base < series_.windows(); base += length_) {
      for (std::int64_t i = 0; i < windows_; ++i) {
        const std::int64_t j = neighbor[i] < 0 ? -1 : base + neighbor[i];
        if (std::exchange(measured_.neighbor[base + i], j) == j) continue;
        measured_.distance[base + i] = std::numeric_limits<double>::infinity();
        if (j >= 0 && !is_gap(base + i) && !is_gap(j)) fresh[base + i] = j;
      }
    }
    const Neighbors found = measure(job_, series_, series_, std::move(fresh));
    for (std::size_t i = 0; i < found.neighbor.size(); ++i) {
      if (found.neighbor[i] >= 0) measured_.distance[i] = found.distance[i];
    }
  }

  /// Calls `body(row, distances)` for each row that has a neighbour.
  template <class Body>
  void for_each_row(const std::vector<std::int64_t>& neighbor, const Body& body) const {
    const std::int64_t members = ordering_.members;
    const auto each = static_cast<double>(50 * members + (copies_.any() ? windows_ / 16 : 0));
    detail::share_on_host(job_, windows_, each, [&](std::int64_t first, std::int64_t count) {
      std::vector<double> distances(static_cast<std::size_t>(members));
      for (std::int64_t i = first; i < first + count; ++i) {
        for (std::int64_t k = 0; k < members; ++k)
          distances[k] = measured_.distance[k * length_ + i];
        if (neighbor[i] >= 0) body(i, std::span(distances));
      }
    });
  }

  /// A time serves as well as `found` if it copies it in all the series that count, or copies the
  /// row itself in as many. With the farthest first, every series has a say.
  std::int64_t nearest_copy(std::int64_t layer, std::int64_t row, std::int64_t found,
                            std::span<const std::int64_t> order) const {
    const bool free = layer >= ordering_.fixed;
    const std::int64_t needed = free && ordering_.falling ? ordering_.members : layer + 1;
    const std::int64_t own = nearest_time(row, row, free ? order : order.first(needed), needed);
    if (own >= 0) return own;
    const std::int64_t other = nearest_time(row, found, order.first(needed), needed);
    return other >= 0 ? other : found;
  }

  /// The time nearest to `row` that copies `model` in `needed` of the `members`, among which are
  /// all that are fixed. -1 if there is none.
  std::int64_t nearest_time(std::int64_t row, std::int64_t model,
                            std::span<const std::int64_t> members, std::int64_t needed) const {
    std::vector<Wanted> wanted;
    for (const std::int64_t member : members) {
      const std::int64_t base = member * length_;
      const std::int64_t family = copies_.family(base + model);
      if (family < 0 && member < ordering_.fixed) return -1;
      if (family < 0) continue;
      wanted.push_back({member, family, between(copies_.members(family), base, base + windows_)});
    }
    const auto serves = [&](std::int64_t time) {
      std::int64_t count = 0;
      for (const Wanted& one : wanted) {
        const bool same = copies_.family(one.member * length_ + time) == one.family;
        if (!same && one.member < ordering_.fixed) return false;
        count += same ? 1 : 0;
      }
      return count >= needed;
    };
    // Such a time is in one of the smallest families, whichever `needed - 1` others it is in.
    std::ranges::sort(wanted, {}, [](const Wanted& one) { return one.copies.size(); });
    std::int64_t best = -1;
    for (std::int64_t k = 0; k + needed <= std::ssize(wanted); ++k) {
      const std::int64_t base = wanted[k].member * length_;
      ByTime copies(wanted[k].copies, base + row, reach_);
      for (std::int64_t window = copies.next(); window >= 0; window = copies.next()) {
        if (best >= 0 && time_order(row, best) <= time_order(row, window - base)) break;
        if (serves(window - base)) best = window - base;
      }
    }
    return best;
  }

  Job& job_;
  const Series& series_;
  Ordering ordering_;
  Copies copies_;
  Reach reach_;
  std::int64_t length_;
  std::int64_t windows_;
  Neighbors measured_;  ///< For the windows of all the series, end to end.
};

}  // namespace
}  // namespace mp

LayeredProfile multi_profile(Runtime& runtime, const Input& series,
                             const MultiProfileOptions& options) {
  using namespace mp;
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  const Comparison& how = options.comparison;
  const std::int64_t window = options.window;
  const SeriesRows given(job, series, "each row of the array", window, options.control);
  if (given.count() == 0) job.reject("the array has no rows");
  LayeredProfile profile{checked_options(job, {window, options.exclusion, how.raw}, true)};
  const std::int64_t windows = given.length() - window + 1;
  const Ordering ordering{given.count(), std::ssize(options.include), options.discords};
  check_comparison(job, how, ordering.members * windows, 0);

  const std::vector<std::int64_t> order = order_of_series(job, options.include, ordering.members);
  const Array ordered = samples_in_order(given, order);
  const ArrayView samples = ordered;
  Series all(samples,
             joint_encoding_for(job, samples, samples, how.raw, how.p, window, ordering.members),
             window, job.thread_team());
  prepare(job, all, given.length(), mask_in_order(how.constant, order));

  const JointPairs pairs(all, all, ordering);
  const std::int64_t diagonal = first_diagonal(profile);
  Nearest nearest(windows, pairs.no_gap(), 1, ordering.members);
  sweep(job, pairs, {{0, windows, 0, windows, diagonal}}, nearest, &nearest);

  LayerMaker layers(job, all, ordering, diagonal);
  static_cast<Neighbors&>(profile) = layers.make(0, nearest.indices(0, 0));
  for (std::int64_t layer = 1; layer < ordering.members; ++layer) {
    profile.further.push_back(layers.make(layer, nearest.indices(layer, 0)));
  }
  profile.constant.resize(profile.distance.size());
  for (std::int64_t i = 0; all.has_constants() && i < all.windows(); ++i) {
    if (all.norm(i) == 0) profile.constant[i % given.length()] = true;
  }
  profile.report = finish_folded(job);
  return profile;
}

}  // namespace locum
