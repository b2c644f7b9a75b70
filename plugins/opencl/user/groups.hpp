// Fits a user's launch to a device: the size of its groups, and the boxes that it is cut into.
#pragma once

#include <span>

#include "kernel.hpp"
#include "locum/tasks/user.h"

namespace locum::opencl::users {

constexpr std::int64_t product(const Triple& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// What a group must stay within.
struct GroupLimits {
  std::int64_t items = 1;
  Triple along{};
  std::int64_t local_bytes = 0;  ///< For the arguments, beside what the kernel declares itself.
};

/// The launch's own size if it is fixed, and otherwise the largest that suits it. Throws a
/// `Failure` if there is none, because some drivers abort where they should refuse.
Triple group_for(const locum_user_launch& launch, std::span<const locum_user_argument> arguments,
                 const GroupLimits& limits, bool is_cpu);

/// The dimension along which a group does the work of several. Rows that follow each other share
/// a stencil's reads.
inline int axis_of_rounds(const locum_user_launch& launch) { return launch.dimensions > 1 ? 1 : 0; }

/// How many groups side by side each real one should do the work of.
std::int64_t rounds_for(const locum_user_launch& launch, const Triple& group, std::int64_t most,
                        std::int64_t compute_units);

/// Work-groups that one launch can take.
struct Box {
  Triple first{};
  Triple count{};
};

/// The largest box that holds only groups numbered from `first` on, and at most `most` of them.
Box box_at(const Triple& groups, std::int64_t first, std::int64_t most);

/// The stretches of groups that a task runs: all of them, or a proof's sample.
locum_user_coverage coverage_of(const Triple& groups, const Triple& local,
                                std::int64_t sample_items);

}  // namespace locum::opencl::users
