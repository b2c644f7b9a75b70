// Proves a device against a user's stand-in.
#pragma once

#include "user/stand_in.hpp"

namespace locum::user {

/// One launch, on copies of the arrays that it writes. The device runs first, so that a kernel
/// that crashes does so in a worker, and the stand-in then runs the same groups.
class Proof {
 public:
  /// `given` has the inputs on the host, and outlives this. Its outputs are not touched.
  Proof(Job& job, const detail::KernelState& kernel, Plan plan, const Arrays& given);
  /// On the kernel's example. `call` is the launch that it is for.
  Proof(Job& job, const detail::KernelState& kernel, const detail::KernelState::Example& example,
        const Plan& call);

  /// For the device.
  const Plan& plan() const { return plan_; }
  const Arrays& arrays() const { return of_device_; }

  /// Runs the stand-in, and says where the device differs.
  Fault verify();
  /// Whether `verify` found nothing written that it could compare.
  bool was_empty() const { return empty_; }

 private:
  void prepare();
  Arrays starting_arrays() const;
  std::optional<locum_user_coverage> coverage() const;
  const void* before(std::size_t slot) const;
  Fault compare(std::size_t slot, const Arrays& got, const Arrays& expected) const;

  Job& job_;
  const detail::KernelState& kernel_;
  Plan plan_;
  Arrays given_;
  Arrays of_device_;
  bool empty_ = true;
};

}  // namespace locum::user
