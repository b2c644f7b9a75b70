// The matrix profile's programs, by step and type.
#pragma once

#include "locum/kernel.hpp"
#include "matrix_profile/metric.hpp"

namespace locum::mp {

enum class Step { prepare, sweep, raw_sweep, finish, search, top_raw_sweep, general_search };

/// `type` is f32 or f64. Each comes with its known-answer cases.
const Program& program_for(Step step, DType type);
/// The sweep that finds `ranks` neighbours for each window of one series.
const Program& sweep_program(const Metric& metric, std::int64_t window, std::int64_t ranks);
const Program& screen_program();
/// Each number of series has a program of its own.
Program joint_program(const Metric& metric, std::int64_t members);

}  // namespace locum::mp
