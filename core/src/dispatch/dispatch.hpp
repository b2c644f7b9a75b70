// Runs one stage to its end, on as many devices as that takes.
#pragma once

#include "dispatch/lane.hpp"
#include "dispatch/users_faults.hpp"

namespace locum::detail {

/// The one loop over devices and variants, for one stage. Devices that share the stage each go
/// through it on a thread of their own.
class Dispatch {
 public:
  Dispatch(Call& call, Placer& placer, Stage& stage, const StageOptions& options);

  /// Returns false if no device could finish the stage. Throws a `Failure` that ends the call.
  bool run();

 private:
  enum class Next { variant, device, ask_route };

  void work_on(Device& device);
  Next try_device(Device& device);
  Next try_variant(Lane& lane, const Target& target, ProgramRecord& record);
  void run_tasks(Lane& lane, const Target& target);
  bool route_has_changed();
  Next after_failure(Lane& lane, const Target& target, ProgramRecord& record, Failure failure,
                     double seconds);

  StageRun run_;
  Route::Devices devices_;  ///< That are at work.
  std::optional<UsersFaults> users_faults_;
};

}  // namespace locum::detail
