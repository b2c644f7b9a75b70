// Which series a multi-dimensional motif lies in, and how many bits it saves.
#include <numbers>
#include <numeric>

#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"
#include "platform/float_mode.hpp"

namespace locum {
namespace {
namespace subspaces {

using detail::concat;
using namespace analysis;

Fault fault_in(const Input& series, const SubspaceOptions& options) {
  if (series.rank() != 2 || series.dtype() == DType::c64 || series.dtype() == DType::c128) {
    return concat("the series must be the rows of a real array, and are ",
                  to_string(series.dtype()), " of the shape ", to_string(series.shape()));
  }
  if (options.window < 3) return concat("the window is ", options.window, ", and the least is 3");
  for (const std::int64_t first : {options.index, options.neighbor}) {
    if (first < 0 || first > series.shape()[1] - options.window) {
      return concat("no window of ", options.window, " starts at ", first, " in ",
                    series.shape()[1], " samples");
    }
  }
  if (options.bits < 1 || options.bits > 52) {
    return concat("levels have ", options.bits, " bits, and must have from 1 to 52");
  }
  const std::int64_t windows = series.shape()[1] - options.window + 1;
  return comparison_fault(options.comparison, series.shape()[0] * windows, 0);
}

void z_normalize(std::span<double> window) {
  const auto size = static_cast<double>(window.size());
  const double first = window[0];
  double spread = 0;
  for (double& sample : window) spread = std::max(spread, std::abs(sample -= first));
  if (spread == 0) return;
  for (double& sample : window) sample /= spread;
  const double mean = std::accumulate(window.begin(), window.end(), 0.0) / size;
  for (double& sample : window) sample -= mean;
  const double squares = std::inner_product(window.begin(), window.end(), window.begin(), 0.0);
  for (double& sample : window) sample /= std::sqrt(squares / size);
}

std::function<void(std::span<double>)> default_levels(const ArrayView& series,
                                                      const SubspaceOptions& options) {
  const double top = std::ldexp(1.0, options.bits) - 1;
  if (!options.comparison.raw) {
    return [top](std::span<double> samples) {
      for (double& sample : samples) {
        const double below = std::erfc(-sample / std::numbers::sqrt2) / 2;
        sample = std::clamp(std::ceil(below * (top + 1)) - 1, 0.0, top);
      }
    };
  }
  double least = no_distance;
  double most = -no_distance;
  for (std::int64_t row = 0; row < series.shape()[0]; ++row) {
    for (const double sample : as_doubles(series.slice(0, row, 1))) {
      if (!std::isfinite(sample)) continue;
      least = std::min(least, sample);
      most = std::max(most, sample);
    }
  }
  return [=](std::span<double> samples) {
    for (double& sample : samples) {
      sample = least < most ? std::nearbyint((sample - least) / (most - least) * top) : 0;
    }
  };
}

/// The levels of the first time's windows less those of the second's, series after series.
std::vector<double> level_differences(const Input& series, const SubspaceOptions& options) {
  mp::require(fault_in(series, options));
  const ArrayView all = series.view();
  if (all.data() == nullptr && all.size() > 0) mp::require("the series is a null pointer");
  const auto discretize = options.discretize ? options.discretize : default_levels(all, options);
  const std::vector<bool>& constant = options.comparison.constant;
  const std::int64_t windows = all.shape()[1] - options.window + 1;
  const auto levels_at = [&](std::int64_t first) {
    std::vector<double> levels;
    for (std::int64_t row = 0; row < all.shape()[0]; ++row) {
      std::vector<double> window = as_doubles(all.slice(0, row, 1).slice(1, first, options.window));
      const bool masked = !constant.empty() && constant[row * windows + first];
      for (double& sample : window) sample = std::isfinite(sample) && !masked ? sample : 0;
      if (!options.comparison.raw) z_normalize(window);
      levels.insert(levels.end(), window.begin(), window.end());
    }
    discretize(levels);
    return levels;
  };
  std::vector<double> differences = levels_at(options.index);
  const std::vector<double> other = levels_at(options.neighbor);
  for (std::size_t i = 0; i < other.size(); ++i) {
    differences[i] -= other[i];
    if (!std::isfinite(differences[i])) mp::require("a sample's level is not finite");
  }
  return differences;
}

}  // namespace subspaces
}  // namespace

std::vector<std::int64_t> subspace(const Input& series, const SubspaceOptions& options) {
  const os::DefaultFloatMode float_mode;
  const std::vector<double> differences = subspaces::level_differences(series, options);
  std::vector<double> cost(static_cast<std::size_t>(series.shape()[0]));
  for (std::int64_t i = 0; i < std::ssize(differences); ++i) {
    cost[i / options.window] += std::pow(std::abs(differences[i]), options.comparison.p);
  }
  std::vector<std::int64_t> rows(cost.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::int64_t row) { return std::pair(cost[row], row); });
  return rows;
}

double description_length(const Input& series, std::span<const std::int64_t> rows,
                          const SubspaceOptions& options) {
  const os::DefaultFloatMode float_mode;
  const std::vector<double> differences = subspaces::level_differences(series, options);
  std::vector<bool> seen(static_cast<std::size_t>(series.shape()[0]));
  std::vector<double> coded;
  for (const std::int64_t row : rows) {
    if (row < 0 || row >= std::ssize(seen) || seen[row]) {
      mp::require(detail::concat("row ", row, " is repeated, or is not one of the series"));
    }
    seen[row] = true;
    const auto first = differences.begin() + row * options.window;
    coded.insert(coded.end(), first, first + options.window);
  }
  // A difference is an index into a table of the distinct ones. All else is stored plainly.
  const auto count = static_cast<double>(coded.size());
  std::ranges::sort(coded);
  const auto distinct =
      static_cast<double>(std::unique(coded.begin(), coded.end()) - coded.begin());
  const double plain = 2 * static_cast<double>(differences.size()) - count + distinct;
  return plain * options.bits + count * std::log2(std::max(distinct, 1.0));
}

}  // namespace locum
