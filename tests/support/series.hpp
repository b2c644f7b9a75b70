// Seeded series, and the parts of a brute-force matrix profile that shares no code with the
// library.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace locum::test {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The minimal standard generator's first `count` values, in (0, 1).
std::vector<double> uniform(std::int64_t count);

inline constexpr std::string_view series_kinds[] = {"walk",     "noise",  "sine",   "flat",
                                                    "periodic", "spiky",  "gaps",   "decay",
                                                    "steps",    "scales", "levels", "bursts"};

std::vector<double> make_series(std::string_view kind, std::int64_t count, std::int64_t window,
                                std::uint64_t seed = 1);

/// The windows of a series, z-normalised in extended precision, or else raw.
class Windows {
 public:
  template <class T>
  Windows(const std::vector<T>& series, std::int64_t window, bool raw = false)
      : series_(series.begin(), series.end()), window_(window), raw_(raw) {}

  std::int64_t count() const { return std::ssize(series_) - window_ + 1; }
  /// Empty if the window is not finite, and zeros if it is constant.
  std::vector<double> shape(std::int64_t index) const;
  std::vector<std::vector<double>> shapes() const;

 private:
  std::vector<long double> series_;
  std::int64_t window_;
  bool raw_;
};

/// Infinite if either is empty.
double squared_distance(const std::vector<double>& a, const std::vector<double>& b);

/// The least squared distance to one of `columns` from `first` to before `end`.
double least_squared_distance(const std::vector<double>& row,
                              const std::vector<std::vector<double>>& columns, std::int64_t first,
                              std::int64_t end);

/// How far the squared distance of `row`'s neighbour may exceed the best one's.
double allowed_excess(double best, const std::vector<double>& row, bool f32, bool raw);

}  // namespace locum::test
