// Fits spikes, steps and levels to a few rows.
#include "readings.hpp"

#include <charconv>
#include <cmath>

#include "locum/text.hpp"

namespace locum::anomaly {
namespace {

using detail::concat;

std::string in_digits(double value, int digits) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  *std::to_chars(text.data(), end - 1, value, std::chars_format::general, digits).ptr = 0;
  const double size = std::abs(value);
  if (size < std::pow(10, digits) || !(size < 1e9)) return text.data();
  return concat(std::llround(value));  // 12345, and not 1.23e+04.
}

std::string amount(const Signal& signal, double units) {
  return in_digits(std::abs(units) * signal.scale, 3);
}

/// The run of rows that `level` fits better than `usual` does, by the most.
Rows nearer_to(const Values& x, const Rows& rows, double level, double usual) {
  Rows best{rows.start, rows.start};
  double most = 0;
  double gain = 0;
  for (std::int64_t first = rows.start, row = first; row < rows.end; ++row) {
    gain += squared(x[row] - usual) - squared(x[row] - level);
    if (gain > most) best = {first, row + 1};
    most = std::max(most, gain);
    if (gain <= 0) first = row + 1;
    gain = std::max(gain, 0.0);
  }
  return best;
}

/// The mean square about the mean.
double variance(ValueSpan values) {
  return misfit(values, mean(values)) /
         static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

}  // namespace

std::array<Rows, 2> surroundings(const Signal& signal, const Rows& rows) {
  const std::int64_t reach = std::min(std::max<std::int64_t>(32, rows.length()), signal.size() / 8);
  const Rows all = rows.widened(reach).within(signal.all());
  return {Rows{all.start, rows.start}, Rows{rows.end, all.end}};
}

Description describe_spike(const Signal& signal, const Rows& rows, ValueSpan heights) {
  double size = 0;
  for (const double value : heights) size = std::abs(value) > std::abs(size) ? value : size;
  return {rows, AnomalyKind::spike,
          concat("a spike ", size > 0 ? "up" : "down", " by about ", amount(signal, size))};
}

Description describe_step(const Signal& signal, std::int64_t row, double step) {
  // At an end of the series, nothing shows that it lasts.
  if (const bool first = row <= 2; first || row >= signal.size() - 2) {
    const std::int64_t inner = std::clamp<std::int64_t>(row, 1, signal.size() - 1);
    return describe_spike(signal, first ? Rows{0, inner} : Rows{inner, signal.size()},
                          std::array{first ? -step : step});
  }
  return {{row - 1, row + 1},
          AnomalyKind::level,
          concat("steps ", step > 0 ? "up" : "down", " by about ", amount(signal, step)),
          step};
}

Description describe_stuck(const Signal& signal, const Rows& run) {
  // A run may start in a filled gap.
  std::int64_t row = run.start;
  while (row + 1 < run.end && std::isnan(signal.values[row])) ++row;
  return {run, AnomalyKind::flat, "stuck at " + in_digits(signal.original(row), 6)};
}

Description describe_level(const Signal& signal, const Rows& rows, double by) {
  return {rows, AnomalyKind::level,
          concat("about ", amount(signal, by), by > 0 ? " higher" : " lower", " than usual")};
}

std::optional<Description> read_spike(const Signal& signal, const Rows& rows) {
  if (rows.length() > longest_spike) return std::nullopt;
  const ValueSpan around = part_of(signal.values, rows.widened(3).within(signal.all()));
  const Values heights = protrusions(around);
  const double range = quantile(around, 1) - quantile(around, 0);
  const bool tall =
      std::ranges::any_of(heights, [&](double one) { return std::abs(one) > range / 3; });
  return tall ? std::optional(describe_spike(signal, rows, heights)) : std::nullopt;
}

std::optional<Description> read_jump(const Signal& signal, const Rows& rows) {
  const Values& x = signal.bridged;
  const auto [before, after] = surroundings(signal, rows);
  std::int64_t row = 0;
  double step = 0;
  double second = 0;
  for (std::int64_t i = before.start + 1; i < after.end; ++i) {
    double change = x[i] - x[i - 1];
    if (std::abs(change) > std::abs(step)) {
      std::swap(change, step);
      row = i;
    }
    second = std::max(second, std::abs(change));
  }
  if (row < rows.start || row >= rows.end || std::abs(step) <= 2.5 * second) return std::nullopt;
  const double lasting = mean(part_of(x, {row, after.end})) - mean(part_of(x, {before.start, row}));
  if (lasting / step < 0.5) return std::nullopt;
  return describe_step(signal, row, step);
}

std::optional<Description> read_level(const Signal& signal, const Rows& rows) {
  constexpr std::int64_t shortest = 12;
  const Values& x = signal.bridged;
  const auto [before, after] = surroundings(signal, rows);
  if (std::min(before.length(), after.length()) < shortest) return std::nullopt;
  const double left = mean(part_of(x, before));
  const double right = mean(part_of(x, after));
  const auto spread = [&](const Rows& part) {
    return variance(part_of(x, part)) + squared(signal.quantum / 4);
  };
  const double noise = (spread(before) + spread(after)) / 2;
  // The second differences of white noise are twice its deviation in size.
  if (squared(mean(bends(part_of(x, before))) + signal.quantum) < 2 * noise) return std::nullopt;
  const auto is_steady = [&](const Rows& part) {
    const double ratio = spread(part) / noise;
    return part.length() >= shortest && ratio > 0.5 && ratio < 1.6;
  };

  if (squared(right - left) > noise / 3) {
    const std::int64_t row = nearer_to(x, {rows.start, after.end}, right, left).start;
    if (!is_steady({before.start, row}) || !is_steady({row, after.end})) return std::nullopt;
    return describe_step(signal, row, right - left);
  }
  const double usual = (left + right) / 2;
  double level = mean(part_of(x, rows));
  Rows run = rows;
  for (int turn = 0; turn < 3 && run.length() > 0; ++turn) {
    run = nearer_to(x, rows, level, usual);
    level = mean(part_of(x, run));
  }
  if (!is_steady(run) || squared(level - usual) < noise / 3) return std::nullopt;
  return describe_level(signal, run, level - usual);
}

}  // namespace locum::anomaly
