// Merges the parts of a profile, by keeping the nearer neighbour of each row.
#include "matrix_profile/merge.hpp"

#include <cmath>
#include <limits>

#include "matrix_profile/arguments.hpp"
#include "matrix_profile/copies.hpp"

namespace locum {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
void pad(std::vector<T>& rows, std::int64_t before, std::int64_t size, T filler) {
  rows.insert(rows.begin(), static_cast<std::size_t>(before), filler);
  rows.resize(static_cast<std::size_t>(size), filler);
}

bool alike(const Profile& a, const Profile& b) {
  return a.window == b.window && a.self_join == b.self_join && a.exclusion == b.exclusion &&
         a.raw == b.raw && a.left.distance.empty() == b.left.distance.empty();
}

}  // namespace

Neighbors mp::no_neighbors(std::int64_t rows) {
  const auto size = static_cast<std::size_t>(rows);
  return {std::vector<double>(size, infinity), std::vector<std::int64_t>(size, -1)};
}

bool mp::is_preferred(Neighbor a, Neighbor b, std::int64_t row, double rounding) {
  if (a.index < 0 || b.index < 0) return a.index >= 0;
  if (std::abs(a.distance - b.distance) > rounding) return a.distance < b.distance;
  return time_order(row, a.index) < time_order(row, b.index);
}

void mp::keep_nearer(Neighbors& rows, const Neighbors& part, double rounding, std::int64_t at,
                     std::int64_t first) {
  for (std::int64_t i = 0; i < std::ssize(part.distance); ++i) {
    const Neighbor ours = row_of(rows, at + i);
    const Neighbor theirs = row_of(part, i);
    if (theirs.index < 0) continue;
    if (is_preferred(theirs, ours, first + i, rounding)) rows.neighbor[at + i] = theirs.index;
    if (ours.index < 0 || theirs.distance < ours.distance) rows.distance[at + i] = theirs.distance;
  }
}

void merge(Profile& profile, const Profile& part) {
  mp::require(mp::check_profile(profile));
  mp::require(mp::check_profile(part));
  if (part.distance.empty() || &profile == &part) return;
  if (profile.distance.empty()) {
    profile = part;
    return;
  }
  if (!alike(profile, part))
    mp::require("cannot merge profiles that were made with different options");
  const std::int64_t first = std::min(profile.first, part.first);
  const std::int64_t size = std::max(profile.first + std::ssize(profile.distance),
                                     part.first + std::ssize(part.distance)) -
                            first;
  const std::int64_t before = profile.first - first;
  const std::int64_t at = part.first - first;
  const auto take = [&](Neighbors& rows, const Neighbors& theirs) {
    if (theirs.distance.empty()) return;
    pad(rows.distance, before, size, infinity);
    pad(rows.neighbor, before, size, std::int64_t{-1});
    mp::keep_nearer(rows, theirs, mp::copy_rounding(part.raw, part.window), at, part.first);
  };
  take(profile, part);
  take(profile.left, part.left);
  take(profile.right, part.right);
  pad(profile.constant, before, size, false);
  for (std::int64_t i = 0; i < std::ssize(part.constant); ++i) {
    if (part.constant[i]) profile.constant[at + i] = true;
  }
  profile.first = first;
}

}  // namespace locum
