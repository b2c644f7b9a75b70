#pragma once

#include "locum/plugin.hpp"

namespace locum::opencl {

/// A unit for each distinct driver that the ICD loader would load. It loads none.
std::vector<plugin::Unit> installed_drivers();

}  // namespace locum::opencl
