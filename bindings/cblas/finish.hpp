#pragma once

#include "product.hpp"

namespace locum::cblas {

/// Computes the product whatever fails, since BLAS has no way to say that it did not.
void finish(const Product& product) noexcept;

}  // namespace locum::cblas
