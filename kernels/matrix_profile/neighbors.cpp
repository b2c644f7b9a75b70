// The k nearest neighbours of each window, by any comparison.
#include "locum/neighbors.hpp"

#include "internal/host_work.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/joint_pairs.hpp"
#include "matrix_profile/merge.hpp"
#include "matrix_profile/phases.hpp"

namespace locum {
namespace mp {
namespace {

constexpr std::int64_t most_neighbors = 4096;

/// Puts each row's neighbours in order. A sweep's gaps are too coarse for that.
void sort_ranks(Job& job, std::vector<Neighbors>& ranks, double rounding) {
  const auto sort = [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t i = first; i < first + count; ++i) {
      for (std::size_t next = 1; next < ranks.size(); ++next) {
        for (std::size_t rank = next; rank > 0; --rank) {
          Neighbors& above = ranks[rank - 1];
          Neighbors& below = ranks[rank];
          const bool moves = is_preferred(row_of(below, i), row_of(above, i), i, rounding);
          const bool nearer = below.distance[i] < above.distance[i];
          if (moves) std::swap(above.neighbor[i], below.neighbor[i]);
          if (nearer) std::swap(above.distance[i], below.distance[i]);
          if (!moves && !nearer) break;
        }
      }
    }
  };
  const auto each = static_cast<double>(10 * ranks.size());
  detail::share_on_host(job, std::ssize(ranks.front().distance), each, sort);
}

/// The lists of `a` and `b` together, which have no neighbour in common.
Nearest united(Job& job, Nearest a, const Nearest& b) {
  const auto each = static_cast<double>(10 * a.ranks);
  detail::share_on_host(job, a.windows, each, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t i = first; i < first + count; ++i) {
      a.merge(i, [&](std::int64_t rank) { return b.get(i, rank); });
    }
  });
  return a;
}

/// One call. Both sides are prepared, and are the same in a self-join.
class NeighborSearch {
 public:
  NeighborSearch(Job& job, const Series& rows, const Series& columns, Profile blank,
                 std::int64_t count)
      : job_(job),
        rows_(rows),
        columns_(columns),
        copies_(job, columns),
        count_(count),
        diagonal_(blank.self_join ? first_diagonal(blank) : -rows.windows()),
        block_{0, rows.windows(), 0, columns.windows(), diagonal_},
        rounding_(copy_rounding(blank.raw, blank.window)),
        profile_{std::move(blank)} {
    if (rows.metric().p == 2) {
      pairs_ = std::make_unique<PlainPairs>(rows, columns);
    } else {
      pairs_ = std::make_unique<JointPairs>(rows, columns, Ordering{});
    }
  }

  LayeredProfile run(bool left_right) {
    left_right ? find_on_each_side() : find_anywhere();
    profile_.report = finish_folded(job_);
    return std::move(profile_);
  }

 private:
  Nearest none() const {
    return {rows_.windows(), pairs_->no_gap(), std::min(count_, columns_.windows())};
  }

  void find_anywhere() {
    const bool self = profile_.self_join;
    Nearest nearest = none();
    sweep(job_, *pairs_, {block_}, nearest, self ? &nearest : nullptr);
    set_layers(nearest, self ? Reach{-diagonal_, diagonal_} : Reach::all(0));
  }

  void find_on_each_side() {
    Nearest left = none();
    Nearest right = none();
    sweep(job_, *pairs_, {block_}, right, &left);
    if (count_ > 1) {
      Nearest both = united(job_, left, right);
      set_layers(both, {-diagonal_, diagonal_});
    }
    profile_.left = first_of(left, {.up_to = -diagonal_});
    profile_.right = first_of(right, {.from = diagonal_});
    if (count_ > 1) return;
    set_rows(profile_, rows_, profile_.left);
    keep_nearer(profile_, profile_.right, rounding_);
  }

  Neighbors first_of(Nearest& nearest, Reach reach) {
    nearest.ranks = 1;
    settle(rows_, columns_, copies_, block_, reach, nearest);
    return measure(job_, rows_, columns_, nearest.indices(0, 0));
  }

  void set_layers(Nearest& nearest, Reach reach) {
    settle(rows_, columns_, copies_, block_, reach, nearest);
    std::vector<Neighbors>& ranks = profile_.further;
    for (std::int64_t rank = 0; rank < nearest.ranks; ++rank) {
      ranks.push_back(measure(job_, rows_, columns_, nearest.indices(0, rank)));
    }
    sort_ranks(job_, ranks, rounding_);
    while (std::ssize(ranks) < count_) ranks.push_back(no_neighbors(rows_.windows()));
    set_rows(profile_, rows_, std::move(ranks.front()));
    ranks.erase(ranks.begin());
  }

  Job& job_;
  const Series& rows_;
  const Series& columns_;
  Copies copies_;
  std::int64_t count_;
  std::int64_t diagonal_;
  Block block_;
  double rounding_;
  LayeredProfile profile_;
  std::unique_ptr<Pairs> pairs_;
};

/// `b` is `a` itself in a self-join.
LayeredProfile find_neighbors(Job& job, const ArrayView& a, const ArrayView& b,
                              const NeighborOptions& options) {
  const bool self = &a == &b;
  const Comparison& how = options.comparison;
  const std::int64_t window = options.window;
  Profile blank =
      checked_options(job, {window, options.exclusion, how.raw, options.left_right}, self);
  if (options.count < 1 || options.count > most_neighbors) {
    job.reject(detail::concat("cannot find ", options.count, " neighbours a window; ask for 1 to ",
                              most_neighbors));
  }
  check_comparison(job, how, a.size() - window + 1, self ? 0 : b.size() - window + 1);
  const Encoding encoding = how.p == 2 ? sweep_encoding_for(job, a, b, how.raw, window)
                                       : joint_encoding_for(job, a, b, true, how.p, window, 1);
  Series rows(a, encoding, window, job.thread_team());
  prepare(job, rows, a.size(), how.constant);
  std::optional<Series> columns;
  if (!self) {
    prepare(job, columns.emplace(b, encoding, window, job.thread_team()), b.size(),
            how.other_constant);
  }
  return NeighborSearch(job, rows, columns ? *columns : rows, std::move(blank), options.count)
      .run(options.left_right);
}

}  // namespace
}  // namespace mp

LayeredProfile nearest_neighbors(Runtime& runtime, const Input& series,
                                 const NeighborOptions& options) {
  const Control& control = options.control;
  Job job(runtime, control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  const ArrayView a = mp::checked_series(job, series, "the series", options.window, control);
  return mp::find_neighbors(job, a, a, options);
}

LayeredProfile nearest_neighbors(Runtime& runtime, const Input& series, const Input& against,
                                 const NeighborOptions& options) {
  const Control& control = options.control;
  Job job(runtime, control, LOCUM_MP_KERNEL, series.dtype(), {series.shape(), against.shape()});
  const ArrayView a = mp::checked_series(job, series, "the series", options.window, control);
  const ArrayView b =
      mp::checked_series(job, against, "the second series", options.window, control);
  return mp::find_neighbors(job, a, b, options);
}

}  // namespace locum
