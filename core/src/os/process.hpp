// Child processes, and what this process must know about itself.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace locum::os {

/// A child in a session of its own, so that the terminal's Ctrl-C does not reach it. It is killed
/// and reaped on destruction. This works whatever the host does about SIGCHLD.
class Process {
 public:
  /// The child's descriptor i + 1 is `descriptors[i]`, and its standard input is empty. Throws
  /// `std::system_error`.
  Process(const std::filesystem::path& program, const std::vector<std::string>& environment,
          std::span<const int> descriptors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  bool running() noexcept;
  /// Waits briefly for a child that is ending by itself.
  void await_end() noexcept;
  void kill() noexcept;

  /// The signal that ended the child, or 0.
  int signal() const;
  /// How the child ended, to follow "the worker".
  std::string fate() const;

 private:
  int id_ = 0;  // 0 once reaped.
  int status_ = -1;
};

/// An environment variable, or null. A set-user-ID program sees none.
const char* variable(const char* name);

/// A copy of the environment, as "NAME=value".
std::vector<std::string> environment();

/// The folder of the library or program that holds this code.
const std::filesystem::path& module_folder();

/// The user's cache folder, or an empty path.
std::filesystem::path user_cache_folder();

/// Changes in the child of each fork.
std::uint64_t fork_generation();

/// For a worker: ignores the terminal's signals, writes no core file, closes every descriptor from
/// `first_unused` on, and exits as soon as the parent ends or closes `socket`, even while the main
/// thread is stuck.
void become_dependent_child(int socket, int first_unused);

/// For a worker: ends it and its children at once, without the drivers' exit handlers.
[[noreturn]] void end_dependent_child();

}  // namespace locum::os
