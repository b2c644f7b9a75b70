// Runs one stage to its end, on as many devices as that takes.
#pragma once

#include "dispatch/call.hpp"
#include "dispatch/placer.hpp"
#include "dispatch/route.hpp"
#include "dispatch/users_faults.hpp"

namespace locum::detail {

/// The one loop over devices and variants, for one stage.
class Dispatch {
 public:
  Dispatch(Call& call, Placer& placer, Stage& stage, const StageOptions& options);

  /// Returns false if no device could finish the stage. Throws a `Failure` that ends the call.
  bool run();

 private:
  enum class Next { variant, device, ask_route };

  Next try_device(Device& device);
  Next try_variant(const Target& target, ProgramRecord& record);
  void run_task(const Target& target);
  const std::string& variant_run(const Target& target) const;
  Next after_failure(const Target& target, ProgramRecord& record, Failure failure);
  std::string_view caveat(const Target& target) const;
  bool shrink_tasks();
  void report(const Device& device, const std::string& variant, const Failure& failure);

  Call& call_;
  Placer& placer_;
  Stage& stage_;
  const UsersStage* users_;  ///< The stage, if its code is the user's.
  std::optional<UsersFaults> users_faults_;
  const StageOptions& options_;
  Route route_;
  double total_operations_;
  Clock::time_point stage_start_ = Clock::now();
  Clock::time_point attempt_start_ = stage_start_;
  Task task_;
  Work limit_;  ///< On the current device: lowered when it runs out of memory.
  double whole_bytes_ = 0;
  int shrinks_ = 0;
  bool first_task_ = true;  ///< On the current variant.
  Outcome last_failure_ = Outcome::ok;
};

}  // namespace locum::detail
