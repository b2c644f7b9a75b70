#pragma once

#include <cstddef>

namespace locum::os {

/// Uninitialised memory, aligned for any element. Throws `std::bad_alloc`.
void* allocate(std::size_t bytes);
void release(void* data) noexcept;

}  // namespace locum::os
