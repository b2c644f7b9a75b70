// Statistics of each window of a run of values, in which NaN is a gap.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace locum::anomaly {

using Values = std::vector<double>;
using ValueSpan = std::span<const double>;

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// These have a value for each whole window, which is a gap if the window holds one.
Values rolling_mean(ValueSpan values, std::int64_t width);
Values rolling_range(ValueSpan values, std::int64_t width);
Values rolling_deviation(ValueSpan values, std::int64_t width);

/// The mean of each `count` values in turn.
Values pooled(ValueSpan values, std::int64_t count);
/// Each value less the mean of those within `reach`. The ends become gaps.
Values centred(ValueSpan values, std::int64_t reach);
/// The mean of the known values within `reach` of each. Gaps stay gaps.
Values smoothed(ValueSpan values, std::int64_t reach);
/// The size of each second difference.
Values bends(ValueSpan values);
/// Each value less the median of the known ones among the seven around it. A step leaves no trace.
Values protrusions(ValueSpan values);

/// These pass over gaps, and are 0 if there is nothing else. A quantile is of a sample.
double mean(ValueSpan values);
double quantile(ValueSpan values, double share);
/// The sum of the squares about `level`.
double misfit(ValueSpan values, double level);
inline double squared(double value) { return std::isnan(value) ? 0 : value * value; }

}  // namespace locum::anomaly
