// Remembers which devices hold a `Buffer`'s contents.
#pragma once

#include "sessions/session.hpp"

namespace locum::detail {

/// The copies of a `Buffer` that devices hold.
class BufferState {
 public:
  static BufferState& of(const Buffer& buffer);

  BufferState() = default;
  BufferState(const BufferState&) = delete;
  BufferState& operator=(const BufferState&) = delete;
  ~BufferState() { clear(); }

  std::shared_ptr<DeviceBuffer> find(const Session& session, int device);
  void add(std::shared_ptr<DeviceBuffer> copy);
  void clear() noexcept;

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<DeviceBuffer>> copies_;
};

}  // namespace locum::detail
