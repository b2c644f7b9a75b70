// Saves and restores the filter for unhandled exceptions, which is what a driver replaces here.
#include "platform/signal_handlers.hpp"

#include <mutex>

#include "platform/library.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

/// It can be read only by replacing it for a moment, which two threads must not do at once.
LPTOP_LEVEL_EXCEPTION_FILTER current_filter() {
  static auto& mutex = *new std::mutex;
  const std::lock_guard lock(mutex);
  const LPTOP_LEVEL_EXCEPTION_FILTER filter = SetUnhandledExceptionFilter(nullptr);
  SetUnhandledExceptionFilter(filter);
  return filter;
}

}  // namespace

struct KeepSignalHandlers::Saved {
  LPTOP_LEVEL_EXCEPTION_FILTER filter = current_filter();
};

KeepSignalHandlers::KeepSignalHandlers(const void* plugin)
    : plugin_(plugin), saved_(std::make_unique<Saved>()) {}

KeepSignalHandlers::~KeepSignalHandlers() {
  const LPTOP_LEVEL_EXCEPTION_FILTER now = current_filter();
  if (now != saved_->filter &&
      load_order(reinterpret_cast<const void*>(now)) >= load_order(plugin_)) {
    SetUnhandledExceptionFilter(saved_->filter);
  }
}

}  // namespace locum::os
