#include "gemm/workspace.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

namespace locum::cpu::matmul {
namespace {

// Without a lock or a destructor, so that they serve a forked child and a process that is exiting.
std::array<std::atomic<void*>, 4> spares;
constexpr std::size_t largest_spare = std::size_t{64} << 20;

void* allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= huge_page / 8 ? huge_page : 64;
  bytes = (bytes + alignment - 1) / alignment * alignment;
  void* block = std::aligned_alloc(alignment, bytes);
  if (block == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // On small pages, a packed block lands unevenly in the cache that it was sized for.
  if (alignment == huge_page) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

}  // namespace

Workspace::Workspace(std::size_t bytes) {
  for (auto& spare : spares) {
    block_ = static_cast<Header*>(spare.exchange(nullptr));
    if (block_ != nullptr) break;
  }
  if (block_ != nullptr && block_->bytes >= bytes) return;
  std::free(block_);
  block_ = new (allocate(sizeof(Header) + bytes)) Header{bytes};
}

Workspace::~Workspace() {
  for (auto& spare : spares) {
    if (block_->bytes > largest_spare) break;
    if (void* empty = nullptr; spare.compare_exchange_strong(empty, block_)) return;
  }
  std::free(block_);
}

std::size_t level2_bytes() {
  constexpr long least = 256L << 10;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const long bytes = std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), least, 8 * least);
  return bytes;
#else
  return least;
#endif
}

}  // namespace locum::cpu::matmul
