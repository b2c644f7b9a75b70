// Allocates a series' tables, and hands parts of them to tasks.
#include "matrix_profile/series.hpp"

#include <limits>

#include "matrix_profile/steps.hpp"

namespace locum::mp {

Series::Series(const ArrayView& series, const Encoding& encoding, std::int64_t window,
               detail::ThreadTeam& team)
    : team_(team),
      window_(window),
      metric_(encoding.metric),
      samples_(series, encoding),
      moments_(DType::f64, {LOCUM_MP_MOMENTS, windows()}),
      norms_(moments_.values<double>().data() + LOCUM_MP_NORM * windows()),
      steps_(type(), {LOCUM_MP_STEPS, windows()}),
      states_(DType::u8, {windows()}),
      samples_buffer_(samples()),
      steps_buffer_(steps_),
      states_buffer_(states_) {}

void Series::mark_joins_as_gaps(std::int64_t length) {
  for (std::int64_t end = length; end < windows(); end += length) {
    std::fill(norms_ + end - window_ + 1, norms_ + end, std::numeric_limits<double>::quiet_NaN());
  }
}

void Series::make_steps() {
  derive_steps(samples(), moments_, window_, metric_, steps_, states_.values<std::uint8_t>(),
               team_);
  std::atomic<bool> any = false;
  team_.share(windows(), least_windows, [&](std::int64_t first, std::int64_t count) {
    if (std::count(norms_ + first, norms_ + first + count, 0.0) > 0) any = true;
  });
  has_constants_ = any;
}

void Series::add_sweep_operands(std::int64_t first, std::int64_t count, Task& task) const {
  task.operands.push_back(Operand::read(samples(first, count), &samples_buffer_));
  task.operands.push_back(Operand::read(steps_.view().slice(1, first, count), &steps_buffer_));
  task.operands.push_back(Operand::read(states_.view().slice(0, first, count), &states_buffer_));
}

}  // namespace locum::mp
