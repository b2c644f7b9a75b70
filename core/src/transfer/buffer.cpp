// Keeps and frees the device copies of a `Buffer`.
#include "transfer/buffer.hpp"

namespace locum {

Buffer::Buffer(const ArrayView& contents) : view_(contents) {}

Buffer::~Buffer() = default;

namespace detail {

BufferState& BufferState::of(const Buffer& buffer) {
  if (!buffer.state_) buffer.state_ = std::make_shared<BufferState>();
  return *buffer.state_;
}

std::shared_ptr<DeviceBuffer> BufferState::find(const Session& session, int device) {
  const std::lock_guard lock(mutex_);
  for (const auto& copy : copies_) {
    if (copy->session().get() == &session && copy->device() == device) return copy;
  }
  return nullptr;
}

void BufferState::add(std::shared_ptr<DeviceBuffer> copy) {
  const std::lock_guard lock(mutex_);
  std::erase_if(copies_, [](const auto& old) { return old->session() == nullptr; });
  copies_.push_back(std::move(copy));
}

void BufferState::clear() noexcept {
  const std::lock_guard lock(mutex_);
  while (!copies_.empty()) {
    const auto session = copies_.back()->session();
    copies_.pop_back();
    if (session) session->tidy();
  }
}

}  // namespace detail
}  // namespace locum
