// Finds a look-alike, and reads the kind and the extent of an anomaly from the difference.
#include "describe.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "locum/text.hpp"

namespace locum::anomaly {
namespace {

using detail::concat;

constexpr std::int64_t longest_spike = 5;

std::string in_digits(double value, int digits) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  // Read back, so that 12345 is written 12300 and not 1.23e+04.
  *std::to_chars(text.data(), end - 1, value, std::chars_format::general, digits).ptr = 0;
  const double size = std::abs(value);
  if (size < std::pow(10, digits) || !(size < 1e9)) return text.data();
  return concat(std::llround(value));
}

std::string amount(const Signal& signal, double units) {
  return in_digits(std::abs(units) * signal.scale, 3);
}

ValueSpan part_of(const Values& values, const Rows& rows) {
  return ValueSpan(values).subspan(rows.start, rows.length());
}

/// The rows just before some others, and those just after.
std::array<Rows, 2> surroundings(const Signal& signal, const Rows& rows) {
  const std::int64_t reach = std::min(std::max<std::int64_t>(32, rows.length()), signal.size() / 8);
  const Rows all = rows.widened(reach).within(signal.all());
  return {Rows{all.start, rows.start}, Rows{rows.end, all.end}};
}

/// Adds, for each shift, how ill some of the rows of `side` fit, whatever the level.
void add_misfit(const Values& x, const Rows& side, const Rows& shifts, Values& misfit) {
  Values sums(misfit.size());
  double count = 0;
  for (std::int64_t row = side.start; row < side.end; row += 1 + side.length() / 48) {
    if (std::isnan(x[row])) continue;
    ++count;
    const double own = x[row];
    const ValueSpan others = part_of(x, {row + shifts.start, row + shifts.end});
    for (std::size_t k = 0; k < misfit.size(); ++k) {
      sums[k] += others[k] - own;
      misfit[k] += (others[k] - own) * (others[k] - own);
    }
  }
  for (std::size_t k = 0; count > 0 && k < misfit.size(); ++k) {
    misfit[k] -= sums[k] * sums[k] / count;
  }
}

/// The difference between some rows and their look-alike.
class Difference {
 public:
  Difference(const Signal& signal, const Rows& rows, std::int64_t shift)
      : x_(signal.bridged), rows_(rows), shift_(shift) {
    const auto [before, after] = surroundings(signal, rows);
    const Values left = raw(before);
    const Values right = raw(after);
    // At an end of the series, or beside a gap, one side must do for both.
    const auto is_seen = [](const Values& side) {
      return std::ranges::count_if(side, [](double x) { return !std::isnan(x); }) >= 3;
    };
    before_ = mean(is_seen(left) ? left : right);
    after_ = mean(is_seen(right) ? right : left);
    noise_ = std::max(misfit(left, before_) + misfit(right, after_), 1e-300) /
             static_cast<double>(std::max<std::size_t>(left.size() + right.size(), 1));
    values_ = raw(rows);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(values_.size());
      residual_.push_back(values_[i] - before_ - share * step());
    }
  }

  double step() const { return after_ - before_; }

  /// The first row at a new level, if one step explains the difference.
  std::optional<std::int64_t> step_row() const {
    double cost = misfit(values_, after_);
    std::pair best{cost, rows_.start};
    for (std::int64_t i = 0; i < rows_.length(); ++i) {
      cost += squared(values_[i] - before_) - squared(values_[i] - after_);
      best = std::min(best, {cost, rows_.start + i + 1});
    }
    const double allowed =
        static_cast<double>(rows_.length()) * (2 * noise_ + squared(step()) / 32);
    const bool clear = squared(step()) > 9 * noise_ && best.first < misfit(residual_, 0) / 2;
    return clear && best.first < allowed ? std::optional(best.second) : std::nullopt;
  }

  /// The run of rows that differs most, if any differs by more than the surroundings do.
  std::optional<Rows> worst_rows() const {
    const double usual = misfit(residual_, 0) / static_cast<double>(rows_.length());
    const double allowance = std::max(2 * noise_, usual / 4);
    double best = 10 * noise_;
    std::optional<Rows> worst;
    double sum = 0;
    for (std::int64_t first = 0, i = 0; i < rows_.length(); ++i) {
      sum += squared(residual_[i]) - allowance;
      if (sum > best) worst = {rows_.start + first, rows_.start + i + 1};
      best = std::max(best, sum);
      if (sum <= 0) first = i + 1;
      sum = std::max(sum, 0.0);
    }
    return worst;
  }

  ValueSpan residual(const Rows& rows) const {
    return part_of(residual_, {rows.start - rows_.start, rows.end - rows_.start});
  }
  /// Whether most of the difference there is one of level.
  bool is_offset(const Rows& rows) const {
    const double offset = mean(residual(rows));
    const double rest = misfit(residual(rows), offset) / static_cast<double>(rows.length());
    return squared(offset) > 2 * noise_ && rest - noise_ < squared(offset) / 6;
  }
  /// Whether the difference there changes from row to row, as noise does.
  bool is_jagged(const Rows& rows) const {
    return misfit(bends(residual(rows)), 0) > 2 * misfit(residual(rows), 0);
  }
  /// A statistic of the rows, over that of their look-alike.
  double ratio(const Rows& rows, double (*statistic)(ValueSpan)) const {
    const double theirs = statistic(part_of(x_, {rows.start + shift_, rows.end + shift_}));
    return theirs > 0 ? statistic(part_of(x_, rows)) / theirs : HUGE_VAL;
  }

 private:
  static double squared(double x) { return std::isnan(x) ? 0 : x * x; }
  static double misfit(ValueSpan values, double level) {
    double sum = 0;
    for (const double value : values) sum += squared(value - level);
    return sum;
  }
  Values raw(const Rows& rows) const {
    Values result;
    for (std::int64_t row = rows.start; row < rows.end; ++row) {
      result.push_back(x_[row] - x_[row + shift_]);
    }
    return result;
  }

  const Values& x_;
  Rows rows_;
  std::int64_t shift_;
  double before_ = 0;  ///< The mean difference before the rows.
  double after_ = 0;
  double noise_ = 0;  ///< The mean square of what those two leave.
  Values values_;
  Values residual_;  ///< `values_`, less a line from `before_` to `after_`.
};

double roughness_of(ValueSpan values) { return mean(bends(values)); }
double spread_of(ValueSpan values) { return quantile(values, 0.9) - quantile(values, 0.1); }

Description as_shape(const Rows& rows) {
  return {rows, AnomalyKind::shape, "a shape unlike the rest of the series"};
}
Description as_flat(const Rows& rows) { return {rows, AnomalyKind::flat, "flatter than usual"}; }
Description as_noise(const Rows& rows, bool more) {
  return {rows, AnomalyKind::noise, more ? "noisier than usual" : "less noisy than usual"};
}

/// For want of a look-alike, what the detector itself is made to see.
Description as_detected(const Clue& clue, const Rows& rows) {
  switch (clue.detector.measure) {
    case Measure::calm:
    case Measure::stuck:
      return as_flat(rows);
    case Measure::smoothness:
      return as_noise(rows, false);
    case Measure::roughness:
      return clue.resolved() ? as_noise(rows, true) : as_shape(rows);
    default:
      return as_shape(rows);
  }
}

Description classify(const Signal& signal, const Difference& difference, const Rows& rows) {
  const ValueSpan residual = difference.residual(rows);
  if (rows.length() <= longest_spike) {
    double size = 0;
    for (const double value : residual) size = std::abs(value) > std::abs(size) ? value : size;
    return {rows, AnomalyKind::spike,
            concat("a spike ", size > 0 ? "up" : "down", " by about ", amount(signal, size))};
  }
  if (difference.is_offset(rows)) return describe_level(signal, rows, mean(residual));
  if (difference.ratio(rows, spread_of) < 0.2) return as_flat(rows);
  if (difference.ratio(rows, roughness_of) > 1.7 && difference.is_jagged(rows)) {
    return as_noise(rows, true);
  }
  return as_shape(rows);
}

}  // namespace

std::int64_t look_alike(const Signal& signal, const Rows& rows) {
  const auto [before, after] = surroundings(signal, rows);
  const Rows whole{before.start, after.end};
  const std::int64_t reach = std::max<std::int64_t>(1 << 14, 4 * whole.length());
  const bool from_normal = signal.normal_until >= 4 * whole.length();
  const Rows source = from_normal ? Rows{signal.normal_until - 2 * reach, signal.normal_until}
                                  : whole.widened(reach);
  const Rows places = source.within(signal.all());
  const Rows shifts{places.start - whole.start, places.end - whole.end + 1};

  Values misfit(static_cast<std::size_t>(shifts.length()));
  add_misfit(signal.bridged, before, shifts, misfit);
  add_misfit(signal.bridged, after, shifts, misfit);
  std::pair<double, std::int64_t> best{HUGE_VAL, -1};
  for (std::int64_t shift = shifts.start; shift < shifts.end; ++shift) {
    const double here = misfit[shift - shifts.start];
    const bool apart = std::abs(shift) >= std::max(rows.end - whole.start, whole.end - rows.start);
    if (apart && here < best.first && !std::isnan(signal.bridged[rows.middle() + shift])) {
      best = {here, rows.start + shift};
    }
  }
  return best.second;
}

Description describe(const Signal& signal, const Clue& clue, const Rows& core) {
  const Rows searched = core.joined(clue.windows).widened(2).within(signal.all());
  const std::int64_t other = look_alike(signal, searched);
  if (other < 0) return as_detected(clue, core);
  const Difference difference(signal, searched, other - searched.start);
  if (clue.detector.needs_whole_window()) {
    if (difference.ratio(core, spread_of) < 0.3) return as_flat(core);
    return difference.ratio(core, roughness_of) < 0.7 ? as_detected(clue, core) : as_shape(core);
  }
  if (const auto row = difference.step_row()) {
    const double step = difference.step();
    return {Rows{*row - 1, *row + 1}.within(signal.all()), AnomalyKind::level,
            concat("steps ", step > 0 ? "up" : "down", " by about ", amount(signal, step)), step};
  }
  const std::optional<Rows> worst = difference.worst_rows();
  return worst ? classify(signal, difference, *worst) : as_detected(clue, core);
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

}  // namespace locum::anomaly
