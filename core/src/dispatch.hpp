#pragma once

#include "job_state.hpp"
#include "route.hpp"
#include "runner.hpp"

namespace locum::detail {

/// The one loop over devices and variants, for one stage.
class Dispatch {
 public:
  Dispatch(JobState& job, Stage& stage, const StageOptions& options);

  /// Returns false if no device could finish the stage. Throws a `Failure` that ends the call.
  bool run();

 private:
  enum class Next { variant, device, ask_route };

  Next try_device(Device& device);
  Next try_variant(const Target& target, ProgramRecord& record);
  void run_task(const Target& target);
  bool shrink_tasks();
  void report(const Device& device, const std::string& variant, const Failure& failure);

  JobState& job_;
  Stage& stage_;
  const StageOptions& options_;
  Route route_;
  double total_operations_;
  Clock::time_point stage_start_ = Clock::now();
  Clock::time_point attempt_start_ = stage_start_;
  Task task_;
  Work limit_;  ///< On the current device: lowered when it runs out of memory.
  double whole_bytes_ = 0;
  int shrinks_ = 0;
};

}  // namespace locum::detail
