#pragma once

#include "locum/kernel.hpp"
#include "locum/tasks/matrix_profile.h"

namespace locum::mp {

enum class Axis { rows, columns };

/// How far a device's gap may be from the true one.
double gap_tolerance(DType type, double gap);

/// The spot check of one side's bests. Every one must be unchanged, or improved by a cell of the
/// block. Some, `blanks` first, must also have their true gap, and beat other cells of their line.
Fault check_sweep(const locum_mp_params& params, const Task& task, const Sample& sample, Axis axis,
                  std::span<const std::int64_t> blanks);

}  // namespace locum::mp
