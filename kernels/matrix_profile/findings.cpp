// Motifs, discords and chains: walks over a finished profile.
#include "locum/findings.hpp"

#include "matrix_profile/arguments.hpp"
#include "matrix_profile/walk.hpp"

namespace locum {

using namespace mp;

std::vector<Finding> motifs(const Profile& profile, std::int64_t count) {
  require(check_whole_profile(profile));
  require(check_count(count, "motifs"));
  std::vector<Finding> found;
  Reported rows(profile.window);
  Reported second_series(profile.window);
  Reported& neighbors = profile.self_join ? rows : second_series;
  const auto constant = [&](std::int64_t index) {
    return index < std::ssize(profile.constant) && profile.constant[index];
  };
  const auto eligible = [&](std::int64_t row) {
    const std::int64_t neighbor = profile.neighbor[row];
    return neighbor >= 0 && !constant(row) && !(profile.self_join && constant(neighbor)) &&
           !rows.near(row) && !neighbors.near(neighbor);
  };
  walk(profile.distance, 1, count, eligible, [&](std::int64_t row) {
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
  Reported rows(profile.window);
  const auto eligible = [&](std::int64_t row) {
    return profile.neighbor[row] >= 0 && !rows.near(row);
  };
  walk(profile.distance, -1, count, eligible, [&](std::int64_t row) {
    rows.add(row);
    found.push_back({row, profile.neighbor[row], profile.distance[row]});
  });
  return found;
}

std::vector<std::vector<std::int64_t>> chains(const Profile& profile) {
  require(check_whole_profile(profile));
  const std::vector<std::int64_t>& left = profile.left.neighbor;
  const std::vector<std::int64_t>& right = profile.right.neighbor;
  if (left.empty()) require("chains need a profile that was made with left_right");
  const auto linked = [&](std::int64_t from, std::int64_t to) {
    return 0 <= from && from < to && to < std::ssize(left) && right[from] == to && left[to] == from;
  };
  std::vector<std::vector<std::int64_t>> found;
  for (std::int64_t start = 0; start < std::ssize(left); ++start) {
    if (linked(left[start], start) || !linked(start, right[start])) continue;
    std::vector<std::int64_t>& chain = found.emplace_back(1, start);
    while (linked(chain.back(), right[chain.back()])) chain.push_back(right[chain.back()]);
  }
  std::ranges::sort(found, [](const auto& a, const auto& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  return found;
}

}  // namespace locum
