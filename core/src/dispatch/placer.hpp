// What dispatch must know of operands that already live on a device.
#pragma once

#include "dispatch/runner.hpp"

namespace locum::detail {

class Placer {
 public:
  /// The device that holds the most of the call's operands, or null.
  virtual Device* home() const = 0;
  /// If not, `place` changes nothing, and any thread may call it.
  virtual bool has_residents() const = 0;
  /// Brings the task's operands that live on a device to the target or, if they do not fit, to the
  /// host. Throws `Failure`.
  virtual Transfer::Rules place(const Target& target, const Task& task, double whole_bytes) = 0;
  /// The task last placed has succeeded.
  virtual void committed() = 0;

 protected:
  ~Placer() = default;
};

}  // namespace locum::detail
