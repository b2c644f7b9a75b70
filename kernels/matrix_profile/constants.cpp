// Offers each row the windows of each kind that are nearest in time, since all are equally near.
#include "matrix_profile/constants.hpp"

#include "matrix_profile/steps.hpp"

namespace locum::mp {

void add_constant_pairs(const Series& rows, const Series& columns, const Block& block, Reach reach,
                        Nearest& nearest) {
  if (rows.metric().raw || !(rows.has_constants() || columns.has_constants())) return;
  constexpr float constant_to_varying = 0.5F;  // The gap of a distance of sqrt(window).
  std::vector<std::int64_t> constant;
  std::vector<std::int64_t> varying;
  for (std::int64_t j = block.column; j < block.column + block.columns; ++j) {
    if (columns.norm(j) >= 0) (columns.norm(j) == 0 ? constant : varying).push_back(j);
  }
  const auto offer_to = [&](std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> offered(static_cast<std::size_t>(nearest.ranks));
    for (std::int64_t i = block.row + first; i < block.row + first + count; ++i) {
      const auto offer = [&](std::span<const std::int64_t> kind, float gap) {
        if (!(gap < nearest.get(block.slot + i, nearest.ranks - 1).gap)) return;
        ByTime windows(kind, i, reach);
        for (std::int64_t& index : offered) index = windows.next();
        nearest.merge(block.slot + i, [&](std::int64_t rank) {
          return Candidate{gap, offered[rank]};
        });
      };
      if (rows.norm(i) > 0) offer(constant, constant_to_varying);
      if (rows.norm(i) == 0) {
        offer(constant, 0);
        offer(varying, constant_to_varying);
      }
    }
  };
  rows.team().share(block.rows, least_windows / nearest.ranks + 1, offer_to);
}

}  // namespace locum::mp
