// Checks the form of all a sweep's results, and recomputes a few.
#include "matrix_profile/sweep_check.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/reference.hpp"
#include "matrix_profile/steps.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::concat;

class SideCheck {
 public:
  SideCheck(const locum_mp_params& params, const Metric& metric, const Task& task,
            const Sample& sample, Axis axis)
      : params_(params),
        metric_(metric),
        rows_(axis == Axis::rows),
        ours_(sample.results.subspan(rows_ ? 0 : LOCUM_MP_SIDE)),
        theirs_(sample.results.subspan(rows_ ? LOCUM_MP_SIDE : 0)),
        sent_(task.operands[(rows_ ? 0 : LOCUM_MP_SIDE) + LOCUM_MP_BEST_AT]
                  .view.data<std::uint64_t>()),
        returned_(ours_[LOCUM_MP_BEST_AT].data<std::uint64_t>()),
        our_states_(ours_[LOCUM_MP_STATES_AT].data<std::uint8_t>()),
        their_states_(theirs_[LOCUM_MP_STATES_AT].data<std::uint8_t>()),
        random_(sample.seed) {}

  std::int64_t count() const { return ours_[LOCUM_MP_BEST_AT].size(); }
  std::int64_t any_line() { return random_.below(count()); }

  Fault check_form(detail::ThreadTeam& team) const {
    std::atomic<std::int64_t> wrong = -1;
    team.share(count(), least_windows, [&](std::int64_t first, std::int64_t lines) {
      for (std::int64_t line = first; line < first + lines; ++line) {
        if (returned_[line] != sent_[line] && !could_improve(line)) wrong = line;
      }
    });
    return wrong < 0 ? Fault() : concat(name(wrong), " has an impossible neighbour");
  }

  Fault check_line(std::int64_t line, int rivals) {
    const auto [begin, end] = cells_of(line);
    if (begin >= end || our_states_[line] == LOCUM_MP_ABSENT) return std::nullopt;
    const auto shape = metric_.shape(ours_[LOCUM_MP_SAMPLES_AT], line, params_.window);
    const double claimed = metric_.decode(gap_of(returned_[line]));
    const double allowed = metric_.tolerance(shape, claimed);
    if (const std::uint32_t index = index_of(returned_[line]); index != LOCUM_MP_NONE) {
      if (const double gap = gap_to(shape, index); !(std::abs(gap - claimed) <= allowed)) {
        return concat(name(line), " has the gap ", claimed, " where it is ", gap);
      }
    }
    for (int tried = 0; tried < rivals; ++tried) {
      // The next line's neighbour is the likeliest to be ours too.
      const std::int64_t rival = tried == 0 && line + 1 < count()
                                     ? std::int64_t{index_of(returned_[line + 1])} - 1
                                     : begin + random_.below(end - begin);
      if (rival < begin || rival >= end || their_states_[rival] == LOCUM_MP_ABSENT) continue;
      if (gap_to(shape, rival) < claimed - allowed) {
        return concat(name(line), " missed a nearer window");
      }
    }
    return std::nullopt;
  }

 private:
  bool could_improve(std::int64_t line) const {
    const auto [begin, end] = cells_of(line);
    const std::int64_t index = index_of(returned_[line]);
    return returned_[line] < sent_[line] && index >= begin && index < end &&
           our_states_[line] != LOCUM_MP_ABSENT && their_states_[index] != LOCUM_MP_ABSENT;
  }

  /// The other side's windows that the task pairs with this one.
  std::pair<std::int64_t, std::int64_t> cells_of(std::int64_t line) const {
    const std::int64_t base = params_.batch == 1 ? 0 : line - line % params_.period;
    if (line - base >= (rows_ ? params_.rows : params_.columns)) return {0, 0};
    if (rows_) return {std::max(base, line + params_.min_diagonal), base + params_.columns};
    return {base, std::min(base + params_.rows, line - params_.min_diagonal + 1)};
  }

  double gap_to(const reference::Shape& shape, std::int64_t other) const {
    return metric_.gap(shape, metric_.shape(theirs_[LOCUM_MP_SAMPLES_AT], other, params_.window));
  }

  std::string name(std::int64_t line) const { return concat(rows_ ? "row " : "column ", line); }

  const locum_mp_params& params_;
  const Metric& metric_;
  bool rows_;
  std::span<const ArrayView> ours_;
  std::span<const ArrayView> theirs_;
  const std::uint64_t* sent_;
  const std::uint64_t* returned_;
  const std::uint8_t* our_states_;
  const std::uint8_t* their_states_;
  detail::Random random_;
};

}  // namespace

Fault check_sweep(const locum_mp_params& params, const Metric& metric, const Task& task,
                  const Sample& sample, Axis axis, std::span<const std::int64_t> probes,
                  detail::ThreadTeam& team) {
  constexpr int rivals = 3;
  SideCheck check(params, metric, task, sample, axis);
  Fault fault = check.check_form(team);
  for (const std::int64_t line : probes) {
    if (!fault) fault = check.check_line(line, rivals);
  }
  // Each side has half the effort.
  const double line_cost = (rivals + 2) * (100 + 8 * static_cast<double>(params.window));
  const int lines = static_cast<int>(std::min(sample.effort / 2 / line_cost, 1000.0));
  for (int done = 0; done < lines && !fault; ++done) {
    fault = check.check_line(check.any_line(), rivals);
  }
  return fault;
}

}  // namespace locum::mp
