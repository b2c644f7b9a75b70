// Runs a user's kernel in the host: as compiled for the CPU, or through its stand-in function.
#pragma once

#include "user/arrays.hpp"
#include "user/state.hpp"

namespace locum::user {

/// One run. Its functions throw a `Refusal` for a mistake of the kernel's, and pass on whatever a
/// stand-in function throws.
class HostRun {
 public:
  HostRun(const detail::KernelState& kernel, const Plan& plan, const Arrays& arrays)
      : kernel_(kernel), plan_(plan), arrays_(arrays) {}

  /// Fills the outputs with zeros, and does the launch. It returns false if the threads were
  /// withdrawn before the end.
  bool run_all(const locum_user_threads& threads, detail::ThreadTeam& team);
  /// The groups that a device ran, on arrays that are ready. A stand-in function does the whole
  /// launch.
  bool replay(const locum_user_coverage& coverage, const locum_user_threads& threads) const;
  /// The same groups on this thread, from the last to the first. Only for a compiled kernel.
  void replay_backwards(const locum_user_coverage& coverage) const;

 private:
  void call_function() const;
  bool share_groups(const std::int64_t (&local)[3], std::int64_t first, std::int64_t count,
                    const locum_user_threads& threads) const;
  void zero_own_elements(const std::int64_t (&local)[3], std::int64_t first,
                         std::int64_t count) const;
  void run_groups(const std::int64_t (&local)[3], std::int64_t first, std::int64_t count) const;

  const detail::KernelState& kernel_;
  const Plan& plan_;
  const Arrays& arrays_;
  /// Each piece zeroes its own elements, which are then in the cache when the kernel writes them.
  bool zeroes_as_it_goes_ = false;
};

/// How many groups of this size cover the launch.
std::int64_t group_count(const Plan& plan, const std::int64_t (&local)[3]);

/// Whether `data` is aligned for each parameter that takes the slot, as a `float8` needs.
bool is_aligned(const Signature& kernel, const Plan& plan, std::size_t slot, const void* data);

void fill_with_zeros(const MutableView& row, detail::ThreadTeam& team);

}  // namespace locum::user
