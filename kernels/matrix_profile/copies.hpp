// Windows that are exact copies of each other. A device returns any of them; the host then picks
// the nearest in time, so that every device gives the same answer.
#pragma once

#include "matrix_profile/block.hpp"
#include "matrix_profile/nearest.hpp"
#include "matrix_profile/reach.hpp"
#include "matrix_profile/series.hpp"

namespace locum::mp {

/// Raw copies have equal samples. Normalised ones have the same shape, but for rounding.
class Copies {
 public:
  /// The series has its moments.
  Copies(Job& job, const Series& series);

  bool any() const { return !members_.empty(); }
  /// The number of the window's family of copies, or -1 if it has none.
  std::int64_t family(std::int64_t window) const { return any() ? family_[window] : -1; }
  /// A family's windows, rising.
  std::span<const std::int64_t> members(std::int64_t family) const {
    return {members_.data() + starts_[family], members_.data() + starts_[family + 1]};
  }

  /// Replaces the neighbours of the block's rows by their copies, among its columns, that are
  /// nearest in time. If the rows are windows of this series too, their `own` copies come first.
  void prefer_nearest(const Block& block, Reach reach, bool own, Nearest& nearest) const;

 private:
  /// One row's new neighbours, and the families that they were taken from.
  struct Choice {
    std::vector<Candidate> list;
    std::vector<std::int64_t> families;
  };

  void choose(std::int64_t row, const Block& block, Reach reach, bool own, const Nearest& nearest,
              Choice& choice) const;

  Job& job_;
  std::vector<std::int64_t> family_;
  std::vector<std::int64_t> members_;  ///< Family by family.
  std::vector<std::int64_t> starts_;
};

/// How far apart rounding may put the distances to two copies.
double copy_rounding(bool raw, std::int64_t window);

}  // namespace locum::mp
