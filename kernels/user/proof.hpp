// Proves a device against a user's stand-in.
#pragma once

#include "user/comparison.hpp"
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

  /// Whether the example can run in the call's groups, if the kernel would notice.
  static bool can_use(const detail::KernelState::Example& example, const Plan& call);

  /// For the device.
  const Plan& plan() const { return plan_; }
  const Arrays& arrays() const { return of_device_; }

  /// Runs the stand-in, and says where the device differs.
  Fault verify();
  /// Whether `verify` found nothing written that it could compare.
  bool was_empty() const { return empty_; }

 private:
  void prepare();
  Arrays starting_arrays(bool copy_all) const;
  std::optional<locum_user_coverage> coverage() const;
  const void* before(std::size_t slot) const;
  const std::string& name_of(std::size_t slot) const;
  bool is_fenced(std::size_t slot) const;
  Comparison comparison_for(std::size_t slot) const;
  void replay(const Plan& plan, const Arrays& arrays) const;
  void refuse_stray_writes(const Arrays& arrays) const;
  // Two reasons why a sound device may differ. Each runs the stand-in once more.
  bool depends_on_order(std::size_t slot, const Arrays& expected);
  bool is_rounding(std::size_t slot, const Arrays& expected);

  Job& job_;
  const detail::KernelState& kernel_;
  Plan plan_;
  Arrays given_;
  Arrays of_device_;
  locum_user_coverage ran_{};
  std::optional<Arrays> backwards_;
  std::optional<Arrays> nudged_;
  double largest_nudged_ = 0;
  bool empty_ = true;
};

}  // namespace locum::user
