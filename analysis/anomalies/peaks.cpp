// Picks peaks from a curve, and judges each by the drop to the next.
#include "peaks.hpp"

#include <cmath>
#include <numeric>

namespace locum::anomaly {
namespace {

/// The most peaks that may stand out together.
std::size_t largest_group(std::int64_t rows) {
  return static_cast<std::size_t>(std::clamp<std::int64_t>(rows / 1500, 12, 100));
}
/// How many peaks after a drop show how steeply ordinary ones fall.
constexpr std::size_t tail_length = 12;

std::int64_t count_known(ValueSpan values) {
  return std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
}

/// Works on blocks, of which `reach` make the least distance between peaks.
class PeakPicker {
 public:
  PeakPicker(ValueSpan curve, std::int64_t separation, double background)
      : curve_(curve),
        block_(std::max<std::int64_t>(1, separation / reach)),
        background_(background),
        tops_(static_cast<std::size_t>((std::ssize(curve) + block_ - 1) / block_)),
        claimed_(tops_.size()) {
    for (std::int64_t k = 0; k < blocks(); ++k) {
      for (const double value : values_of(k)) tops_[k] = std::max(tops_[k], value);
    }
  }

  /// Each has its first window and one past its last, in place of rows.
  std::vector<Peak> pick(std::int64_t count) {
    std::vector<std::int64_t> summits;
    for (std::int64_t k = 0; k < blocks(); ++k) {
      const Rows near = Rows{k, k + 1}.widened(reach / 2).within({0, blocks()});
      const double top = *std::max_element(tops_.begin() + near.start, tops_.begin() + near.end);
      if (top > 0 && tops_[k] == top) summits.push_back(k);
    }
    std::ranges::stable_sort(summits, std::greater<>(), [&](std::int64_t k) { return tops_[k]; });
    std::vector<Peak> peaks;
    for (const std::int64_t summit : summits) {
      if (!claimed_[summit] && std::ssize(peaks) < count) peaks.push_back(claim(summit));
    }
    return peaks;
  }

 private:
  static constexpr std::int64_t reach = 4;

  std::int64_t blocks() const { return std::ssize(tops_); }
  ValueSpan values_of(std::int64_t k) const {
    return curve_.subspan(k * block_, std::min(block_, std::ssize(curve_) - k * block_));
  }

  /// The farthest block that is joined to `from` by blocks at `level` or above.
  std::int64_t farthest(std::int64_t from, std::int64_t direction, double level) const {
    for (std::int64_t k = from + direction;
         k >= 0 && k < blocks() && !claimed_[k] && std::abs(k - from) < reach; k += direction) {
      if (tops_[k] >= level) from = k;
    }
    return from;
  }

  /// A long oddity is one peak, or else it would be its own rival.
  Peak claim(std::int64_t summit) {
    const double height = tops_[summit];
    const double level = std::min(height, (height + background_) / 2) * (1 - 1e-6);
    const Rows run{farthest(summit, -1, level), farthest(summit, 1, level) + 1};
    const Rows taken = run.widened(reach).within({0, blocks()});
    std::fill(claimed_.begin() + taken.start, claimed_.begin() + taken.end, true);
    Rows windows{run.start * block_, std::min<std::int64_t>(run.end * block_, std::ssize(curve_))};
    while (!(curve_[windows.start] >= level)) ++windows.start;
    while (!(curve_[windows.end - 1] >= level)) --windows.end;
    return {height, windows};
  }

  ValueSpan curve_;
  std::int64_t block_;
  double background_;
  Values tops_;
  std::vector<bool> claimed_;
};

Peaks longest_runs(const Detector& detector, const Signal& signal, std::int64_t count) {
  constexpr double by_chance = 6;  // Added to each length, so that short runs hardly differ.
  Peaks peaks{detector};
  const auto keep_longest = [&] {
    std::ranges::stable_sort(peaks.highest, std::greater<>(), &Peak::height);
    peaks.highest.resize(std::min(peaks.highest.size(), static_cast<std::size_t>(count)));
  };
  double least = 0;
  for (std::int64_t start = 0, end = 1; end <= signal.size(); ++end) {
    if (end < signal.size() && signal.bridged[end] == signal.bridged[start]) continue;
    const Peak run{static_cast<double>(end - start) + by_chance, {start, end}};
    if (end <= signal.normal_until) {
      peaks.normal_height = std::max(peaks.normal_height, run.height);
    } else if (run.height > least && !std::isnan(signal.bridged[start])) {
      peaks.highest.push_back(run);
    }
    start = end;
    if (std::ssize(peaks.highest) < 2 * count) continue;
    keep_longest();
    least = peaks.highest.back().height;
  }
  keep_longest();
  return peaks;
}

/// Whether the peaks recur at even steps from end to end, as the edges of a square wave do.
bool is_cycle(std::span<const Peak> group, std::int64_t rows) {
  std::vector<std::int64_t> places;
  for (const Peak& peak : group) places.push_back(peak.windows.middle());
  std::ranges::sort(places);
  for (std::size_t lag = 1; lag <= 2 && lag + 3 <= places.size(); ++lag) {
    const std::int64_t period = places[lag] - places[0];
    const std::int64_t slack = period / 16 + 1;
    bool even = places.front() < period + slack && rows - places.back() < period + slack;
    for (std::size_t k = lag; k < places.size(); ++k) {
      even = even && std::abs(places[k] - places[k - lag] - period) <= slack;
    }
    if (even) return true;
  }
  return false;
}

/// Whether the highest few peaks are rare enough to be anomalies, and not the series' own habit.
bool may_stand_out(std::span<const Peak> group, const Detector& detector, std::int64_t rows) {
  std::int64_t covered = 0;
  for (const Peak& peak : group) covered += peak.windows.length();
  const double most = detector.measure == Measure::rarity  ? 0.15
                      : group.size() > 1                   ? 0.25
                      : detector.measure == Measure::stuck ? 0.75
                                                           : 0.5;
  return group.size() <= largest_group(rows) &&
         static_cast<double>(covered) <= most * static_cast<double>(rows) &&
         (detector.is_self_join() || !is_cycle(group, rows));
}

/// Whether the lesser peaks are enough to show what is usual. A plateau is as good as many.
bool are_rivals(std::span<const Peak> rest, const Detector& detector, std::int64_t rows) {
  std::int64_t covered = 0;
  for (const Peak& peak : rest) covered += peak.windows.length() - detector.window;
  return rest.size() >= 3 || (!detector.is_self_join() && covered > rows / 2);
}

/// How steeply the peaks from `first` on fall with their rank, on logarithmic scales.
double steepness(std::span<const Peak> highest, std::size_t first) {
  if (first + 1 >= highest.size()) return 0;
  const std::size_t last = std::min(first + tail_length, highest.size()) - 1;
  return std::log(highest[first].height / highest[last].height) /
         std::log(static_cast<double>(last + 1) / static_cast<double>(first + 1));
}

/// The logarithm of each peak's height over the next one's, or 0 where that says nothing. It counts
/// for less where the peaks after it fall steeply too, as those of a bursty series do.
Values drops_after(std::span<const Peak> highest, const Peaks& peaks, std::int64_t rows) {
  Values drops(highest.size());
  for (std::size_t k = 0; k < highest.size(); ++k) {
    const Peak next = k + 1 < highest.size() ? highest[k + 1] : Peak{};
    if (are_rivals(highest.subspan(k + 1), peaks.detector, rows) &&
        may_stand_out(highest.first(k + 1), peaks.detector, rows)) {
      drops[k] = std::log(highest[k].height / next.height);
    }
    if (peaks.normal_height >= next.height && peaks.normal_height > 0 && k < largest_group(rows)) {
      // Any real beginning has oddities too, so one that nearly matches its worst still counts.
      const double excess = std::log(highest[k].height / peaks.normal_height);
      drops[k] = std::max(excess, 0.75 * std::min(drops[k], excess + 0.2));
    }
    drops[k] /= 1 + std::min(1.0, 2 * steepness(highest, k + 2));
  }
  return drops;
}

void add_clues(std::span<const Peak> highest, const Peaks& peaks, std::int64_t rows,
               std::vector<Clue>& clues) {
  // Of several anomalies, only the least has a drop after it. The others share in that.
  const double shared = 0.6;
  const Values drops = drops_after(highest, peaks, rows);
  double later = 0;
  for (std::size_t k = highest.size(); k-- > 0;) {
    const double strength = (drops[k] + shared * later) * peaks.detector.weight(rows);
    clues.push_back({peaks.detector, highest[k].windows, strength});
    later = std::max(later, drops[k]);
  }
}

}  // namespace

Peaks peaks_of(const Detector& detector, const Signal& signal, std::int64_t wanted, Work& work) {
  const auto count = wanted + static_cast<std::int64_t>(largest_group(signal.size()) + tail_length);
  if (detector.measure == Measure::stuck) return longest_runs(detector, signal, count);
  const Values curve = curve_of(detector, signal, work);
  const std::int64_t pool = detector.pool;
  // Where scattered gaps spoil most windows, the few that are left lack rivals, and all look odd.
  if (2 * count_known(curve) * pool < count_known(signal.values)) return {detector};
  // A window belongs to the normal beginning if its middle does.
  const std::int64_t known = std::clamp<std::int64_t>(
      (signal.normal_until - detector.window / 2) / pool, 0, std::ssize(curve));
  const ValueSpan normal = ValueSpan(curve).first(known);
  const std::int64_t separation =
      std::max(2 * detector.window, std::min<std::int64_t>(100, signal.size() / 50));

  Peaks peaks{detector};
  for (const double value : normal) peaks.normal_height = std::max(peaks.normal_height, value);
  // A beginning of a few windows says little about how high a normal one may be.
  const bool informed = known * pool >= 4 * separation && peaks.normal_height > 0;
  if (!informed) peaks.normal_height = 0;
  const double background = quantile(informed ? normal : curve, 0.9);
  peaks.highest =
      PeakPicker(ValueSpan(curve).subspan(known), separation / pool, background).pick(count);
  for (Peak& peak : peaks.highest) {
    peak.windows = {(known + peak.windows.start) * pool,
                    (known + peak.windows.end - 1) * pool + detector.window};
  }
  return peaks;
}

Rows Clue::core() const {
  if (detector.needs_whole_window()) return windows;
  const Rows middles = windows.widened(-detector.window / 2);
  return middles.widened(std::max<std::int64_t>(0, detector.window / 2 - middles.length()) / 2);
}

bool Clue::resolved() const { return windows.length() >= 4 * detector.window; }

std::vector<Clue> clues_from(const Peaks& peaks, std::int64_t rows, std::int64_t warm_up) {
  const auto is_early = [&](const Clue& clue) { return clue.windows.start < warm_up; };
  std::vector<Clue> clues;
  add_clues(peaks.highest, peaks, rows, clues);
  std::erase_if(clues, std::not_fn(is_early));
  std::vector<Peak> later = peaks.highest;
  std::erase_if(later, [&](const Peak& peak) { return peak.windows.start < warm_up; });
  add_clues(later, peaks, rows, clues);
  return clues;
}

}  // namespace locum::anomaly
