// Chains: patterns that drift, found by following left and right neighbours.
#include <algorithm>

#include "locum/findings.hpp"
#include "matrix_profile/arguments.hpp"

namespace locum {

using namespace mp;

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
