// Memory for large arrays.
#pragma once

#include <cstddef>

namespace locum::os {

/// Uninitialised memory, aligned for any element. Throws `std::bad_alloc`.
void* allocate(std::size_t bytes);

/// The same, for a block that must stay in the processor's cache. It starts on a cache line.
void* allocate_for_cache(std::size_t bytes);

/// Frees what either function returned.
void release(void* data) noexcept;

}  // namespace locum::os
