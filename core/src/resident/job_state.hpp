// What lies behind a `Job`: a call, and the resident arrays that it uses.
#pragma once

#include "dispatch/call.hpp"
#include "resident/placement.hpp"

namespace locum::detail {

class LateSpotCheck;

class JobState : public Call {
 public:
  using Call::Call;

  static JobState& of(Job& job) { return *job.state_; }

  Placement placement{*this};
  LateSpotCheck* late_check = nullptr;  ///< If set, stages are only checked, and not run.
};

}  // namespace locum::detail
