// A series, encoded and with its per-window tables.
#pragma once

#include "locum/kernel.hpp"
#include "locum/tasks/matrix_profile.h"
#include "locum/thread_team.hpp"
#include "matrix_profile/encoding.hpp"

namespace locum::mp {

/// A series with all that the stages need to know of its windows.
class Series {
 public:
  /// Borrows `series` if it is dense and encoded already.
  Series(const ArrayView& series, const Encoding& encoding, std::int64_t window,
         detail::ThreadTeam& team);

  detail::ThreadTeam& team() const { return team_; }
  const Metric& metric() const { return metric_; }
  DType type() const { return metric_.type; }
  std::int64_t window() const { return window_; }
  std::int64_t windows() const { return samples().size() - window_ + 1; }
  const ArrayView& samples() const { return samples_.view(); }
  /// The samples of `count` windows.
  ArrayView samples(std::int64_t first, std::int64_t count) const {
    return samples().slice(0, first, count + window_ - 1);
  }

  /// The prepare stage fills these.
  MutableView moments() { return moments_; }
  ArrayView moments() const { return moments_; }
  /// 0 for a constant window, and NaN for a gap.
  double norm(std::int64_t index) const { return norms_[index]; }

  /// For series of `length` samples laid end to end: makes gaps of the windows that span two.
  void mark_joins_as_gaps(std::int64_t length);
  /// Makes a window constant, whatever its samples, unless it is a gap.
  void mark_constant(std::int64_t index) {
    if (norms_[index] > 0) norms_[index] = 0;
  }
  /// Derives the sweep's steps and restarts from the moments.
  void make_steps();
  /// Whether any window is constant. Known once the steps are made.
  bool has_constants() const { return has_constants_; }
  std::span<const std::uint8_t> states() const { return states_.values<std::uint8_t>(); }
  ArrayView steps() const { return steps_; }
  const Buffer& samples_buffer() const { return samples_buffer_; }
  /// Appends the sweep's samples, steps and states for `count` windows.
  void add_sweep_operands(std::int64_t first, std::int64_t count, Task& task) const;

 private:
  detail::ThreadTeam& team_;
  std::int64_t window_;
  Metric metric_;
  Samples samples_;
  Array moments_;
  double* norms_;
  bool has_constants_ = false;
  Array steps_;
  Array states_;
  Buffer samples_buffer_;
  Buffer steps_buffer_;
  Buffer states_buffer_;
};

}  // namespace locum::mp
