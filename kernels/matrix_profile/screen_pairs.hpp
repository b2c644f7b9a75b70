// A series as the screen takes it, in pairs of floats, and the tasks that screen two of them.
#pragma once

#include "matrix_profile/pairs.hpp"

namespace locum::mp {

/// One centre and one power of two for a whole series, from its typical window.
class Scaling {
 public:
  explicit Scaling(const Series& series);

  double sample(double value) const { return value * scale_ - centre_; }
  double mean(std::int64_t index) const {
    return (moment(LOCUM_MP_CENTRE, index) - centre_) + moment(LOCUM_MP_RESIDUAL, index);
  }
  double norm(std::int64_t index) const { return moment(LOCUM_MP_NORM, index); }
  /// How many of its own deviations a window's mean is from the centre.
  double offset(std::int64_t index) const { return root_ * std::abs(mean(index)) / norm(index); }
  /// Whether pairs of floats hold a window well enough. One that is not swept always fits.
  bool fits(std::int64_t index) const;

 private:
  double moment(int row, std::int64_t index) const {
    return moments_[row * windows_ + index] *
           (scale_ / moments_[LOCUM_MP_SCALE * windows_ + index]);
  }

  const double* moments_;
  std::int64_t windows_;
  double root_;
  double scale_ = 1;
  double centre_ = 0;
};

/// The operands of tasks/matrix_profile.h.
class ScreenTables {
 public:
  explicit ScreenTables(const Series& series);

  void add_operands(std::int64_t first, std::int64_t count, Task& task) const;
  /// Whether every window from `first` to before `end` fits.
  bool fit(std::int64_t first, std::int64_t end) const;

 private:
  std::int64_t window_;
  Array samples_;
  Array windows_;
  std::vector<std::uint8_t> unfit_;
  Buffer samples_buffer_;
  Buffer windows_buffer_;
};

struct ScreenShape {
  std::int64_t run;
  std::int64_t segments;
};

/// The same cells, gaps and tolerances as a z-normalised sweep's, by another program.
class ScreenPairs final : public PlainPairs {
 public:
  ScreenPairs(const Series& rows, const Series& columns, ScreenShape shape,
              double operations_per_cell);

  const ScreenTables& tables(Axis axis) const {
    return axis == Axis::columns && columns_ ? *columns_ : rows_;
  }

  const Program& program(std::int64_t ranks) const override;
  double operations_per_cell() const override { return operations_per_cell_; }
  double least_cells() const override { return 0x1p26; }
  void set_params(const locum_mp_params& block, Task& task) const override {
    task.set_params(locum_mp_screen_params{block, shape_.run, shape_.segments});
  }
  void add_operands(Axis axis, std::int64_t first, std::int64_t count, Task& task) const override {
    tables(axis).add_operands(first, count, task);
  }

 private:
  ScreenShape shape_;
  double operations_per_cell_;
  ScreenTables rows_;
  std::optional<ScreenTables> columns_;  ///< Empty if they are the rows.
};

}  // namespace locum::mp
