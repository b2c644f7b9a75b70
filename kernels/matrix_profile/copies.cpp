// Finds copies in three passes. A glance at three samples clears nearly every window of ordinary
// data, and plain repeats are matched sample by sample. The rest are sorted by two random
// projections of all their samples, which agree for different windows with a chance of about the
// square of `same_shape` over their distance.
#include "matrix_profile/copies.hpp"

#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "internal/host_work.hpp"
#include "platform/compiler.hpp"
#include "random.hpp"

namespace locum::mp {
namespace {

constexpr double same_shape = 3e-11;

struct Fingerprint {
  double first = 0;
  double second = 0;
  std::int64_t window = 0;
};

std::uint64_t scrambled(std::uint64_t bits) { return detail::Random(bits).bits(); }
/// The same for 0 and -0.
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value + 0.0); }

/// Gives windows that are copies the same numbers.
template <class T>
class Summaries {
 public:
  explicit Summaries(const Series& series)
      : raw_(series.metric().raw),
        window_(series.window()),
        windows_(series.windows()),
        samples_(series.samples().data<T>()),
        moments_(series.moments().data<double>()) {}

  /// Gaps have no copies, and normalised constants need no search.
  bool counts(std::int64_t i) const {
    return raw_ ? moment(LOCUM_MP_NORM, i) >= 0 : moment(LOCUM_MP_NORM, i) > 0;
  }

  // The grid is offset, so that round numbers do not lie on its lines.
  std::uint64_t glance(std::int64_t i) const {
    const double norm = moment(LOCUM_MP_NORM, i);
    const double factor = raw_ ? 0 : 0x1p17 / norm;
    std::uint64_t hash = raw_ ? bits_of(static_cast<float>(norm)) : 0;
    for (const std::int64_t k : {std::int64_t{0}, window_ / 2, window_ - 1}) {
      hash = scrambled(hash) +
             (raw_ ? bits_of(samples_[i + k])
                   : static_cast<std::uint32_t>(centred(i, k) * factor + 0x1p18 + 0.318309886));
    }
    return scrambled(hash);
  }

  /// `weights` has two for each sample.
  Fingerprint fingerprint(std::int64_t i, const double* weights) const {
    if (raw_) return hash_of_samples(i);
    // Sums that do not wait for each other are several times as fast.
    constexpr std::int64_t ways = 8;
    double first[ways]{};
    double second[ways]{};
    const auto add = [&](std::int64_t k, std::int64_t way) {
      const double x = centred(i, k + way);
      first[way] += weights[k + way] * x;
      second[way] += weights[window_ + k + way] * x;
    };
    std::int64_t k = 0;
    for (; k + ways <= window_; k += ways) {
      for (std::int64_t way = 0; way < ways; ++way) add(k, way);
    }
    for (; k < window_; ++k) add(k, 0);
    const double norm = moment(LOCUM_MP_NORM, i);
    return {std::accumulate(first, first + ways, 0.0) / norm,
            std::accumulate(second, second + ways, 0.0) / norm, i};
  }

  /// Whether two windows have the same samples, if all but the last `unknown` are known to be.
  bool are_equal(std::int64_t i, std::int64_t j, std::int64_t unknown) const {
    const T* ends = samples_ + window_;
    return std::equal(ends + i - unknown, ends + i, ends + j - unknown);
  }

 private:
  double moment(int row, std::int64_t i) const { return moments_[row * windows_ + i]; }
  double centred(std::int64_t i, std::int64_t k) const {
    return samples_[i + k] * moment(LOCUM_MP_SCALE, i) - moment(LOCUM_MP_CENTRE, i) -
           moment(LOCUM_MP_RESIDUAL, i);
  }

  Fingerprint hash_of_samples(std::int64_t i) const {
    std::uint64_t hash = 0;
    for (std::int64_t k = 0; k < window_; ++k) {
      hash = std::rotl(hash, 23) * 0x9E3779B97F4A7C15 + scrambled(bits_of(samples_[i + k]));
    }
    return {static_cast<double>(hash >> 32), static_cast<double>(hash & 0xFFFFFFFF), i};
  }

  bool raw_;
  std::int64_t window_;
  std::int64_t windows_;
  const T* samples_;
  const double* moments_;
};

/// Finds the windows whose hash is also another's. Several threads may add.
class Repeats {
 public:
  Repeats(Job& job, std::int64_t windows)
      : index_mask_(std::bit_ceil(static_cast<std::uint64_t>(windows) + 1) - 1),
        size_(windows + windows / 2 + 1),
        memory_(DType::u64, {size_}),
        slots_(
            reinterpret_cast<std::atomic<std::uint64_t>*>(memory_.values<std::uint64_t>().data())),
        repeated_(static_cast<std::size_t>(windows)) {
    detail::share_on_host(job, size_, 2, [&](std::int64_t first, std::int64_t count) {
      std::uninitialized_value_construct_n(slots_ + first, count);
    });
  }

  /// The table is far larger than the caches, so slots are best fetched well before `add`.
  void expect(std::uint64_t hash) const { os::prefetch(slots_ + home_of(hash)); }

  /// A slot has one more than its window in its low bits, under the rest of the window's hash.
  void add(std::uint64_t hash, std::int64_t window) {
    const std::uint64_t ours = (hash & ~index_mask_) | static_cast<std::uint64_t>(window + 1);
    for (std::int64_t at = home_of(hash);; at = at + 1 == size_ ? 0 : at + 1) {
      std::uint64_t held = slots_[at].load(std::memory_order_relaxed);
      if (held == 0 && slots_[at].compare_exchange_strong(held, ours)) return;
      if (((held ^ ours) & ~index_mask_) != 0) continue;
      mark(window);
      return mark(static_cast<std::int64_t>(held & index_mask_) - 1);
    }
  }

  std::vector<std::int64_t> windows() const {
    std::vector<std::int64_t> found;
    for (std::int64_t i = 0; any_ && i < std::ssize(repeated_); ++i) {
      if (repeated_[i].load(std::memory_order_relaxed)) found.push_back(i);
    }
    return found;
  }

 private:
  std::int64_t home_of(std::uint64_t hash) const {
    const auto bits = static_cast<std::int64_t>(std::rotl(hash, 32) >> 16);
    return static_cast<std::int64_t>(static_cast<double>(bits) * 0x1p-48 *
                                     static_cast<double>(size_));
  }

  // Threads that only read a flag do not take it from each other's caches.
  void mark(std::int64_t window) {
    for (std::atomic<bool>* flag : {&repeated_[window], &any_}) {
      if (!flag->load(std::memory_order_relaxed)) flag->store(true, std::memory_order_relaxed);
    }
  }

  std::uint64_t index_mask_;
  std::int64_t size_;
  Array memory_;
  std::atomic<std::uint64_t>* slots_;
  std::vector<std::atomic<bool>> repeated_;
  std::atomic<bool> any_ = false;
};

/// The windows that look like another at a glance.
template <class T>
std::vector<std::int64_t> suspects_of(Job& job, const Series& series) {
  const Summaries<T> summaries(series);
  Repeats repeats(job, series.windows());
  detail::share_on_host(job, series.windows(), 20, [&](std::int64_t first, std::int64_t count) {
    std::array<std::uint64_t, 32> hashes{};
    for (std::int64_t start = first; start < first + count; start += std::ssize(hashes)) {
      const std::int64_t end = std::min(start + std::ssize(hashes), first + count);
      for (std::int64_t i = start; i < end; ++i) {
        if (summaries.counts(i)) repeats.expect(hashes[i - start] = summaries.glance(i));
      }
      for (std::int64_t i = start; i < end; ++i) {
        if (summaries.counts(i)) repeats.add(hashes[i - start], i);
      }
    }
  });
  return repeats.windows();
}

/// For each suspect, itself or an earlier window with the same samples; -1 for the others.
template <class T>
std::vector<std::int64_t> originals_of(const Series& series,
                                       std::span<const std::int64_t> suspects) {
  const Summaries<T> summaries(series);
  const std::int64_t windows = series.windows();
  std::vector<std::int64_t> original(static_cast<std::size_t>(windows), -1);
  for (const std::int64_t i : suspects) original[i] = i;
  std::vector<std::int64_t> by_glance(std::bit_ceil(original.size() / 16 + 1), -1);
  // A repeat mostly goes on, and then only its newest sample needs comparing.
  for (std::int64_t i = 0, twin = -1; i < windows; ++i) {
    if (original[i] < 0) {
      twin = -1;
      continue;
    }
    if (twin < 0 || original[++twin] < 0 || !summaries.are_equal(i, twin, 1)) {
      twin = std::exchange(by_glance[summaries.glance(i) & (by_glance.size() - 1)], i);
      if (twin >= 0 && !summaries.are_equal(i, twin, series.window())) twin = -1;
    }
    if (twin >= 0) original[i] = original[twin];
  }
  return original;
}

/// Sorted, so that copies are together.
template <class T>
std::vector<Fingerprint> fingerprints_of(Job& job, const Series& series,
                                         std::span<const std::int64_t> windows) {
  std::vector<Fingerprint> prints(windows.size());
  std::vector<double> weights(static_cast<std::size_t>(2 * series.window()));
  detail::Random random(1);
  for (double& weight : weights) weight = random.signed_unit();
  const Summaries<T> summaries(series);
  const auto each = static_cast<double>(weights.size());
  detail::share_on_host(job, std::ssize(prints), each, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t k = first; k < first + count; ++k) {
      prints[k] = summaries.fingerprint(windows[k], weights.data());
    }
  });
  std::ranges::sort(prints, {},
                    [](const Fingerprint& one) { return std::pair(one.first, one.second); });
  return prints;
}

bool differ(const Fingerprint& earlier, const Fingerprint& later) {
  return later.first - earlier.first > same_shape ||
         std::abs(later.second - earlier.second) > same_shape;
}

/// For each window that may have a copy, the one that stands for its family; -1 for the others.
/// Empty if there are no copies.
template <class T>
std::vector<std::int64_t> heads_of(Job& job, const Series& series) {
  std::vector<std::int64_t> suspects = suspects_of<T>(job, series);
  // A long recording has a few suspects by chance, which are not worth tables of every window.
  if (std::ssize(suspects) <= series.windows() / 64) {
    const std::vector<Fingerprint> few = fingerprints_of<T>(job, series, suspects);
    if (std::ranges::adjacent_find(few, std::not_fn(differ)) == few.end()) return {};
  }
  std::vector<std::int64_t> head = originals_of<T>(series, suspects);
  std::erase_if(suspects, [&](std::int64_t i) { return head[i] != i; });
  const std::vector<Fingerprint> prints = fingerprints_of<T>(job, series, suspects);
  const Fingerprint* leader = prints.data();
  for (const Fingerprint& print : prints) {
    if (differ(*leader, print)) leader = &print;
    head[print.window] = leader->window;
  }
  for (std::int64_t& one : head) one = one < 0 ? -1 : head[one];
  return head;
}

}  // namespace

Copies::Copies(Job& job, const Series& series)
    : job_(job),
      family_(series.type() == DType::f32 ? heads_of<float>(job, series)
                                          : heads_of<double>(job, series)) {
  if (!series.metric().raw && series.has_constants()) {
    family_.resize(static_cast<std::size_t>(series.windows()), -1);
    for (std::int64_t i = 0, head = -1; i < series.windows(); ++i) {
      if (series.norm(i) == 0) family_[i] = head = head < 0 ? i : head;
    }
  }
  if (family_.empty()) return;
  // A counting sort. Each family's start is first its size, and then its end.
  starts_.resize(family_.size() + 1);
  for (const std::int64_t family : family_) {
    if (family >= 0) ++starts_[family];
  }
  for (std::int64_t& family : family_) {
    if (family >= 0 && starts_[family] == 1) starts_[std::exchange(family, -1)] = 0;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(static_cast<std::size_t>(starts_.back()));
  for (std::int64_t i = std::ssize(family_); i-- > 0;) {
    if (family_[i] >= 0) members_[--starts_[family_[i]]] = i;
  }
}

void Copies::choose(std::int64_t row, const Block& block, Reach reach, bool own,
                    const Nearest& nearest, Choice& choice) const {
  const auto has_room = [&] { return std::ssize(choice.list) < nearest.ranks; };
  const auto take_family = [&](std::int64_t number, float gap) {
    if (std::ranges::find(choice.families, number) != choice.families.end()) return;
    choice.families.push_back(number);
    ByTime copies(between(members(number), block.column, block.column + block.columns), row, reach);
    for (std::int64_t j = copies.next(); j >= 0 && has_room(); j = copies.next()) {
      choice.list.push_back({gap, j});
    }
  };
  choice.list.clear();
  choice.families.clear();
  if (own && family(row) >= 0) take_family(family(row), 0);
  for (std::int64_t rank = 0; has_room() && rank < nearest.ranks; ++rank) {
    const Candidate found = nearest.get(block.slot + row, rank);
    if (found.index < 0 || family(found.index) < 0) {
      choice.list.push_back(found);
    } else {
      take_family(family(found.index), found.gap);
    }
  }
}

void Copies::prefer_nearest(const Block& block, Reach reach, bool own, Nearest& nearest) const {
  if (!any()) return;
  const auto settle = [&](std::int64_t first, std::int64_t count) {
    Choice choice;
    for (std::int64_t i = block.row + first; i < block.row + first + count; ++i) {
      choose(i, block, reach, own, nearest, choice);
      for (std::int64_t rank = 0; rank < std::ssize(choice.list); ++rank) {
        nearest.set(block.slot + i, rank, choice.list[rank]);
      }
    }
  };
  detail::share_on_host(job_, block.rows, 50 * static_cast<double>(nearest.ranks), settle);
}

double copy_rounding(bool raw, std::int64_t window) {
  return raw ? 0 : 1e-12 * std::sqrt(static_cast<double>(window));
}

}  // namespace locum::mp
