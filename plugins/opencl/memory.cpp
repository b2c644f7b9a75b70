// Reuses buffers.
#include "memory.hpp"

#include <algorithm>

namespace locum::opencl {

std::unique_ptr<Allocation> Memory::allocate(std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto reusable = std::ranges::find_if(spare_, [&](const auto& spare) {
    return spare->bytes >= bytes && spare->bytes - bytes <= bytes / 8;
  });
  if (reusable == spare_.end()) {
    cl::Buffer buffer(context_, CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes));
    return std::make_unique<Allocation>(Allocation{std::move(buffer), bytes});
  }
  auto allocation = std::move(*reusable);
  spare_.erase(reusable);
  spare_bytes_ -= allocation->bytes;
  return allocation;
}

void Memory::free(std::unique_ptr<Allocation> allocation) noexcept {
  constexpr std::size_t most_spare_buffers = 64;
  const std::lock_guard lock(mutex_);
  const std::int64_t limit = facts_.listed.memory_bytes / (facts_.is_cpu() ? 32 : 8);
  try {
    spare_.push_front(std::move(allocation));
    spare_bytes_ += spare_.front()->bytes;
  } catch (const std::bad_alloc&) {  // Then it is simply released.
  }
  while (spare_bytes_ > limit || spare_.size() > most_spare_buffers) {
    spare_bytes_ -= spare_.back()->bytes;
    spare_.pop_back();
  }
}

void Memory::trim() noexcept {
  const std::lock_guard lock(mutex_);
  spare_.clear();
  spare_bytes_ = 0;
}

}  // namespace locum::opencl
