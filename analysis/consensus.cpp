// The consensus motif: the window that has a near neighbour in every series.
//
// Each round joins the windows that can still win against one series, in one call. Then the most
// promising is measured against all, and its radius rules out many of the rest.
#include <utility>

#include "composite_job.hpp"
#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"

namespace locum {
namespace {
namespace consensus {

using namespace analysis;

struct Candidate {
  std::int64_t series = 0;
  std::int64_t place = 0;  ///< Among the samples of all the series, end to end.
  double radius = 0;       ///< The greatest distance so far to another series' nearest window.
  double total = 0;        ///< The sum of those distances.

  void add(double distance) {
    radius = std::max(radius, distance);
    total += distance;
  }
};

class Contest {
 public:
  Contest(Runtime& runtime, CompositeJob& call, std::span<const ArrayView> series,
          const ConsensusOptions& options)
      : runtime_(runtime), call_(call), options_(options), window_(options.window) {
    for (const ArrayView& one : series) starts_.push_back(starts_.back() + one.size());
    // Devices without f64 can take f32 data, so that keeps its type.
    const bool narrow =
        std::ranges::all_of(series, [](const ArrayView& one) { return one.dtype() == DType::f32; });
    samples_ = Array(narrow ? DType::f32 : DType::f64, {starts_.back()});
    for (std::int64_t s = 0; s < count(); ++s) {
      const std::vector<double> wide = as_doubles(series[s]);
      copy(narrow ? series[s] : ArrayView(wide), samples_.view().slice(0, starts_[s], length(s)));
      enter(s, wide);
    }
  }

  Consensus run() {
    for (std::int64_t s = 0; s < count(); ++s) {
      const auto share = [&](double part) {
        return (static_cast<double>(s) + part) / static_cast<double>(count());
      };
      join_against(s, call_.part(share(0), share(0.9)));
      finish_most_promising(s, call_.part(share(0.9), share(1)));
      std::erase_if(open_, [&](const Candidate& one) { return !can_win(one); });
    }
    finished_.insert(finished_.end(), open_.begin(), open_.end());
    return winner();
  }

 private:
  std::int64_t count() const { return std::ssize(starts_) - 1; }
  std::int64_t length(std::int64_t s) const { return starts_[s + 1] - starts_[s]; }
  std::int64_t windows(std::int64_t s) const { return length(s) - window_ + 1; }
  ArrayView samples(std::int64_t first, std::int64_t size) const {
    return samples_.view().slice(0, first, size);
  }

  /// Makes a candidate of each window of the series that has no gap.
  void enter(std::int64_t s, std::span<const double> series) {
    std::int64_t run = 0;
    for (std::int64_t i = 0; i < length(s); ++i) {
      run = std::isfinite(series[i]) ? run + 1 : 0;
      if (run >= window_) open_.push_back({s, starts_[s] + i - window_ + 1});
    }
    if (const std::vector<bool>& given = options_.comparison.constant; !given.empty()) {
      constant_.resize(static_cast<std::size_t>(starts_[s]));
      const auto first = given.begin() + (starts_[s] - s * (window_ - 1));
      constant_.insert(constant_.end(), first, first + windows(s));
    }
  }

  std::vector<bool> constant(std::int64_t first, std::int64_t size) const {
    if (constant_.empty()) return {};
    return {constant_.begin() + first, constant_.begin() + first + size};
  }

  /// A little more, since two windows that are each other's nearest may differ by rounding.
  double loosened(double distance) const {
    return distance * (1 + 1e-9) + (options_.comparison.raw ? 0 : 1e-9);
  }
  bool can_win(const Candidate& one) const {
    return one.radius < no_distance && one.radius <= loosened(best_);
  }

  void join_against(std::int64_t s, const Control& control) {
    // The candidates' samples are laid end to end, and windows that overlap still share theirs.
    Array gathered(samples_.dtype(), samples_.shape());
    std::vector<std::pair<Candidate*, std::int64_t>> rows;
    std::vector<std::pair<std::int64_t, std::int64_t>> runs;
    std::int64_t size = 0;
    for (Candidate& one : open_) {
      if (one.series == s) continue;
      if (runs.empty() || one.place > runs.back().second) runs.emplace_back(one.place, one.place);
      size += one.place + window_ - std::exchange(runs.back().second, one.place + window_);
      rows.emplace_back(&one, size - window_);
    }
    if (rows.empty()) return;
    std::int64_t filled = 0;
    for (const auto& [first, end] : runs) {
      copy(samples(first, end - first), gathered.view().slice(0, filled, end - first));
      filled += end - first;
    }
    Comparison comparison{options_.comparison.raw, options_.comparison.p};
    if (!constant_.empty()) {
      comparison.constant.resize(static_cast<std::size_t>(size - window_ + 1));
      for (const auto& [one, row] : rows) comparison.constant[row] = constant_[one->place];
      comparison.other_constant = constant(starts_[s], windows(s));
    }
    const LayeredProfile join = nearest_neighbors(
        runtime_, std::as_const(gathered).view().slice(0, 0, size), samples(starts_[s], length(s)),
        {.window = window_, .comparison = std::move(comparison), .control = control});
    call_.add(join.report);
    for (const auto& [one, row] : rows) one->add(join.distance[row]);
  }

  /// The windows of series `s` have missed this round, so their radii flatter them.
  void finish_most_promising(std::int64_t s, const Control& control) {
    const auto chosen = std::ranges::min_element(
        open_, {}, [&](const Candidate& one) { return std::pair(one.series == s, one.radius); });
    if (s + 1 == count() || chosen == open_.end() || !can_win(*chosen)) return;
    Candidate one = *chosen;
    open_.erase(chosen);
    const std::int64_t first = starts_[s + 1];
    const std::int64_t size = starts_.back() - first;
    const DistanceProfile rest =
        distance_profile(runtime_, samples(first, size), samples(one.place, window_),
                         {options_.comparison.raw, options_.comparison.p,
                          constant(first, size - window_ + 1), constant(one.place, 1)},
                         control);
    call_.add(rest.report);
    for (std::int64_t other = s + 1; other < count(); ++other) {
      const auto from = rest.distance.begin() + (starts_[other] - first);
      if (other != one.series) one.add(*std::min_element(from, from + windows(other)));
    }
    best_ = std::min(best_, one.radius);
    finished_.push_back(one);
  }

  Consensus winner() {
    for (const Candidate& one : finished_) best_ = std::min(best_, one.radius);
    std::erase_if(finished_, [&](const Candidate& one) { return !can_win(one); });
    if (finished_.empty()) return {.radius = no_distance};
    const double least = loosened(std::ranges::min(finished_, {}, &Candidate::total).total);
    std::erase_if(finished_, [&](const Candidate& one) { return one.total > least; });
    const Candidate first = std::ranges::min(finished_, {}, &Candidate::place);
    return {first.series, first.place - starts_[first.series], first.radius};
  }

  Runtime& runtime_;
  CompositeJob& call_;
  const ConsensusOptions& options_;
  std::int64_t window_;
  std::vector<std::int64_t> starts_{0};
  Array samples_;
  std::vector<bool> constant_;   ///< By place. Empty without a mask.
  std::vector<Candidate> open_;  ///< By rising place.
  std::vector<Candidate> finished_;
  double best_ = no_distance;
};

}  // namespace consensus
}  // namespace

Consensus consensus_motif(Runtime& runtime, std::span<const Input> series,
                          const ConsensusOptions& options) {
  if (series.empty()) mp::require("a consensus needs at least one series");
  std::vector<Dims> shapes;
  for (const Input& one : series) shapes.push_back(one.shape());
  analysis::CompositeJob call(runtime, options.control, "consensus_motif", series[0].dtype(),
                              std::move(shapes));
  std::vector<ArrayView> views;
  std::int64_t windows = 0;
  for (const Input& one : series) {
    const std::string name = detail::concat("series ", views.size());
    views.push_back(
        mp::checked_series(call.job(), one, name.c_str(), options.window, options.control));
    windows += one.size() - options.window + 1;
  }
  call.check(options.comparison, windows);
  Consensus found = consensus::Contest(runtime, call, views, options).run();
  found.report = call.finish();
  return found;
}

}  // namespace locum
