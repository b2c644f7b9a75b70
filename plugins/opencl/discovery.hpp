// Finds drivers and their platforms, and says why when there is no device.
#pragma once

#include "api.hpp"
#include "locum/plugin.hpp"

namespace locum::opencl {

/// A unit for each distinct driver. It loads none. Throws an unsupported `Failure` if there is
/// none.
std::vector<plugin::Unit> installed_drivers();

/// The ICD loader's platforms, and then those of the drivers that it overlooks.
std::vector<cl::Platform> all_platforms();

std::vector<cl::Device> devices_of(const cl::Platform& platform);

/// The unsupported `Failure` for platforms that have no device: what was searched, and what to try.
plugin::Failure no_devices(const std::vector<cl::Platform>& platforms);

}  // namespace locum::opencl
