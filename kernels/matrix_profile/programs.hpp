#pragma once

#include "locum/kernel.hpp"

namespace locum::mp {

/// `type` is f32 or f64. Each comes with its known-answer cases.
const Program& prepare_program(DType type);
const Program& sweep_program(DType type);
const Program& finish_program(DType type);

}  // namespace locum::mp
