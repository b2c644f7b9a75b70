// Offers each row the first or last window of each kind, since all of a kind are equally near.
#include "matrix_profile/constants.hpp"

namespace locum::mp {
namespace {

/// The first and last window of a kind. If any is within reach, one of these is.
struct Extremes {
  void add(std::int64_t index) {
    if (first < 0) first = index;
    last = index;
  }
  std::int64_t within(Reach reach, std::int64_t row) const {
    if (first < 0 || first - row <= reach.up_to) return first;
    return last - row >= reach.from ? last : -1;
  }

  std::int64_t first = -1;
  std::int64_t last = -1;
};

void add_pairs_of_one_series(const Series& rows, const Series& columns, const Block& block,
                             Reach reach, Nearest& nearest) {
  constexpr float constant_to_varying = 0.5F;  // The gap of a distance of sqrt(window).
  Extremes constant;
  Extremes varying;
  for (std::int64_t j = block.column; j < block.column + block.columns; ++j) {
    if (columns.norm(j) == 0) constant.add(j);
    if (columns.norm(j) > 0) varying.add(j);
  }
  for (std::int64_t i = block.row; i < block.row + block.rows; ++i) {
    const auto offer = [&](const Extremes& kind, float gap) {
      const std::int64_t index = kind.within(reach, i);
      if (index < 0 || !(gap < nearest.gap[block.slot + i])) return;
      nearest.gap[block.slot + i] = gap;
      nearest.index[block.slot + i] = index;
    };
    if (rows.norm(i) > 0) offer(constant, constant_to_varying);
    if (rows.norm(i) == 0) {
      offer(constant, 0);
      offer(varying, constant_to_varying);
    }
  }
}

}  // namespace

void add_constant_pairs(const Series& rows, const Series& columns, const Block& block, Reach reach,
                        Nearest& nearest) {
  if (rows.metric().raw || !(rows.has_constants() || columns.has_constants())) return;
  Block member = block;
  for (std::int64_t k = 0; k < block.batch; ++k) {
    add_pairs_of_one_series(rows, columns, member, reach, nearest);
    member.row += block.period;
    member.column += block.period;
  }
}

}  // namespace locum::mp
