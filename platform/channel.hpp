// Sockets and shared memory, which join a host to its workers. Functions throw `std::system_error`.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "platform/descriptor.hpp"

namespace locum::os {

/// Two connected stream sockets, or on Windows the ends of a pipe. Like every descriptor made here
/// they close on exec, and are numbered above those that a child is given, even in a host that has
/// closed its standard ones.
struct SocketPair {
  /// For `printing`, their end is an ordinary output, on which a write waits for room.
  enum class Purpose { messages, printing };
  explicit SocketPair(Purpose purpose = Purpose::messages);

  Descriptor ours;
  Descriptor theirs;
};

/// Sends what fits without waiting, and returns the count, or -1 if the peer is gone.
std::ptrdiff_t send_some(int socket, std::string_view bytes);

/// Appends what has arrived, without waiting. Returns false once the peer is gone.
bool receive_some(int socket, std::string& bytes);

struct Interest {
  int descriptor = -1;  ///< Ignored if negative.
  bool sending = false;
  bool ready = false;
};

/// Waits until one can be read (or written, if `sending`), the time is up, or a signal arrives.
/// A negative time is for ever. Waking a sleeping core takes as long as a small task does, so where
/// there are cores to spare, it first stays `awake` for a while.
void wait_for(std::span<Interest> interests, std::chrono::milliseconds time,
              std::chrono::microseconds awake = {});

/// Nameless shared memory, which vanishes with its last user and which a fork does not inherit.
class SharedMemory {
 public:
  static Descriptor create(std::size_t bytes);

  SharedMemory(int descriptor, std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* data() const { return data_; }

 private:
  void* data_;
  std::size_t bytes_;
};

}  // namespace locum::os
