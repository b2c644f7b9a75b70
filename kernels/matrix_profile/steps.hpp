#pragma once

#include "matrix_profile/metric.hpp"

namespace locum::mp {

/// Fills the sweep's `steps` and `states` (tasks/matrix_profile.h) in one pass over the moments.
void derive_steps(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                  const Metric& metric, const MutableView& steps, std::span<std::uint8_t> states);

}  // namespace locum::mp
