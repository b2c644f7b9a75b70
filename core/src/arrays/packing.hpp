// Layouts without gaps, which is how operands are moved and kept.
#pragma once

#include <cstdint>

#include "locum/array.hpp"
#include "locum/thread_team.hpp"

namespace locum::detail {

/// The layout with one index of each broadcast axis.
Layout distinct(const Layout& layout);

/// The layout with its gaps closed. Axes keep their order in memory, and broadcasts stay so.
Layout packed(const Layout& layout);
std::int64_t packed_bytes(const Layout& layout);
bool is_packed(const Layout& layout);

/// Whether `part` has elements, and starts within the packed `whole`.
bool lies_within(const ArrayView& part, const ArrayView& whole);

/// Copies one index of each broadcast axis. The views are broadcast along the same axes.
void copy_distinct(const ArrayView& from, const MutableView& to, ThreadTeam& team);

}  // namespace locum::detail
