// The processor, and how much of it this process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace locum::os {

/// How many threads are worth running at once: at least 1. In a container that may be few of the
/// machine's cores. It allows for the calling thread's affinity, for a quota of processor time, and
/// for a limit on address space, of which each thread takes some.
int usable_cores();

/// The process's quota of processor time, in cores, if it has one. Tests give another `root` for
/// the system's files.
std::optional<double> processor_quota(const std::filesystem::path& root = "/");

std::string processor_name();

/// One core's level 2 cache, or 0 if that is not known.
std::size_t level2_cache_bytes();

/// The width of ARM's scalable vectors for the calling thread, or 0 where there are none.
int sve_vector_bytes();

}  // namespace locum::os
