// The stages that visit each window once: before the sweep, after it, and for a search.
#pragma once

#include "matrix_profile/series.hpp"
#include "range_stage.hpp"

namespace locum::mp {

/// A stage that only the CPU plugin offers. Without that plugin, it is computed here, slowly.
class HelperStage : public detail::RangeStage {
 public:
  void run(Job& job, std::string_view name);

 protected:
  using RangeStage::RangeStage;

 private:
  virtual void compute(const Task& task) const = 0;
};

/// Fills a series' moments.
class PrepareStage final : public HelperStage {
 public:
  explicit PrepareStage(Series& series);

 private:
  std::int64_t describe(const detail::Run& run, Task& task) override;
  Fault check_task(const Task& task, const Sample& sample) const override;
  void compute(const Task& task) const override;

  Series& series_;
};

/// Measures the distance from each window of `rows` to its neighbour in `columns`. If `neighbor` is
/// shorter, the later windows are left out.
class FinishStage final : public HelperStage {
 public:
  FinishStage(const Series& rows, const Series& columns, std::span<const std::int64_t> neighbor,
              std::span<double> distance);

 private:
  std::int64_t describe(const detail::Run& run, Task& task) override;
  Fault check_task(const Task& task, const Sample& sample) const override;
  void compute(const Task& task) const override;

  const Series& rows_;
  const Series& columns_;
  ArrayView neighbor_;
  MutableView distance_;
};

/// The distance from a query to one window, on the samples that the query has.
double query_distance(const ArrayView& window, const ArrayView& query, const Metric& metric);

/// Measures the distance from `query` to each window. Both are dense, and of one type.
class SearchStage final : public detail::RangeStage {
 public:
  SearchStage(const ArrayView& samples, const ArrayView& query, const Metric& metric,
              std::span<double> distance);
  Fault check(const ArrayView& samples, std::int64_t index, double distance) const;

 private:
  std::int64_t describe(const detail::Run& run, Task& task) override;
  Fault check_task(const Task& task, const Sample& sample) const override;

  ArrayView samples_;
  ArrayView query_;
  Metric metric_;
  std::vector<double> pattern_;  ///< The query as the task gets it.
  MutableView distance_;
};

/// Compare one window's results with the reference.
Fault check_moments(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                    std::int64_t index);
/// `like` gives the window and the metric.
Fault check_distance(const Series& like, const ArrayView& rows, const ArrayView& columns,
                     std::int64_t index, std::int64_t neighbor, double distance);
/// Whether two measurements of one distance differ by no more than rounding.
bool distances_agree(const Series& like, double a, double b);

}  // namespace locum::mp
