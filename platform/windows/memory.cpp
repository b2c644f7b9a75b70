// Memory from the C library. Windows gives large pages only to users with a special right.
#include "platform/memory.hpp"

#include <malloc.h>

#include <new>

namespace locum::os {

void* allocate(std::size_t bytes) {
  void* const data = _aligned_malloc(bytes == 0 ? 1 : bytes, 64);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

void* allocate_for_cache(std::size_t bytes) { return allocate(bytes); }

void expect_filling(void*, std::size_t) {}

void release(void* data) noexcept { _aligned_free(data); }

}  // namespace locum::os
