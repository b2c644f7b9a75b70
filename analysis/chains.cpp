// Chains: patterns that drift, found by following left and right neighbours.
#include <algorithm>

#include "locum/findings.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"

namespace locum {

using namespace mp;

namespace {

bool chained(std::span<const std::int64_t> left, std::span<const std::int64_t> right,
             std::int64_t from, std::int64_t to) {
  return 0 <= from && from < to && to < std::ssize(left) && right[from] == to && left[to] == from;
}

}  // namespace

std::vector<std::int64_t> chain_from(std::span<const std::int64_t> left,
                                     std::span<const std::int64_t> right, std::int64_t first) {
  if (left.size() != right.size()) require("the left and right neighbours differ in number");
  if (first < 0 || first >= std::ssize(left)) require(detail::concat("there is no window ", first));
  std::vector<std::int64_t> chain{first};
  while (chained(left, right, chain.back(), right[chain.back()])) {
    chain.push_back(right[chain.back()]);
  }
  return chain;
}

std::vector<std::vector<std::int64_t>> chains(const Profile& profile) {
  require(check_whole_profile(profile));
  const std::vector<std::int64_t>& left = profile.left.neighbor;
  const std::vector<std::int64_t>& right = profile.right.neighbor;
  if (left.empty()) require("chains need a profile that was made with left_right");
  std::vector<std::vector<std::int64_t>> found;
  for (std::int64_t start = 0; start < std::ssize(left); ++start) {
    if (!chained(left, right, left[start], start) && chained(left, right, start, right[start])) {
      found.push_back(chain_from(left, right, start));
    }
  }
  std::ranges::sort(found, [](const auto& a, const auto& b) {
    return a.size() != b.size() ? a.size() > b.size() : a.front() < b.front();
  });
  return found;
}

}  // namespace locum
