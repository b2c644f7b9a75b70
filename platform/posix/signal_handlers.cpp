// Saves and restores POSIX signal handlers.
#include "platform/signal_handlers.hpp"

#include <array>
#include <csignal>

#include "platform/library.hpp"

namespace locum::os {

struct KeepSignalHandlers::Saved {
  std::array<struct sigaction, 32> actions{};
  stack_t stack{};
};

KeepSignalHandlers::KeepSignalHandlers(const void* plugin)
    : plugin_(plugin), saved_(std::make_unique<Saved>()) {
  for (std::size_t number = 1; number < saved_->actions.size(); ++number) {
    sigaction(static_cast<int>(number), nullptr, &saved_->actions[number]);
  }
  sigaltstack(nullptr, &saved_->stack);
}

KeepSignalHandlers::~KeepSignalHandlers() {
  for (std::size_t number = 1; number < saved_->actions.size(); ++number) {
    struct sigaction now {};
    sigaction(static_cast<int>(number), nullptr, &now);
    if (now.sa_handler != saved_->actions[number].sa_handler &&
        load_order(reinterpret_cast<const void*>(now.sa_handler)) >= load_order(plugin_)) {
      sigaction(static_cast<int>(number), &saved_->actions[number], nullptr);
    }
  }
  sigaltstack(&saved_->stack, nullptr);
}

}  // namespace locum::os
