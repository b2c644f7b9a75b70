// Products on the calling thread, with no runtime, lock or allocation.
#pragma once

#include "product.hpp"

namespace locum::cblas {

/// Computes the product if that is quicker than a call of the runtime. C may overlap A or B.
bool multiply_if_small(const Product& product);

/// For any size. C must share no element with A or B.
void multiply_with_loops(const Product& product);

}  // namespace locum::cblas
