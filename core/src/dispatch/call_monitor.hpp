// A call's deadline, stop request and progress callback.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>

#include "base/monitor.hpp"
#include "locum/error.hpp"
#include "locum/runtime.hpp"
#include "platform/float_mode.hpp"

namespace locum::detail {

class Engine;

/// Connects a call's `Control` to the core, and holds its thread in the default floating-point
/// mode.
class CallMonitor final : public Monitor {
 public:
  /// Throws `Error` within a callback of the same engine, whose call may hold what this one needs.
  CallMonitor(const Control& control, const Engine& engine) : control_(control), engine_(engine) {
    for (const CallMonitor* outer = outer_; outer != nullptr; outer = outer->outer_) {
      if (&outer->engine_ != &engine) continue;
      throw Error(Outcome::bad_argument, "a progress callback must not call its own runtime");
    }
  }

  bool cancelled() const noexcept override {
    // The core asks this whenever it waits, so the callback runs even while a device is silent.
    if (may_tell() && seconds_since(told_at_) > 0.1) tell();
    return callback_threw_ || control_.stop.stop_requested() ||
           (control_.deadline && Clock::now() >= *control_.deadline);
  }

  // Only a lane knows what part of the call its task is.
  void progress(double) noexcept override {}
  void ran_as(std::string_view) override {}

  bool wants_progress() const { return static_cast<bool>(control_.progress); }
  /// Says what share of the whole call is done. Only the caller's own thread passes that on.
  void reach(double share) noexcept {
    if (!wants_progress()) return;
    share = std::min(share, 1.0);
    // A retried task must not move the bar backwards.
    double before = reached_;
    while (share > before && !reached_.compare_exchange_weak(before, share)) {
    }
    if (may_tell() && reached_ > told_) tell();
  }

  void rethrow_from_callback() const {
    if (callback_threw_) std::rethrow_exception(thrown_);
  }

  /// For a job within this one, whose progress is not the call's.
  Control inner_control() const {
    return {control_.deadline, control_.stop, [this](double) { throw_if_cancelled(); }};
  }

  const char* reason() const {
    return control_.stop.stop_requested() ? "the call was cancelled" : "the deadline passed";
  }

 private:
  bool may_tell() const {
    return control_.progress && std::this_thread::get_id() == caller_ && !callback_threw_;
  }

  void tell() const noexcept {
    const CallMonitor* const before = std::exchange(telling_, this);
    try {
      float_mode_.as_host([&] { control_.progress(told_ = reached_); });
    } catch (...) {
      thrown_ = std::current_exception();
      callback_threw_ = true;
    }
    telling_ = before;
    told_at_ = Clock::now();
  }

  /// The call whose callback this thread is in.
  static inline thread_local const CallMonitor* telling_ = nullptr;

  mutable os::DefaultFloatMode float_mode_;
  const Control& control_;
  const Engine& engine_;
  const CallMonitor* outer_ = telling_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<double> reached_ = 0;
  mutable double told_ = 0;
  mutable Clock::time_point told_at_ = control_.progress ? Clock::now() : Clock::time_point();
  mutable std::exception_ptr thrown_;
  mutable std::atomic<bool> callback_threw_ = false;
};

}  // namespace locum::detail
