// Keeps a few blocks for packed panels between calls, because fresh pages are slow.
#include "gemm/workspace.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "platform/memory.hpp"
#include "platform/processor.hpp"

namespace locum::cpu::matmul {
namespace {

// Without a lock or a destructor, so that they serve a forked child and a process that is exiting.
std::array<std::atomic<void*>, 4> spares;
constexpr std::size_t largest_spare = std::size_t{64} << 20;

}  // namespace

Workspace::Workspace(std::size_t bytes) {
  for (auto& spare : spares) {
    block_ = static_cast<Header*>(spare.exchange(nullptr));
    if (block_ != nullptr) break;
  }
  if (block_ != nullptr && block_->bytes >= bytes) return;
  os::release(block_);
  block_ = new (os::allocate_for_cache(sizeof(Header) + bytes)) Header{bytes};
}

Workspace::~Workspace() {
  for (auto& spare : spares) {
    if (block_->bytes > largest_spare) break;
    if (void* empty = nullptr; spare.compare_exchange_strong(empty, block_)) return;
  }
  os::release(block_);
}

std::size_t level2_bytes() {
  constexpr std::size_t least = 256 << 10;
  static const std::size_t bytes = std::clamp(os::level2_cache_bytes(), least, 8 * least);
  return bytes;
}

}  // namespace locum::cpu::matmul
