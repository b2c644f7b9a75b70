// Guards for what belongs to the host: its floating-point mode and its signal handlers.
#pragma once

#include <array>
#include <cfenv>
#include <csignal>

namespace locum::os {

/// Rounds to nearest, keeps subnormals and masks traps, until destroyed. Flags are restored too.
class DefaultFloatMode {
 public:
  DefaultFloatMode() { enter(); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { leave(); }

  /// Runs the host's own code in the host's own mode.
  template <class Function>
  void as_host(const Function& function) {
    struct Reenter {
      DefaultFloatMode* mode;
      ~Reenter() { mode->enter(); }
    };
    leave();
    const Reenter reenter{this};
    function();
  }

 private:
  void enter();
  void leave();

  std::fenv_t saved_;
  /// If not 0, the mode was the default, and only flags need restoring.
  unsigned vector_state_ = 0;
};

/// Puts back the signal handlers, and this thread's signal stack, that a driver replaces. A handler
/// in code that was loaded before `plugin` is the host's own, set meanwhile by another thread.
class KeepSignalHandlers {
 public:
  explicit KeepSignalHandlers(const void* plugin);
  KeepSignalHandlers(const KeepSignalHandlers&) = delete;
  KeepSignalHandlers& operator=(const KeepSignalHandlers&) = delete;
  ~KeepSignalHandlers();

 private:
  const void* plugin_;
  std::array<struct sigaction, 32> saved_{};
  stack_t stack_{};
};

}  // namespace locum::os
