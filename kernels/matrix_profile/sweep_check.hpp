#pragma once

#include "locum/kernel.hpp"
#include "locum/tasks/matrix_profile.h"
#include "matrix_profile/series.hpp"

namespace locum::mp {

enum class Axis { rows, columns };

/// The spot check of one side's bests. Every one must be unchanged, or improved by a cell of the
/// block. Some, `blanks` first, must also have their true gap, and beat other cells of their line.
Fault check_sweep(const locum_mp_params& params, const Series& series, const Task& task,
                  const Sample& sample, Axis axis, std::span<const std::int64_t> blanks);

}  // namespace locum::mp
