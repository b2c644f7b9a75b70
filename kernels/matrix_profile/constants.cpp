#include "matrix_profile/constants.hpp"

namespace locum::mp {
namespace {

/// The first and last window of a kind. If any is outside an exclusion zone, one of these is.
struct Extremes {
  void add(std::int64_t index) {
    if (first < 0) first = index;
    last = index;
  }
  std::int64_t outside(std::int64_t row, std::int64_t exclusion) const {
    if (first < 0 || std::abs(first - row) > exclusion) return first;
    return std::abs(last - row) > exclusion ? last : -1;
  }

  std::int64_t first = -1;
  std::int64_t last = -1;
};

}  // namespace

void settle_constants(const Series& rows, const Series& columns, std::int64_t exclusion,
                      Nearest& nearest) {
  constexpr float constant_to_varying = 0.5F;  // The gap of a distance of sqrt(window).
  Extremes constant;
  Extremes varying;
  for (std::int64_t j = 0; j < columns.windows(); ++j) {
    if (columns.norm(j) == 0) constant.add(j);
    if (columns.norm(j) > 0) varying.add(j);
  }
  for (std::int64_t i = 0; i < rows.windows(); ++i) {
    const auto offer = [&](const Extremes& kind, float gap) {
      const std::int64_t index = kind.outside(i, exclusion);
      if (index < 0 || !(gap < nearest.gap[i])) return;
      nearest.gap[i] = gap;
      nearest.index[i] = index;
    };
    if (rows.norm(i) > 0) offer(constant, constant_to_varying);
    if (rows.norm(i) == 0) {
      offer(constant, 0);
      offer(varying, constant_to_varying);
    }
  }
}

}  // namespace locum::mp
