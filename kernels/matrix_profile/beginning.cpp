// Compares each row of an earlier profile with the series that is said to continue it.
#include "matrix_profile/beginning.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/direct_stages.hpp"

namespace locum::mp {
namespace {

class BeginningCheck {
 public:
  BeginningCheck(Job& job, const Profile& earlier, const Series& series)
      : job_(job),
        earlier_(earlier),
        series_(series),
        rows_(std::ssize(earlier.distance)),
        last_whole_(rows_ - 1) {
    while (first_whole_ < rows_ && !is_whole(first_whole_)) ++first_whole_;
    while (last_whole_ >= 0 && !is_whole(last_whole_)) --last_whole_;
  }

  void check_constants() const {
    for (std::int64_t row = 0; row < std::ssize(earlier_.constant); ++row) {
      if (earlier_.constant[row] != (series_.norm(row) == 0)) reject(row);
    }
  }

  /// `rows` are the nearest windows among those to the `left`, to the `right`, or both.
  void check_neighbors(const Neighbors& rows, bool left, bool right) const {
    for (std::int64_t row = 0; row < rows_; ++row) {
      const std::int64_t neighbor = rows.neighbor[row];
      const bool must_have_one =
          is_whole(row) && ((left && row - first_whole_ > earlier_.exclusion) ||
                            (right && last_whole_ - row > earlier_.exclusion));
      if (must_have_one != (neighbor >= 0)) reject(row);
      if (neighbor >= rows_ || (neighbor >= 0 && !is_whole(neighbor))) reject(row);
    }
    check_distances(rows);
  }

 private:
  /// Whether the window has no gap.
  bool is_whole(std::int64_t row) const { return !std::isnan(series_.norm(row)); }

  void check_distances(const Neighbors& rows) const {
    std::vector<double> distance(rows.distance.size());
    FinishStage(series_, series_, rows.neighbor, distance).run(job_, "verify");
    for (std::int64_t row = 0; row < rows_; ++row) {
      if (rows.neighbor[row] >= 0 && !distances_agree(series_, rows.distance[row], distance[row])) {
        reject(row);
      }
    }
  }

  [[noreturn]] void reject(std::int64_t row) const {
    job_.reject(detail::concat(
        "the series does not begin with the samples that the profile was made from: window ", row,
        " or its neighbour differs; after a correction, compute the whole profile again"));
  }

  Job& job_;
  const Profile& earlier_;
  const Series& series_;
  std::int64_t rows_;
  std::int64_t first_whole_ = 0;
  std::int64_t last_whole_;
};

}  // namespace

void check_beginning(Job& job, const Profile& earlier, const Series& series) {
  const BeginningCheck check(job, earlier, series);
  check.check_constants();
  if (earlier.left.distance.empty()) return check.check_neighbors(earlier, true, true);
  check.check_neighbors(earlier.left, true, false);
  check.check_neighbors(earlier.right, false, true);
}

}  // namespace locum::mp
