// Computes in the default floating-point mode, and gives the host its own back.
#pragma once

#include <cfenv>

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

}  // namespace locum::os
