// Pins a worker's transfer memory, or else copies large transfers through pinned memory.
#include "transfers.hpp"

#include <utility>

#include "errors.hpp"
#include "platform/processor.hpp"

namespace locum::opencl {
namespace {

constexpr std::int64_t least_large_bytes = std::int64_t{1} << 18;
constexpr std::int64_t slot_bytes = std::int64_t{4} << 20;
// Pinning takes time and real memory, so it is done for each such part when that is first used.
constexpr std::int64_t part_bytes = std::int64_t{16} << 20;

}  // namespace

Transfers::Transfers(plugin::Host host, const Facts& facts, const cl::Context& context,
                     const cl::Device& device, const cl::CommandQueue& queue)
    : host_(host),
      facts_(facts),
      context_(context),
      device_(device),
      queue_(queue),
      shared_(host.transfer_memory()),
      pinned_(shared_.size() / part_bytes + 1),
      team_(host.threads(), os::usable_cores()) {}

Transfers::~Transfers() {
  // Nothing could be done about a failure here.
  for (const auto& [buffer, data] : mappings_)
    clEnqueueUnmapMemObject(queue_(), buffer(), data, 0, nullptr, nullptr);
  if (!mappings_.empty()) clFinish(queue_());
}

void Transfers::write(const Allocation& to, std::int64_t offset, const void* data,
                      std::int64_t bytes) {
  auto* const source = static_cast<std::byte*>(const_cast<void*>(data));
  if (goes_directly(data, bytes)) return move_directly(up, to, offset, source, bytes);
  if (is_staged(bytes)) return write_staged(to, offset, source, bytes);
  queue_.enqueueWriteBuffer(to.buffer, CL_TRUE, offset, bytes, data);
}

void Transfers::read(const Allocation& from, std::int64_t offset, void* data, std::int64_t bytes) {
  auto* const target = static_cast<std::byte*>(data);
  if (goes_directly(data, bytes)) return move_directly(down, from, offset, target, bytes);
  if (is_staged(bytes)) return read_staged(from, offset, target, bytes);
  queue_.enqueueReadBuffer(from.buffer, CL_TRUE, offset, bytes, data);
}

// If so, it is ready for that.
bool Transfers::goes_directly(const void* data, std::int64_t bytes) {
  const std::uintptr_t first =
      reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(shared_.data());
  if (bytes < least_large_bytes || first >= shared_.size() || facts_.one_thread) return false;
  const std::lock_guard lock(mutex_);
  if (!facts_.unified_memory && !cannot_pin_)
    pin(static_cast<std::int64_t>(first), static_cast<std::int64_t>(first) + bytes);
  for (cl::CommandQueue& queue : side_queues_) {
    if (queue() == nullptr && !cannot_pin_) queue = cl::CommandQueue(context_, device_);
  }
  return !cannot_pin_;
}

void Transfers::pin(std::int64_t first, std::int64_t end) try {
  for (std::int64_t at = first / part_bytes * part_bytes; at < end; at += part_bytes) {
    if (pinned_[at / part_bytes]) continue;
    map(CL_MEM_USE_HOST_PTR, std::min(part_bytes, std::ssize(shared_) - at), shared_.data() + at);
    pinned_[at / part_bytes] = true;
  }
} catch (const cl::Error& error) {
  // Not every driver can pin memory that processes share.
  host_.log(LOCUM_LOG_INFO, failure_from(error.err(), error.what(), "pinning memory").what());
  cannot_pin_ = true;
}

// It waits until the data has arrived, because the launch is on another queue.
void Transfers::move_directly(Direction direction, const Allocation& buffer, std::int64_t offset,
                              std::byte* data, std::int64_t bytes) {
  const cl::CommandQueue& queue = side_queues_.at(direction);
  for (std::int64_t done = 0, size = 0; done < bytes; done += size) {
    size = std::min(bytes - done, part_bytes - (data + done - shared_.data()) % part_bytes);
    cl::Event arrived;
    if (direction == up) {
      queue.enqueueWriteBuffer(buffer.buffer, CL_TRUE, offset + done, size, data + done, nullptr,
                               &arrived);
      arrived.wait();
    } else {
      queue.enqueueReadBuffer(buffer.buffer, CL_TRUE, offset + done, size, data + done);
    }
  }
}

// The host may be filling the memory now, so the driver is told to copy nothing into it.
std::byte* Transfers::map(cl_mem_flags flags, std::int64_t bytes, void* memory) {
  cl::Buffer buffer(context_, CL_MEM_READ_WRITE | flags, bytes, memory);
  void* data = queue_.enqueueMapBuffer(
      buffer, CL_TRUE,
      memory != nullptr ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  return mappings_.emplace_back(Mapping{std::move(buffer), static_cast<std::byte*>(data)}).data;
}

void Transfers::Slot::await() {
  const cl::Event event = std::exchange(busy, cl::Event());
  if (event() != nullptr) event.wait();
}

bool Transfers::is_staged(std::int64_t bytes) const {
  return !facts_.unified_memory && bytes >= least_large_bytes;
}

void Transfers::make_slots() {
  if (slots_.front().data != nullptr) return;
  std::byte* data = map(CL_MEM_ALLOC_HOST_PTR, std::ssize(slots_) * slot_bytes, nullptr);
  for (Slot& slot : slots_) slot.data = std::exchange(data, data + slot_bytes);
}

// The device takes one slot while the host fills the next.
void Transfers::write_staged(const Allocation& to, std::int64_t offset, const std::byte* data,
                             std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  make_slots();
  for (std::int64_t done = 0; done < bytes; done += slot_bytes) {
    Slot& slot = slots_[next_slot_++ % slots_.size()];
    const std::int64_t size = std::min(slot_bytes, bytes - done);
    slot.await();
    team_.copy(data + done, slot.data, size);
    queue_.enqueueWriteBuffer(to.buffer, CL_FALSE, offset + done, size, slot.data, nullptr,
                              &slot.busy);
    queue_.flush();
  }
}

void Transfers::read_staged(const Allocation& from, std::int64_t offset, std::byte* data,
                            std::int64_t bytes) {
  const std::lock_guard lock(mutex_);
  make_slots();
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
    team_.copy(slot_at(done).data, data + done, size_at(done));
  }
}

}  // namespace locum::opencl
