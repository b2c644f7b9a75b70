// What the screen's variants share: one side's view of a task, and its kernels' arguments.
#pragma once

#include "kernel.hpp"
#include "locum/tasks/matrix_profile.h"

namespace locum::opencl {

/// The beginning of each of the screen's programs, for runs of up to `most_rows`.
Source screen_source(bool unrolls, std::int64_t most_rows);
/// The program that describes cores, after that beginning.
Source describing(Source beginning, bool in_halves);

/// Device memory with a column for each core, as screen_common.cl lays it out.
struct CoreTable {
  void* memory;
  std::int64_t stride;
};

/// A pass improves the bests of one side, which are its rows, whichever they are in the task.
class ScreenPass {
 public:
  /// `ours` is that side's first operand.
  ScreenPass(const plugin::Task& task, int ours);

  std::int64_t runs() const { return divide_up(windows_of(ours_), run); }
  std::int64_t cores() const { return windows_of(theirs_) + run - 1; }
  /// The column cores that count for the first run.
  std::int64_t begin() const { return first_diagonal_ + run - 1; }
  std::int64_t end() const { return end_diagonal_ + run - 1; }
  const locum_operand& column_samples() const {
    return task_.operand(theirs_ + LOCUM_MP_SAMPLES_AT);
  }

  /// These launch the current program, which must be one from `describing`.
  void describe_rows(Launcher& device, std::int64_t items, CoreTable table) const {
    describe(device, items, ours_, table, run - 1, run, runs());
  }
  void describe_columns(Launcher& device, std::int64_t items, CoreTable table, std::int64_t first,
                        std::int64_t count) const {
    describe(device, items, theirs_, table, first, 1, count);
  }

  /// SURVIVOR_ARGUMENTS, for the stretch of columns that starts at the core `first`.
  Arguments survivor_arguments(CoreTable rows, void* limits, CoreTable columns, void* survivors,
                               std::int64_t first, std::int64_t words) const;

  std::int64_t window;
  std::int64_t run;  ///< This and `segments` start as the task's advice.
  std::int64_t segments;

 private:
  std::int64_t windows_of(int side) const {
    return task_.operand(side + LOCUM_MP_SCREEN_WINDOWS_AT).shape[1];
  }
  void add_side(Arguments& arguments, int side) const;
  void describe(Launcher& device, std::int64_t items, int side, CoreTable table, std::int64_t first,
                std::int64_t step, std::int64_t count) const;

  const plugin::Task& task_;
  int ours_;
  int theirs_;
  std::int64_t first_diagonal_;  ///< Cells count if j - i is from this to before the next.
  std::int64_t end_diagonal_;
};

}  // namespace locum::opencl
