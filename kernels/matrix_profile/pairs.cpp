// The programs and reference gaps of a sweep of one series.
#include "matrix_profile/pairs.hpp"

#include "matrix_profile/programs.hpp"

namespace locum::mp {

const Program& PlainPairs::program(std::int64_t ranks) const {
  return sweep_program(metric(), window(), ranks);
}

Pairs::Windows PlainPairs::windows_at(Axis axis, std::int64_t index) const {
  Windows one;
  one.push_back(metric().shape(series(axis).samples(), index, window()));
  return one;
}

std::vector<Gap> PlainPairs::gaps(const Windows& ours, const Windows& theirs) const {
  const double gap = metric().gap(ours.front(), theirs.front());
  return {{gap, metric().tolerance(ours.front(), gap)}};
}

}  // namespace locum::mp
