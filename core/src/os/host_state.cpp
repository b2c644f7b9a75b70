#include "os/host_state.hpp"

namespace locum::os {

KeepSignalHandlers::KeepSignalHandlers() {
  for (std::size_t number = 1; number < saved_.size(); ++number) {
    sigaction(static_cast<int>(number), nullptr, &saved_[number]);
  }
  sigaltstack(nullptr, &stack_);
}

KeepSignalHandlers::~KeepSignalHandlers() {
  for (std::size_t number = 1; number < saved_.size(); ++number) {
    struct sigaction now {};
    sigaction(static_cast<int>(number), nullptr, &now);
    if (now.sa_handler != saved_[number].sa_handler) {
      sigaction(static_cast<int>(number), &saved_[number], nullptr);
    }
  }
  sigaltstack(&stack_, nullptr);
}

}  // namespace locum::os
