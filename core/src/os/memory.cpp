#include "os/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace locum::os {

void* allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* data = nullptr;
  if (bytes < 2 * huge_page) {
    data = std::malloc(bytes == 0 ? 1 : bytes);
  } else if (posix_memalign(&data, huge_page, bytes) == 0) {
    // Faulting small pages in costs several times what filling them does.
    madvise(data, bytes, MADV_HUGEPAGE);
  }
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

void release(void* data) noexcept { std::free(data); }

}  // namespace locum::os
