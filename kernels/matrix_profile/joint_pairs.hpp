// What a joint sweep compares: several series at once, or one by any power.
#pragma once

#include <memory>

#include "matrix_profile/pairs.hpp"

namespace locum::mp {

/// How the distances of a pair of times, one in each series, are put in order to be summed.
struct Ordering {
  std::int64_t members = 1;  ///< The number of series.
  std::int64_t fixed = 0;    ///< The first so many keep their places.
  bool falling = false;

  void sort(std::span<double> distances) const;
  /// The series, in the order in which these distances count.
  std::vector<std::int64_t> of(std::span<const double> distances) const;
};

/// Each side holds its members end to end, and has its steps made.
class JointPairs final : public Pairs {
 public:
  JointPairs(const Series& rows, const Series& columns, const Ordering& ordering);

  const Program& program(std::int64_t) const override { return program_; }
  double operations_per_cell() const override;
  void set_params(const locum_mp_params& block, Task& task) const override;
  void add_operands(Axis axis, std::int64_t first, std::int64_t count, Task& task) const override;

  float no_gap() const override;
  double decode(float gap) const override { return gap; }
  bool swept(Axis, std::int64_t) const override { return true; }
  Windows windows_at(Axis axis, std::int64_t index) const override;
  std::vector<Gap> gaps(const Windows& ours, const Windows& theirs) const override;

 private:
  struct Steps {
    Steps(const Series& series, std::int64_t members);
    Array table;
    Buffer buffer;
  };

  std::int64_t length(Axis axis) const { return series(axis).samples().size() / layers(); }
  Gap distance(const reference::Shape& ours, const reference::Shape& theirs) const;

  Ordering ordering_;
  Program program_;
  std::shared_ptr<const Steps> row_steps_;
  std::shared_ptr<const Steps> column_steps_;
};

}  // namespace locum::mp
