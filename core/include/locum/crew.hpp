// The first release's names for what is now in thread_team.hpp.
#pragma once

#include "locum/thread_team.hpp"

namespace locum::detail {

using Crew = ThreadTeam;

inline int usable_cores() {
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace locum::detail
