// Tells whether a user's kernel or the driver is to blame for a lost worker.
#pragma once

#include "dispatch/call.hpp"

namespace locum::detail {

/// One stage's enquiries. A lost worker is replaced, and a built-in kernel is proved in the new
/// one. If that fails, the driver is at fault and the device rests. If it passes, the user's kernel
/// gets one more try, since a driver may fail once. A second loss is the kernel's own fault, and it
/// is then kept out of the host's process until it has finished on some device.
class UsersFaults {
 public:
  UsersFaults(Call& call, const UsersStage& stage) : call_(call), stage_(stage) {}

  /// Whether the failure calls for an enquiry.
  static bool in_doubt(const Device& device, const Failure& failure);

  /// Holds the enquiry, and says whether to try the device again. `began` is whether the user's
  /// code had started, and `seconds` is what the failure cost.
  bool deserves_another_try(Device& device, const Failure& failure, bool began, double seconds);
  /// Throws a `Failure` if the kernel would run in the host's process, and must not.
  void throw_if_barred(const Device& device) const;
  void succeeded() const;

 private:
  bool driver_works(Device& device);
  void prove_witness(Device& device);

  Call& call_;
  const UsersStage& stage_;
  const Device* retried_ = nullptr;
};

}  // namespace locum::detail
