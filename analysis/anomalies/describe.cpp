// Finds a look-alike, and reads the kind and the extent of an anomaly from the difference.
#include "describe.hpp"

#include <cmath>

namespace locum::anomaly {
namespace {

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
    // The top of a hump is level too, but has no edges.
    const Rows wider = rows.widened(2 + rows.length() / 8).within(rows_);
    const double beside =
        (mean(residual({wider.start, rows.start})) + mean(residual({rows.end, wider.end}))) / 2;
    return squared(offset) > 2 * noise_ && rest - noise_ < squared(offset) / 6 &&
           beside / offset < 0.3;
  }
  /// Whether most of the rows are rougher than their look-alike, by a difference that turns from
  /// row to row, as noise does and a wave does not.
  bool is_noise(const Rows& rows) const {
    const ValueSpan part = residual(rows);
    double slopes = 0;
    for (std::size_t i = 1; i < part.size(); ++i) slopes += squared(part[i] - part[i - 1]);
    const auto usual_bend = [](ValueSpan values) { return quantile(bends(values), 0.6); };
    return quantile(bends(part), 0.5) > mean(bends(part)) / 3 && ratio(rows, usual_bend) > 1.7 &&
           misfit(bends(part), 0) > 1.7 * slopes;
  }
  /// A statistic of the rows, over that of their look-alike.
  double ratio(const Rows& rows, double (*statistic)(ValueSpan)) const {
    const double theirs = statistic(part_of(x_, {rows.start + shift_, rows.end + shift_}));
    return theirs > 0 ? statistic(part_of(x_, rows)) / theirs : HUGE_VAL;
  }

 private:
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

/// How far from `from` the second differences stay nearer to `inside` in size than to `outside`.
std::int64_t end_of_noise(const Values& x, std::int64_t from, std::int64_t direction, double inside,
                          double outside) {
  constexpr double patience = 12;
  std::int64_t end = from;
  double odds = 0;  // Their logarithm, since `end`, if the sizes are exponential.
  for (std::int64_t i = from; i > 0 && i + 1 < std::ssize(x) && odds > -patience; i += direction) {
    const double bend = std::abs(x[i - 1] - 2 * x[i] + x[i + 1]);
    if (std::isnan(bend)) continue;
    odds += std::min(2.0, std::log(outside / inside) + bend * (1 / outside - 1 / inside));
    if (odds > 0) end = i;
    odds = std::min(odds, 0.0);
  }
  return end;
}

Description classify(const Signal& signal, const Difference& difference, const Rows& rows) {
  const ValueSpan residual = difference.residual(rows);
  if (rows.length() <= longest_spike) return describe_spike(signal, rows, residual);
  if (difference.is_offset(rows)) return describe_level(signal, rows, mean(residual));
  if (difference.ratio(rows, spread_of) < 0.2) return as_flat(rows);
  return difference.is_noise(rows) ? as_noise(rows, true) : as_shape(rows);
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
  if (const auto row = difference.step_row()) return describe_step(signal, *row, difference.step());
  if (searched.length() <= 32) {
    if (const auto step = read_jump(signal, searched)) return *step;
  }
  const std::optional<Rows> worst = difference.worst_rows();
  // Where the cycle has slipped, the look-alike differs on one whole side, and not just here.
  if (!worst || !worst->overlaps(clue.windows)) return as_detected(clue, core);
  return classify(signal, difference, *worst);
}

std::optional<Description> read_noise(const Signal& signal, const Rows& rows) {
  const std::int64_t other = look_alike(signal, rows);
  if (other < 0) return std::nullopt;
  const Difference difference(signal, rows, other - rows.start);
  if (!difference.is_noise(rows)) return std::nullopt;
  const Values& x = signal.bridged;
  const double inside = roughness_of(part_of(x, rows));
  const double outside = inside / std::clamp(difference.ratio(rows, roughness_of), 1.7, 10.0);
  return as_noise({end_of_noise(x, rows.middle(), -1, inside, outside),
                   end_of_noise(x, rows.middle(), 1, inside, outside) + 1},
                  true);
}

}  // namespace locum::anomaly
