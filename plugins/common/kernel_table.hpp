// How a plugin finds the kernel that a task names.
#pragma once

#include "locum/plugin.hpp"

namespace locum::plugin {

/// `kernels` holds pointers to things with a `name`.
template <class Table>
const auto& kernel_named(const Table& kernels, std::string_view name) {
  for (const auto* kernel : kernels) {
    if (kernel->name == name) return *kernel;
  }
  throw Failure(LOCUM_UNSUPPORTED, "no kernel " + std::string(name));
}

}  // namespace locum::plugin
