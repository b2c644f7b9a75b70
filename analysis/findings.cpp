// Motifs and discords: the lowest and highest rows of a finished profile.
#include "locum/findings.hpp"

#include "best_rows.hpp"
#include "matrix_profile/arguments.hpp"

namespace locum {

using namespace analysis;
using namespace mp;

std::vector<Finding> motifs(const Profile& profile, std::int64_t count) {
  require(check_whole_profile(profile));
  require(check_count(count, "motifs"));
  std::vector<Finding> found;
  TakenWindows rows(profile.window);
  TakenWindows second_series(profile.window);
  TakenWindows& neighbors = profile.self_join ? rows : second_series;
  const auto constant = [&](std::int64_t index) {
    return index < std::ssize(profile.constant) && profile.constant[index];
  };
  const auto eligible = [&](std::int64_t row) {
    const std::int64_t neighbor = profile.neighbor[row];
    return neighbor >= 0 && !constant(row) && !(profile.self_join && constant(neighbor)) &&
           !rows.near(row) && !neighbors.near(neighbor);
  };
  take_best_rows(profile.distance, 1, count, eligible, [&](std::int64_t row) {
    Finding pair{row, profile.neighbor[row], profile.distance[row]};
    rows.add(pair.index);
    neighbors.add(pair.neighbor);
    if (profile.self_join && pair.index > pair.neighbor) std::swap(pair.index, pair.neighbor);
    found.push_back(pair);
  });
  return found;
}

std::vector<Finding> discords(const Profile& profile, std::int64_t count) {
  require(check_whole_profile(profile));
  require(check_count(count, "discords"));
  std::vector<Finding> found;
  TakenWindows rows(profile.window);
  const auto eligible = [&](std::int64_t row) {
    return profile.neighbor[row] >= 0 && !rows.near(row);
  };
  take_best_rows(profile.distance, -1, count, eligible, [&](std::int64_t row) {
    rows.add(row);
    found.push_back({row, profile.neighbor[row], profile.distance[row]});
  });
  return found;
}

}  // namespace locum
