// Reuses buffers, and moves large transfers through pinned memory.
#include "memory.hpp"

#include <utility>

#include "platform/processor.hpp"

namespace locum::opencl {
namespace {

constexpr std::int64_t slot_bytes = std::int64_t{4} << 20;
constexpr std::int64_t least_staged_bytes = std::int64_t{1} << 18;
constexpr std::size_t most_spare_buffers = 64;

}  // namespace

Memory::Memory(const Facts& facts, const cl::Context& context, const cl::CommandQueue& queue,
               int threads)
    : team_(threads, os::usable_cores()), facts_(facts), context_(context), queue_(queue) {}

Memory::~Memory() {
  if (slots_.front().data == nullptr) return;
  // Nothing could be done about a failure here.
  clEnqueueUnmapMemObject(queue_(), pinned_(), slots_.front().data, 0, nullptr, nullptr);
  clFinish(queue_());
}

std::unique_ptr<Allocation> Memory::allocate(std::int64_t bytes) {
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
  spare_.clear();
  spare_bytes_ = 0;
}

void Memory::Slot::await() {
  const cl::Event event = std::exchange(busy, cl::Event());
  if (event() != nullptr) event.wait();
}

// A card with memory of its own reads pinned memory ten times as fast as ordinary memory, and does
// so while the host copies the next piece. With unified memory, staging would only add a copy.
bool Memory::staged(std::int64_t bytes) {
  if (facts_.unified_memory || bytes < least_staged_bytes) return false;
  if (slots_.front().data != nullptr) return true;
  const std::size_t total = slots_.size() * slot_bytes;
  pinned_ = cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, total);
  auto* data = static_cast<std::byte*>(
      queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, total));
  for (Slot& slot : slots_) slot.data = std::exchange(data, data + slot_bytes);
  return true;
}

void Memory::write(const Allocation& to, std::int64_t offset, const void* data,
                   std::int64_t bytes) {
  if (!staged(bytes)) {
    queue_.enqueueWriteBuffer(to.buffer, CL_TRUE, offset, bytes, data);
    return;
  }
  for (std::int64_t done = 0; done < bytes; done += slot_bytes) {
    Slot& slot = slots_[next_slot_++ % slots_.size()];
    const std::int64_t size = std::min(slot_bytes, bytes - done);
    slot.await();
    team_.copy(static_cast<const std::byte*>(data) + done, slot.data, size);
    queue_.enqueueWriteBuffer(to.buffer, CL_FALSE, offset + done, size, slot.data, nullptr,
                              &slot.busy);
    queue_.flush();
  }
}

void Memory::read(const Allocation& from, std::int64_t offset, void* data, std::int64_t bytes) {
  if (!staged(bytes)) {
    queue_.enqueueReadBuffer(from.buffer, CL_TRUE, offset, bytes, data);
    return;
  }
  const auto slot_at = [&](std::int64_t at) -> Slot& {
    return slots_[at / slot_bytes % slots_.size()];
  };
  const auto size_at = [&](std::int64_t at) { return std::min(slot_bytes, bytes - at); };
  for (std::int64_t done = 0, asked = 0; done < bytes; done += slot_bytes) {
    // The queue is in order, so a write that still uses a slot ends before the read begins.
    for (; asked < std::min(bytes, done + std::ssize(slots_) * slot_bytes); asked += slot_bytes) {
      Slot& slot = slot_at(asked);
      queue_.enqueueReadBuffer(from.buffer, CL_FALSE, offset + asked, size_at(asked), slot.data,
                               nullptr, &slot.busy);
    }
    slot_at(done).await();
    team_.copy(slot_at(done).data, static_cast<std::byte*>(data) + done, size_at(done));
  }
}

}  // namespace locum::opencl
