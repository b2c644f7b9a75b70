// Compares a stream's newest window with each earlier one, in constant time for each.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "locum/stream.hpp"
#include "recent.hpp"

namespace locum::analysis {

enum class WindowKind : std::uint8_t { ordinary, constant, gap };

/// A window is known by its age: the newest is 0. Pairs are ranked by a key, which rises with
/// their distance and is cheaper to find.
///
/// Each lag has a running sum, which is stepped on from the pair one sample earlier, and a bound on
/// the rounding error in it. A sum is computed afresh when that bound passes about 1e-9, as it does
/// when a spike leaves the window. One more is on every sample, in turn, so that none is ever older
/// than the history and nothing drifts.
class StreamMetric {
 public:
  static std::unique_ptr<StreamMetric> create(const StreamOptions& options);
  virtual ~StreamMetric() = default;

  /// Throws if `sample` is past the metric's range. It changes nothing.
  virtual void check(double /*sample*/) const {}
  void add_sample(double sample);
  /// Takes the latest samples as a window.
  virtual void add_window(WindowKind kind) = 0;
  /// The key of the newest window and each of the others, by age, from the first outside the
  /// exclusion zone. It must follow every `add_window`, except those before its first call.
  std::span<const double> compare(std::int64_t windows, std::int64_t first_lag);

  /// Computed directly. Neither window has a gap.
  virtual double distance(std::int64_t age, std::int64_t other_age) const = 0;
  virtual double key_of(double distance) const = 0;
  /// What a key must be under to count as less than `key`, and not as a tie.
  virtual double clearly_under(double key) const = 0;

 protected:
  explicit StreamMetric(const StreamOptions& options);

  /// Steps the sums of the lags from `first` to before `end`. Says whether any is now in doubt.
  virtual bool step(std::int64_t first, std::int64_t end) = 0;
  virtual bool in_doubt(std::int64_t lag) const = 0;
  virtual double direct_sum(std::int64_t lag) const = 0;
  /// The key of each lag from `first` on, in `keys_` or wherever they already are.
  virtual std::span<const double> keys(std::int64_t first) = 0;

  std::int64_t window_;
  std::int64_t most_windows_;
  /// A gap repeats the sample before it, so that the sums can step over it.
  Recent<double> samples_;
  std::vector<double> sums_;
  std::vector<double> errors_;  ///< In units of one rounding.
  std::vector<double> keys_;

 private:
  void restart(std::int64_t lag);

  std::int64_t turn_ = 0;
};

/// Tells whether any of many numbers is negative, in a way that compilers vectorise.
class AnyNegative {
 public:
  void add(double value) { bits_ |= std::bit_cast<std::uint64_t>(value); }
  explicit operator bool() const { return (bits_ >> 63) != 0; }

 private:
  std::uint64_t bits_ = 0;
};

/// The size of a history without bound.
inline constexpr std::int64_t endless = std::int64_t{1} << 62;

}  // namespace locum::analysis
