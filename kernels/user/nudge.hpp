// Changes a launch's floats by about a rounding error, to see how far that moves its results.
#pragma once

#include "user/arrays.hpp"

namespace locum::user {

/// Changes the by-value arguments in `plan`, and the inputs in `arrays`, which must be copies.
/// Returns the size of the largest number that it changed, or 0.
double nudge_inputs(const Signature& kernel, Plan& plan, const Arrays& arrays);

}  // namespace locum::user
