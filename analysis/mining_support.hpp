// Small pieces that the functions of mining.hpp share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "locum/kernel.hpp"
#include "locum/mining.hpp"
#include "locum/text.hpp"

namespace locum::analysis {

inline constexpr double no_distance = std::numeric_limits<double>::infinity();

/// What is wrong with a comparison of series that have these numbers of windows, if anything.
inline Fault comparison_fault(const Comparison& comparison, std::int64_t windows,
                              std::int64_t other_windows) {
  using detail::concat;
  if (!(comparison.p > 0) || std::isinf(comparison.p)) {
    return concat("p is ", comparison.p, ", and must be finite and above 0");
  }
  if (!comparison.raw && comparison.p != 2) return "only a raw distance can have a p other than 2";
  const auto mask_fault = [&](const std::vector<bool>& mask, std::int64_t wanted) -> Fault {
    if (mask.empty()) return std::nullopt;
    if (comparison.raw) return "a raw distance has no constant windows";
    if (std::ssize(mask) == wanted) return std::nullopt;
    return concat("a mask of constant windows has ", mask.size(), " entries, and needs ", wanted);
  };
  if (Fault fault = mask_fault(comparison.constant, windows)) return fault;
  return mask_fault(comparison.other_constant, other_windows);
}

inline Fault rank_fault(const MpdistRank& rank) {
  if (rank.exact.value_or(0) < 0) return detail::concat("the rank is ", *rank.exact);
  if (rank.share >= 0 && rank.share <= 1) return std::nullopt;
  return detail::concat("the share is ", rank.share, ", and must be from 0 to 1");
}

/// The rank among `distances` values, for two series with `samples` between them.
inline std::int64_t rank_among(const MpdistRank& rank, std::int64_t samples,
                               std::int64_t distances) {
  const double by_share = std::ceil(rank.share * static_cast<double>(samples));
  return std::min(rank.exact.value_or(static_cast<std::int64_t>(by_share)), distances - 1);
}

/// The largest finite distance, or infinity if there is none.
inline double largest_finite(std::span<const double> distances) {
  double largest = -1;
  for (const double one : distances) largest = one < no_distance ? std::max(largest, one) : largest;
  if (largest < 0) return no_distance;
  return largest;
}

/// The samples of a real series.
inline std::vector<double> as_doubles(const ArrayView& series) {
  std::vector<double> samples(static_cast<std::size_t>(series.size()));
  with_type(series.dtype(), [&]<class T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      const T* data = series.data<T>();
      const std::int64_t stride = series.strides()[series.rank() - 1];
      for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
        samples[i] = static_cast<double>(data[i * stride]);
      }
    }
  });
  return samples;
}

}  // namespace locum::analysis
