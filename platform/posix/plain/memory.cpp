// Memory from the C library, on ordinary pages.
#include "platform/memory.hpp"

#include <cstdlib>
#include <new>

namespace locum::os {

void* allocate(std::size_t bytes) {
  constexpr std::size_t longest_cache_line = 128;
  void* data = nullptr;
  if (posix_memalign(&data, longest_cache_line, bytes == 0 ? 1 : bytes) != 0)
    throw std::bad_alloc();
  return data;
}

void* allocate_for_cache(std::size_t bytes) { return allocate(bytes); }

void expect_filling(void*, std::size_t) {}

void release(void* data) noexcept { std::free(data); }

}  // namespace locum::os
