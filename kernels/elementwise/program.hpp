// An expression as a program for the runtime.
#pragma once

#include "elementwise/code.hpp"
#include "locum/kernel.hpp"

namespace locum::ew {

/// The program that runs `steps`, with the known answers that prove it. `steps` outlive it.
Program program_for(const Steps& steps);

}  // namespace locum::ew
