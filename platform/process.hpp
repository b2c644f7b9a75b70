// Child processes, and what this process must know about itself.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"

namespace locum::os {

/// The descriptors that a worker gets from its host.
struct WorkerDescriptors {
  int output = -1;  ///< Takes the place of its standard output and error.
  std::array<int, 3> sockets{-1, -1, -1};
  int memory = -1;
};

/// A child in a session of its own, so that the terminal's Ctrl-C does not reach it. It is killed
/// and reaped on destruction. This works whatever the host does about SIGCHLD.
class Process {
 public:
  /// The child's standard input is empty. Throws `std::system_error`.
  Process(const std::filesystem::path& program, const std::vector<std::string>& environment,
          const WorkerDescriptors& descriptors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  bool running() noexcept;
  /// Waits briefly for a child that is ending by itself.
  void await_end() noexcept;
  void kill() noexcept;

  /// The signal that ended the child, or on Windows the code of the exception; or 0.
  int signal() const;
  /// How the child ended, to follow "the worker".
  std::string fate() const;

 private:
  int id_ = 0;  // 0 once reaped. On Windows, a handle.
  std::int64_t status_ = -1;
  Descriptor job_;  // Only on Windows.
};

/// Changes in the child of each fork.
std::uint64_t fork_generation();

/// Calls `handler` in the child of every later fork.
void on_fork_in_child(void (*handler)());

/// For a worker: its own numbers for what the host gave it.
WorkerDescriptors inherited_descriptors();

/// For a worker: ignores the terminal's signals, writes no core file, closes the descriptors that
/// it has no more use for, its shared memory's among them, and exits as soon as the parent ends or
/// closes the first socket, even while the main thread is stuck.
void become_dependent_child();

/// For a worker: ends it and its children at once, without the drivers' exit handlers.
[[noreturn]] void end_dependent_child();

}  // namespace locum::os
