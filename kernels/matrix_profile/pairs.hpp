// What a sweep compares: its tasks' operands, and the gaps that they should give.
#pragma once

#include "matrix_profile/series.hpp"

namespace locum::mp {

enum class Axis { rows, columns };

inline Axis across(Axis axis) { return axis == Axis::rows ? Axis::columns : Axis::rows; }

/// By the reference, with how far a device may be from it.
struct Gap {
  double value;
  double allowed;
};

/// The windows of two sides. A pair has a gap in each layer, and as many series go into it.
class Pairs {
 public:
  /// One window of each series.
  using Windows = std::vector<reference::Shape>;

  Pairs(const Pairs&) = delete;
  Pairs& operator=(const Pairs&) = delete;
  virtual ~Pairs() = default;

  const Series& series(Axis axis) const { return axis == Axis::rows ? rows_ : columns_; }
  const Metric& metric() const { return rows_.metric(); }
  std::int64_t window() const { return rows_.window(); }
  std::int64_t layers() const { return layers_; }

  virtual const Program& program(std::int64_t ranks) const = 0;
  virtual double operations_per_cell() const = 0;
  /// A task of fewer cells would take no less time.
  virtual double least_cells() const { return 0; }
  virtual void set_params(const locum_mp_params& block, Task& task) const = 0;
  /// Appends all but the bests, for `count` windows.
  virtual void add_operands(Axis axis, std::int64_t first, std::int64_t count,
                            Task& task) const = 0;

  /// The encoded gap that every cell beats.
  virtual float no_gap() const = 0;
  virtual double decode(float gap) const = 0;
  /// Whether the window is in any cell.
  virtual bool swept(Axis axis, std::int64_t index) const = 0;
  virtual Windows windows_at(Axis axis, std::int64_t index) const = 0;
  virtual std::vector<Gap> gaps(const Windows& ours, const Windows& theirs) const = 0;

 protected:
  Pairs(const Series& rows, const Series& columns, std::int64_t layers)
      : rows_(rows), columns_(columns), layers_(layers) {}

 private:
  const Series& rows_;
  const Series& columns_;
  std::int64_t layers_;
};

/// One series on each side, by Euclidean distance. Constant windows count only if it is raw.
class PlainPairs : public Pairs {
 public:
  PlainPairs(const Series& rows, const Series& columns) : Pairs(rows, columns, 1) {}

  const Program& program(std::int64_t ranks) const override;
  double operations_per_cell() const override { return 6; }
  void set_params(const locum_mp_params& block, Task& task) const override {
    task.set_params(block);
  }
  void add_operands(Axis axis, std::int64_t first, std::int64_t count, Task& task) const override {
    series(axis).add_sweep_operands(first, count, task);
  }

  float no_gap() const override { return metric().no_gap(); }
  double decode(float gap) const override { return metric().decode(gap); }
  bool swept(Axis axis, std::int64_t index) const override {
    return series(axis).states()[index] != LOCUM_MP_ABSENT;
  }
  Windows windows_at(Axis axis, std::int64_t index) const override;
  std::vector<Gap> gaps(const Windows& ours, const Windows& theirs) const override;
};

}  // namespace locum::mp
