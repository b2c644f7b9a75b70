// Rolling statistics, in time that does not grow with the window.
#include "rolling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace locum::anomaly {
namespace {

/// Each window is the end of one block and the start of the next. Nothing is ever subtracted, so a
/// spike or a gap leaves no trace in the windows after it.
template <class Combine>
Values fold_windows(ValueSpan values, std::int64_t width, const Combine& combine) {
  const std::int64_t count = std::max<std::int64_t>(std::ssize(values) - width + 1, 0);
  Values result(static_cast<std::size_t>(count));
  for (std::int64_t block = 0; block < count; block += width) {
    double end = values[block + width - 1];
    for (std::int64_t i = block + width - 1; i >= block; --i) {
      if (i < block + width - 1) end = combine(end, values[i]);
      if (i < count) result[i] = end;
    }
    double start = 0;
    for (std::int64_t i = block + 1; i < std::min(block + width, count); ++i) {
      start = i == block + 1 ? values[i + width - 1] : combine(start, values[i + width - 1]);
      result[i] = combine(result[i], start);
    }
  }
  return result;
}

}  // namespace

Values rolling_mean(ValueSpan values, std::int64_t width) {
  Values result = fold_windows(values, width, std::plus<>());
  const double share = 1 / static_cast<double>(width);
  for (double& sum : result) sum *= share;
  return result;
}

Values rolling_range(ValueSpan values, std::int64_t width) {
  // A gap is higher than any value, and so shows in the greatest.
  Values raised(values.begin(), values.end());
  for (double& value : raised) value = std::isnan(value) ? HUGE_VAL : value;
  Values result = fold_windows(raised, width, [](double a, double b) { return std::max(a, b); });
  const Values low = fold_windows(raised, width, [](double a, double b) { return std::min(a, b); });
  std::ranges::transform(result, low, result.begin(),
                         [](double a, double b) { return std::isinf(a) ? gap : a - b; });
  return result;
}

Values rolling_deviation(ValueSpan values, std::int64_t width) {
  Values squares(values.begin(), values.end());
  for (double& value : squares) value *= value;
  Values result = rolling_mean(squares, width);
  std::ranges::transform(
      result, rolling_mean(values, width), result.begin(),
      [](double square, double middle) { return std::sqrt(std::abs(square - middle * middle)); });
  return result;
}

Values pooled(ValueSpan values, std::int64_t count) {
  Values result(values.size() / static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < std::ssize(result); ++i) {
    const auto first = values.begin() + i * count;
    result[i] = std::accumulate(first, first + count, 0.0) / static_cast<double>(count);
  }
  return result;
}

Values centred(ValueSpan values, std::int64_t reach) {
  const Values middle = rolling_mean(values, 2 * reach + 1);
  Values result(values.size(), gap);
  for (std::int64_t i = 0; i < std::ssize(middle); ++i) {
    result[i + reach] = values[i + reach] - middle[i];
  }
  return result;
}

Values smoothed(ValueSpan values, std::int64_t reach) {
  const std::int64_t size = std::ssize(values);
  Values result(values.begin(), values.end());
  double sum = 0;
  double count = 0;
  const auto add = [&](std::int64_t i, double sign) {
    if (i < 0 || i >= size || std::isnan(values[i])) return;
    sum += sign * values[i];
    count += sign;
  };
  for (std::int64_t i = -reach; reach > 0 && i < size; ++i) {
    add(i + reach, 1);
    add(i - reach - 1, -1);
    if (i >= 0 && !std::isnan(values[i])) result[i] = sum / count;
  }
  return result;
}

Values bends(ValueSpan values) {
  Values result(std::max<std::size_t>(values.size(), 2) - 2);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = std::abs(values[i] - 2 * values[i + 1] + values[i + 2]);
  }
  return result;
}

Values protrusions(ValueSpan values) {
  constexpr std::int64_t reach = 3;
  Values result(values.size(), gap);
  std::array<double, 2 * reach + 1> sorted{};
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    // As many on each side, or else a slope would stand out beside a gap or an end.
    std::size_t count = 0;
    const auto insert = [&](double value) {
      std::size_t at = count++;
      for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
      sorted[at] = value;
    };
    insert(values[i]);
    for (std::int64_t k = 1; k <= std::min({reach, i, std::ssize(values) - 1 - i}); ++k) {
      if (std::isnan(values[i - k] + values[i + k])) continue;
      insert(values[i - k]);
      insert(values[i + k]);
    }
    result[i] = values[i] - sorted[count / 2];
  }
  // By Tukey's rule, an end may lie anywhere from level with the next to well along their slope.
  const auto settle_end = [&](std::int64_t end, std::int64_t inward) {
    const double next = values[end + inward] - result[end + inward];
    const double onward = 3 * next - 2 * (values[end + 2 * inward] - result[end + 2 * inward]);
    if (std::isnan(onward)) return;
    result[end] =
        values[end] - std::clamp(values[end], std::min(next, onward), std::max(next, onward));
  };
  if (values.size() > reach) {
    settle_end(0, 1);
    settle_end(std::ssize(values) - 1, -1);
  }
  return result;
}

double mean(ValueSpan values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

double misfit(ValueSpan values, double level) {
  double sum = 0;
  for (const double value : values) sum += squared(value - level);
  return sum;
}

double quantile(ValueSpan values, double share) {
  // The steps are uneven, so that they cannot keep time with a cycle.
  const std::size_t longest_step = 1 + values.size() / 4096;
  Values sample;
  std::uint32_t noise = 1;
  for (std::size_t i = 0; i < values.size(); i += 1 + (noise >> 8) % longest_step) {
    noise = noise * 1664525 + 1013904223;
    if (!std::isnan(values[i])) sample.push_back(values[i]);
  }
  if (sample.empty()) return 0;
  const auto rank = static_cast<std::int64_t>(share * static_cast<double>(sample.size() - 1));
  std::nth_element(sample.begin(), sample.begin() + rank, sample.end());
  return sample[rank];
}

}  // namespace locum::anomaly
