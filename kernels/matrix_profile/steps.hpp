// The terms by which a sweep steps along a diagonal.
#pragma once

#include "locum/thread_team.hpp"
#include "matrix_profile/metric.hpp"

namespace locum::mp {

/// The fewest windows that are worth handing to another thread.
inline constexpr std::int64_t least_windows = 1 << 14;

/// Fills the sweep's `steps` and `states` (tasks/matrix_profile.h) from the moments.
void derive_steps(const ArrayView& samples, const ArrayView& moments, std::int64_t window,
                  const Metric& metric, const MutableView& steps, std::span<std::uint8_t> states,
                  detail::ThreadTeam& team);

}  // namespace locum::mp
