// Gathers the clues that point to one place, and adds up their evidence.
#include "verdicts.hpp"

#include <cmath>

namespace locum::anomaly {
namespace {

std::vector<Clue> strongest_first(std::span<const Peaks> peaks, std::int64_t rows,
                                  std::int64_t warm_up) {
  std::vector<Clue> all;
  for (const Peaks& of_one : peaks) {
    const std::vector<Clue> clues = clues_from(of_one, rows, warm_up);
    all.insert(all.end(), clues.begin(), clues.end());
  }
  std::erase_if(all, [](const Clue& clue) {
    return clue.detector.measure == Measure::stuck && clue.windows.length() < clue.detector.window;
  });
  std::ranges::stable_sort(all, std::greater<>(), &Clue::strength);
  return all;
}

/// Where a series settles that is odd from its very first row, as when a machine starts. Else 0.
std::int64_t warm_up_of(std::vector<Clue> clues, std::int64_t rows, double bar) {
  std::erase_if(clues, [&](const Clue& clue) { return clue.strength < bar / 3; });
  const auto opens = [](const Clue& clue) {
    return clue.windows.start < clue.detector.window / 2 && clue.resolved();
  };
  if (std::ranges::none_of(clues, opens)) return 0;
  std::ranges::sort(clues, {}, [](const Clue& clue) { return clue.windows.start; });
  std::int64_t end = clues.front().windows.end;
  for (const Clue& clue : clues) {
    if (clue.windows.start <= end) end = std::max(end, clue.windows.end);
  }
  return end <= rows / 10 ? end : 0;
}

/// Of the clues that overlap the strongest, the one that places it best: a shorter window may
/// be somewhat weaker.
const Clue& sharpest(std::span<const Clue> near) {
  return *std::ranges::max_element(near, {}, [&](const Clue& clue) {
    const std::int64_t window = std::max<std::int64_t>(clue.detector.window, 64);
    return clue.strength / std::pow(static_cast<double>(window), 0.25);
  });
}

/// What one of the `near` clues shows by itself, if its detector is made for one kind of oddity.
std::optional<Description> plain_reading(const Signal& signal, const Clue& clue,
                                         std::span<const Clue> near) {
  const Measure measure = clue.detector.measure;
  if (measure == Measure::spike) {
    const auto lasts = [](const Clue& other) {
      return other.resolved() && other.windows.length() > longest_spike;
    };
    return std::ranges::any_of(near, lasts) ? std::nullopt : read_spike(signal, clue.windows);
  }
  if (measure == Measure::step) {
    // A short window sees just one edge of a level.
    Rows edges = clue.windows;
    for (const Clue& other : near) {
      if (other.detector.measure == measure) edges = edges.joined(other.windows);
    }
    const std::optional<Description> whole = read_level(signal, edges);
    return whole ? whole : read_level(signal, clue.windows);
  }
  if (measure != Measure::roughness || !clue.resolved()) return std::nullopt;
  return read_noise(signal, clue.core().within(signal.all()));
}

/// The first clue leads. Others that see the same thing may name it, or show it to be longer.
Description description_of(const Signal& signal, std::span<const Clue> clues, double bar) {
  std::vector<Clue> near{clues.front()};
  for (const Clue& clue : clues.subspan(1)) {
    if (clue.strength > 0 && clue.windows.overlaps(clues.front().windows)) near.push_back(clue);
  }
  const Clue leader = sharpest(near);
  for (const Clue& clue : near) {
    const bool telling =
        clue.strength > bar / 3 && 8 * clue.windows.length() > leader.core().length();
    if (clue.detector.measure == Measure::stuck && (telling || &clue == &near.front())) {
      return describe_stuck(signal, clue.windows);
    }
  }
  std::erase_if(near, [&](const Clue& clue) { return clue.strength < leader.strength / 3; });
  Rows core = leader.core();
  for (const Clue& clue : near) {
    if (auto plain = plain_reading(signal, clue, near)) return *std::move(plain);
    if (clue.resolved()) core = core.joined(clue.core());
  }
  return describe(signal, leader, core.within(signal.all()));
}

/// Takes from `clues` the first, and all that concern the same rows.
Verdict take_verdict(const Signal& signal, std::vector<Clue>& clues, double bar) {
  const Clue leader = clues.front();
  // No less than a profile's shortest window, so that the user can look closer with it.
  Verdict verdict{description_of(signal, clues, bar), 0,
                  std::max<std::int64_t>(leader.detector.window, 3)};
  verdict.rows = {std::max(verdict.rows.start, signal.normal_until),
                  std::max(verdict.rows.end, signal.normal_until + 1)};
  const Rows seen =
      verdict.rows.joined(leader.core().within(verdict.rows.widened(leader.detector.window)));
  double evidence = std::pow(std::max(leader.strength, 0.0), 2);
  clues.erase(clues.begin());
  std::erase_if(clues, [&](const Clue& clue) {
    // Taking away the local level spreads an oddity over half a window more.
    if (!clue.windows.widened(clue.detector.window / 2).overlaps(seen)) return false;
    if (clue.windows.overlaps(seen)) evidence += std::pow(std::max(clue.strength, 0.0), 2);
    return true;
  });
  // What is milder than the normal beginning keeps its order, below all the rest.
  verdict.score = evidence > 0 ? std::sqrt(evidence) / bar : 1e-3 * std::exp(leader.strength);
  return verdict;
}

/// Whether `later` undoes the step of `earlier`.
bool steps_back(const Verdict& earlier, const Verdict& later) {
  return std::abs(earlier.step + later.step) < std::abs(earlier.step - later.step) / 6;
}

/// Makes one of two that overlap or nearly touch, and of a step and the step back.
std::vector<Verdict> merged(const Signal& signal, std::vector<Verdict> all) {
  std::ranges::stable_sort(all, {}, [](const Verdict& one) { return one.rows.start; });
  for (auto step = all.begin(); step != all.end(); ++step) {
    if (step->step == 0) continue;
    const auto back = std::find_if(step + 1, all.end(), [&](const Verdict& one) {
      return one.step != 0 && (one.score >= 1 || steps_back(*step, one));
    });
    if (back == all.end() || !steps_back(*step, *back)) continue;
    const Rows between{step->rows.middle(), back->rows.middle()};
    if (between.length() < 1 || between.length() > signal.size() / 3) continue;
    static_cast<Description&>(*step) =
        describe_level(signal, between, (step->step - back->step) / 2);
    step->score = std::hypot(step->score, back->score);
    all.erase(back);
  }
  std::ranges::stable_sort(all, std::greater<>(), &Verdict::score);
  std::vector<Verdict> kept;
  for (Verdict& one : all) {
    const auto overlaps = [&](const Verdict& other) {
      return other.rows.widened(std::min<std::int64_t>(other.rows.length() / 4, 32))
          .overlaps(one.rows);
    };
    if (std::ranges::none_of(kept, overlaps)) kept.push_back(std::move(one));
  }
  return kept;
}

}  // namespace

std::vector<Verdict> verdicts(const Signal& signal, std::span<const Peaks> peaks,
                              std::int64_t wanted, double bar, Work& work) {
  std::vector<Clue> clues = strongest_first(peaks, signal.size(), 0);
  const std::int64_t warm_up = signal.normal_until > 0 ? 0 : warm_up_of(clues, signal.size(), bar);
  if (warm_up > 0) clues = strongest_first(peaks, signal.size(), warm_up);

  // Some more than are wanted, since a weaker clue may have more support.
  const std::int64_t least = wanted > 0 ? wanted + wanted / 4 + 8 : 0;
  std::vector<Verdict> found;
  while (!clues.empty() && (std::ssize(found) < least || clues.front().strength > bar / 5)) {
    work.check();
    Verdict& verdict = found.emplace_back(take_verdict(signal, clues, bar));
    if (verdict.rows.start >= warm_up) continue;
    verdict.score = std::min(verdict.score, 1.0);
    verdict.words += ", while the series settles";
  }
  return merged(signal, std::move(found));
}

}  // namespace locum::anomaly
