// The two stages that visit each window once, in f64: before the sweep and after it.
#pragma once

#include "matrix_profile/series.hpp"
#include "range_stage.hpp"

namespace locum::mp {

/// Fills a series' moments.
class PrepareStage final : public detail::RangeStage {
 public:
  explicit PrepareStage(Series& series);
  Fault spot_check(const Task& task, const Sample& sample) const override;

 private:
  void describe(std::int64_t first, std::int64_t count, Task& task) override;

  Series& series_;
};

/// Measures the distance from each window of `rows` to its neighbour in `columns`.
class FinishStage final : public detail::RangeStage {
 public:
  FinishStage(const Series& rows, const Series& columns, std::span<const std::int64_t> neighbor,
              std::span<double> distance);
  Fault spot_check(const Task& task, const Sample& sample) const override;

 private:
  void describe(std::int64_t first, std::int64_t count, Task& task) override;

  const Series& rows_;
  const Series& columns_;
  ArrayView neighbor_;
  MutableView distance_;
};

/// Compare one window's results with the reference.
Fault check_moments(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                    std::int64_t index);
Fault check_distance(const ArrayView& rows, const ArrayView& columns, std::int64_t window,
                     std::int64_t index, std::int64_t neighbor, double distance);

}  // namespace locum::mp
