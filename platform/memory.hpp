// Memory for large arrays.
#pragma once

#include <cstddef>
#include <vector>

namespace locum::os {

/// Uninitialised memory, aligned for any element. Throws `std::bad_alloc`.
void* allocate(std::size_t bytes);

/// The same, for a block that must stay in the processor's cache. It starts on a cache line.
void* allocate_for_cache(std::size_t bytes);

/// Says that a block from any allocator is about to be filled, which a system may then make
/// quicker.
void expect_filling(void* data, std::size_t bytes);

/// A vector whose pages are faulted in as cheaply as the system allows.
template <class T>
std::vector<T> large_vector(std::size_t count, T value = {}) {
  std::vector<T> values;
  values.reserve(count);
  expect_filling(values.data(), count * sizeof(T));
  values.assign(count, value);
  return values;
}

/// Frees what `allocate` or `allocate_for_cache` returned.
void release(void* data) noexcept;

}  // namespace locum::os
