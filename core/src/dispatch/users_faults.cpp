// Calls a built-in kernel as a witness, and keeps a kernel that crashes out of the host.
#include "dispatch/users_faults.hpp"

#include <utility>

#include "locum/text.hpp"

namespace locum::detail {

bool UsersFaults::in_doubt(const Device& device, const Failure& failure) {
  return device.unit().backend().in_worker() && !failure.remembered &&
         (failure.loses_device() || failure.overran);
}

bool UsersFaults::deserves_another_try(Device& device, const Failure& failure, bool began,
                                       double seconds) {
  if (device.health().resting()) return false;  // It was lost outside the user's task.
  if (!driver_works(device)) {
    if (!device.health().resting()) device.health().record_loss(failure, seconds);
    return false;
  }
  if (std::exchange(retried_, &device) != &device) return true;
  if (began) call_.engine.barred_kernels.add(stage_.code_key(), failure);
  return false;
}

bool UsersFaults::driver_works(Device& device) {
  const auto start = Clock::now();
  try {
    prove_witness(device);
    return true;
  } catch (Failure& failure) {
    if (failure.ends_call()) throw;
    failure.message = "a built-in kernel failed too: " + failure.message;
    call_.report.failed(device, {}, failure, seconds_since(start));
  } catch (const SessionEnded&) {
    return driver_works(device);
  }
  return false;
}

void UsersFaults::prove_witness(Device& device) {
  device.health().throw_if_resting();
  const Program& program = stage_.witness();
  const auto record = device.record(program, call_.monitor);
  record->known_failure.throw_if_failed();
  const Connection connection = device.connect(call_.monitor);
  for (VariantRecord& variant : record->variants) {
    const Target target{device, connection, program, variant};
    try {
      variant.known_failure.throw_if_failed();
      return call_.runner.prove(target);
    } catch (const Failure& failure) {
      call_.runner.blame(target, *record, failure);
      // A device that only refuses large groups is sound.
      if (failure.outcome != Outcome::launch_refused || &variant == &record->variants.back()) throw;
    }
  }
}

void UsersFaults::throw_if_barred(const Device& device) const {
  if (device.unit().backend().in_worker()) return;
  const auto fault = call_.engine.barred_kernels.find(stage_.code_key());
  if (!fault) return;
  const char* const likely = fault->outcome == Outcome::timed_out
                                 ? "an endless loop, or a launch longer than LOCUM_TIMEOUT"
                                 : "a read or write outside an array";
  throw Failure{Outcome::unsupported,
                concat("the kernel was kept out of the host's process, because it failed twice "
                       "where a built-in kernel works; look for ",
                       likely)};
}

void UsersFaults::succeeded() const { call_.engine.barred_kernels.remove(stage_.code_key()); }

}  // namespace locum::detail
