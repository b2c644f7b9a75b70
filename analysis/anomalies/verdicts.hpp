// From the peaks of every detector to the anomalies of one column.
#pragma once

#include "describe.hpp"

namespace locum::anomaly {

struct Verdict : Description {
  double score = 0;  ///< It stands out from 1 up.
  std::int64_t window = 0;
};

/// In no order: all that stand out, and at least `wanted` if there are as many. None overlap.
/// `bar` is the evidence that earns a score of 1.
std::vector<Verdict> verdicts(const Signal& signal, std::span<const Peaks> peaks,
                              std::int64_t wanted, double bar, Work& work);

}  // namespace locum::anomaly
