// Computes in the default floating-point mode, and gives the host its own back.
#pragma once

#include <cfenv>
#include <cstdint>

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

  // Each kind of processor uses some of these.
  [[maybe_unused]] std::fenv_t saved_;
  [[maybe_unused]] bool has_saved_ = false;
  [[maybe_unused]] std::uint64_t control_ = 0;
  [[maybe_unused]] std::uint64_t status_ = 0;
};

}  // namespace locum::os
