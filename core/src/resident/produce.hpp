// Makes a kernel's result as a resident array.
#pragma once

#include "locum/kernel.hpp"

namespace locum::detail {

class JobState;

/// `Job::produce`.
Resident produce(Job& job, JobState& state, std::span<const Input> inputs, const Layout& layout,
                 Recipe recipe);

}  // namespace locum::detail
