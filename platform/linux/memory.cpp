// Puts large blocks on Linux's transparent huge pages.
#include "platform/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace locum::os {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* data = nullptr;
  if (posix_memalign(&data, alignment, bytes) != 0) throw std::bad_alloc();
  if (alignment == huge_page) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

}  // namespace

void* allocate(std::size_t bytes) {
  // Faulting small pages in costs several times what filling them does.
  if (bytes >= 2 * huge_page) return allocate_aligned(bytes, huge_page);
  void* data = std::malloc(bytes == 0 ? 1 : bytes);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

void* allocate_for_cache(std::size_t bytes) {
  // On small pages, a block lands unevenly in the cache that it was sized for.
  const std::size_t alignment = bytes >= huge_page / 8 ? huge_page : 64;
  return allocate_aligned((bytes + alignment - 1) / alignment * alignment, alignment);
}

void expect_filling(void* data, std::size_t bytes) {
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

void release(void* data) noexcept { std::free(data); }

}  // namespace locum::os
