// Guards the host's signal handlers against a driver that runs in its process.
#pragma once

#include <memory>

namespace locum::os {

/// Puts back the signal handlers, and this thread's signal stack, that a driver replaces. A handler
/// in code that was loaded before `plugin` is the host's own, set meanwhile by another thread.
class KeepSignalHandlers {
 public:
  explicit KeepSignalHandlers(const void* plugin);
  KeepSignalHandlers(const KeepSignalHandlers&) = delete;
  KeepSignalHandlers& operator=(const KeepSignalHandlers&) = delete;
  ~KeepSignalHandlers();

 private:
  struct Saved;

  const void* plugin_;
  std::unique_ptr<Saved> saved_;
};

}  // namespace locum::os
