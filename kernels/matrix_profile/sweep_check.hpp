// The spot check of a sweep task.
#pragma once

#include "locum/kernel.hpp"
#include "locum/tasks/matrix_profile.h"
#include "matrix_profile/series.hpp"

namespace locum::mp {

enum class Axis { rows, columns };

/// Checks the nearest windows that a task returned for its rows or its columns. Each must be
/// unchanged, or improved by a cell of the block. For `probes` and a random few, the gap is also
/// recomputed, and compared with that of some other windows.
Fault check_sweep(const locum_mp_params& params, const Metric& metric, const Task& task,
                  const Sample& sample, Axis axis, std::span<const std::int64_t> probes,
                  detail::ThreadTeam& team);

}  // namespace locum::mp
