// Motifs and discords: walks over a finished profile.
#include <algorithm>
#include <set>

#include "locum/error.hpp"
#include "locum/matrix_profile.hpp"
#include "locum/text.hpp"

namespace locum {
namespace {

/// The windows reported so far, in one series.
class Reported {
 public:
  explicit Reported(std::int64_t window) : window_(window) {}

  void add(std::int64_t index) { indices_.insert(index); }
  bool near(std::int64_t index) const {
    const auto next = indices_.upper_bound(index - window_);
    return next != indices_.end() && *next < index + window_;
  }

 private:
  std::int64_t window_;
  std::set<std::int64_t> indices_;
};

/// Offers the rows that have a neighbour to `take`, by rising `sign * distance` and then index,
/// until it has taken `count`. A heap spares sorting the rows that are never reached.
template <class Take>
void walk(const Profile& profile, double sign, std::int64_t count, const Take& take) {
  if (count < 0) {
    throw Error(Outcome::bad_argument, detail::concat("cannot find ", count, " of anything"));
  }
  if (profile.neighbor.size() != profile.distance.size()) {
    throw Error(Outcome::bad_argument, "the profile's distances and neighbours differ in length");
  }
  if (count == 0) return;
  std::vector<std::pair<double, std::int64_t>> rows;
  for (std::int64_t i = 0; i < std::ssize(profile.distance); ++i) {
    if (profile.neighbor[i] >= 0) rows.emplace_back(sign * profile.distance[i], i);
  }
  std::ranges::make_heap(rows, std::greater());
  while (count > 0 && !rows.empty()) {
    std::ranges::pop_heap(rows, std::greater());
    const std::int64_t row = rows.back().second;
    rows.pop_back();
    if (take(Finding{row, profile.neighbor[row], profile.distance[row]})) --count;
  }
}

bool is_constant(const Profile& profile, std::int64_t index) {
  return index < std::ssize(profile.constant) && profile.constant[index];
}

}  // namespace

std::vector<Finding> motifs(const Profile& profile, std::int64_t count) {
  std::vector<Finding> found;
  Reported rows(profile.window);
  Reported second_series(profile.window);
  Reported& neighbors = profile.self_join ? rows : second_series;
  walk(profile, 1, count, [&](Finding pair) {
    if (is_constant(profile, pair.index) ||
        (profile.self_join && is_constant(profile, pair.neighbor)) || rows.near(pair.index) ||
        neighbors.near(pair.neighbor)) {
      return false;
    }
    rows.add(pair.index);
    neighbors.add(pair.neighbor);
    if (profile.self_join && pair.index > pair.neighbor) std::swap(pair.index, pair.neighbor);
    found.push_back(pair);
    return true;
  });
  return found;
}

std::vector<Finding> discords(const Profile& profile, std::int64_t count) {
  std::vector<Finding> found;
  Reported rows(profile.window);
  walk(profile, -1, count, [&](const Finding& row) {
    if (rows.near(row.index)) return false;
    rows.add(row.index);
    found.push_back(row);
    return true;
  });
  return found;
}

}  // namespace locum
