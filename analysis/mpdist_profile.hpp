// The MPdist from one stretch of a series to every stretch of the same length.
#pragma once

#include <span>
#include <vector>

#include "composite_job.hpp"
#include "locum/mining.hpp"

namespace locum::analysis {

class MpdistProfiles {
 public:
  /// The arguments have been checked. A stretch has `length` samples.
  MpdistProfiles(CompositeJob& call, std::vector<double> samples, std::int64_t length,
                 std::int64_t window, const MpdistRank& rank, const Comparison& comparison);

  /// Fills `distances` for the stretch that starts at `first`. Threads may call it at once.
  void measure(std::int64_t first, std::span<double> distances) const;

 private:
  void describe_window(std::int64_t index);
  void add_terms(std::int64_t first, std::int64_t anchor, std::int64_t offset, double* sums) const;
  void finish_costs(std::int64_t first, std::int64_t anchor, std::int64_t column,
                    const double* sums, double* costs) const;
  double distance_of(double cost) const;

  CompositeJob& call_;
  std::vector<double> samples_;  ///< Divided by 2^`exponent_`, with 0 for what is missing.
  int exponent_ = 0;
  std::int64_t length_;
  std::int64_t window_;
  std::int64_t rows_;  ///< Windows in a stretch.
  std::int64_t rank_;
  bool raw_;
  double p_;

  // For each window. The cost of a pair is its distance to the power p.
  std::vector<double> mean_;          ///< Less its first sample, so that an offset loses no digits.
  std::vector<double> inverse_norm_;  ///< 0 if it is constant or has a gap.
  std::vector<double> own_cost_;      ///< What it adds to every pair: infinity if it has a gap.
};

}  // namespace locum::analysis
