// The matrix profile's programs, by step and type.
#pragma once

#include "locum/kernel.hpp"

namespace locum::mp {

enum class Step { prepare, sweep, raw_sweep, finish, search };

/// `type` is f32 or f64. Each comes with its known-answer cases.
const Program& program_for(Step step, DType type);

}  // namespace locum::mp
