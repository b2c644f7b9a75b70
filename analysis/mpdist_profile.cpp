// Makes the distances from a stretch's windows (rows) to each window of the series (a column), and
// slides an MPdist along the columns.
//
// A sum that adds new terms and subtracts old ones would keep the rounding of every spike. Instead,
// `window` successive columns all hold one sample, their anchor. Each sum is the terms up to the
// anchor plus those after it, both built outwards, and about the anchor's own level.
#include "mpdist_profile.hpp"

#include <array>

#include "mining_support.hpp"

namespace locum::analysis {
namespace {

double least_of(std::span<const double> values) {
  std::array<double, 4> least{no_distance, no_distance, no_distance, no_distance};
  std::size_t i = 0;
  for (; i + least.size() <= values.size(); i += least.size()) {
    for (std::size_t k = 0; k < least.size(); ++k) least[k] = std::min(least[k], values[i + k]);
  }
  for (; i < values.size(); ++i) least[0] = std::min(least[0], values[i]);
  return std::ranges::min(least);
}

/// The value of one rank among the least costs of each row and column of the latest square.
class SlidingRank {
 public:
  SlidingRank(std::int64_t side, std::int64_t rank)
      : side_(side),
        rank_(rank),
        block_(static_cast<std::size_t>(side * (side + 1)), no_distance),
        recent_(static_cast<std::size_t>(side), no_distance),
        least_(static_cast<std::size_t>(2 * side)),
        scratch_(least_.size() + 1) {}

  /// Columns are kept in blocks of `side`. A square is the end of one and the start of the next.
  void add(const double* column) {
    double* kept = &block_[slot_ * side_];
    const double* older = kept + side_;
    double* recent = recent_.data();
    double* least = least_.data();
    std::copy_n(column, side_, kept);
    for (std::int64_t r = 0; r < side_; ++r) {
      recent[r] = std::min(recent[r], column[r]);
      least[r] = std::min(recent[r], older[r]);
    }
    least_[side_ + slot_] = least_of({column, recent_.size()});
    if (++slot_ == side_) close_block();
  }

  /// The answer seldom moves from one square to the next, and then not far.
  double value() {
    std::int64_t lower = 0;
    std::int64_t higher = 0;
    for (const double one : least_) {
      lower += one < last_ ? 1 : 0;
      higher += one > last_ ? 1 : 0;
    }
    if (rank_ < lower) {
      last_ = select(lower - 1 - rank_, std::greater<>());
    } else if (rank_ >= 2 * side_ - higher) {
      last_ = select(rank_ - (2 * side_ - higher), std::less<>());
    }
    return last_ < no_distance ? last_ : largest_finite(least_);
  }

 private:
  /// Makes each column the least of itself and those after it.
  void close_block() {
    for (std::int64_t slot = side_ - 1; slot-- > 1;) {
      double* kept = &block_[slot * side_];
      const double* later = kept + side_;
      for (std::int64_t r = 0; r < side_; ++r) kept[r] = std::min(kept[r], later[r]);
    }
    std::ranges::fill(recent_, no_distance);
    slot_ = 0;
  }

  /// The value that is `steps` past the first beyond `last_`, in the order of `before`.
  template <class Before>
  double select(std::int64_t steps, Before before) {
    auto end = scratch_.begin();
    for (const double one : least_) {
      *end = one;
      end += before(last_, one) ? 1 : 0;
    }
    std::partial_sort(scratch_.begin(), scratch_.begin() + steps + 1, end, before);
    return scratch_[steps];
  }

  std::int64_t side_;
  std::int64_t rank_;
  std::int64_t slot_ = 0;
  std::vector<double> block_;   ///< With one more column, of infinities.
  std::vector<double> recent_;  ///< Each row's least in the open block.
  std::vector<double> least_;   ///< Of each row, then of each column.
  std::vector<double> scratch_;
  double last_ = 0;
};

}  // namespace

MpdistProfiles::MpdistProfiles(CompositeJob& call, std::vector<double> samples, std::int64_t length,
                               std::int64_t window, const MpdistRank& rank,
                               const Comparison& comparison)
    : call_(call),
      samples_(std::move(samples)),
      length_(length),
      window_(window),
      rows_(length - window + 1),
      rank_(rank_among(rank, 2 * length, 2 * rows_)),
      raw_(comparison.raw),
      p_(comparison.p),
      mean_(samples_.size() - window + 1),
      inverse_norm_(mean_.size()),
      own_cost_(mean_.size()) {
  double largest = 0;
  std::int64_t run = 0;
  for (std::int64_t i = 0; i < std::ssize(samples_); ++i) {
    run = std::isfinite(samples_[i]) ? run + 1 : 0;
    if (run == 0) samples_[i] = 0;
    if (run < window && i >= window - 1) own_cost_[i - window + 1] = no_distance;
    largest = std::max(largest, std::abs(samples_[i]));
  }
  std::frexp(largest, &exponent_);
  for (double& sample : samples_) sample = std::ldexp(sample, -exponent_);
  for (std::int64_t i = 0; !raw_ && i < std::ssize(mean_); ++i) {
    if (i % 256 == 0) call_.poll();
    const bool masked = !comparison.constant.empty() && comparison.constant[i];
    if (own_cost_[i] == 0 && !masked) describe_window(i);
  }
  // The last anchor's columns run past the series, and are not used.
  samples_.resize(samples_.size() + window);
}

void MpdistProfiles::describe_window(std::int64_t index) {
  const auto samples = std::span(samples_).subspan(index, window_);
  double sum = 0;
  for (const double sample : samples) sum += sample - samples[0];
  const double mean = sum / static_cast<double>(window_);
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - samples[0] - mean) * (sample - samples[0] - mean);
  }
  if (squares < std::numeric_limits<double>::min()) return;
  mean_[index] = mean;
  inverse_norm_[index] = 1 / std::sqrt(squares);
  own_cost_[index] = static_cast<double>(window_);
}

// `sums[a]` belongs to the diagonal on which the stretch's sample `a` meets the anchor.
void MpdistProfiles::add_terms(std::int64_t first, std::int64_t anchor, std::int64_t offset,
                               double* sums) const {
  const double* own = &samples_[first];
  const double other = samples_[anchor + offset];
  const auto add = [&](auto term) {
    const std::int64_t end = length_ - std::max<std::int64_t>(offset, 0);
    for (std::int64_t a = std::max<std::int64_t>(-offset, 0); a < end; ++a) {
      sums[a] += term(own[a + offset], own[a]);
    }
  };
  if (!raw_) {
    add([step = other - samples_[anchor]](double x, double level) { return (x - level) * step; });
  } else if (p_ == 2) {
    add([other](double x, double) { return (x - other) * (x - other); });
  } else if (p_ == 1) {
    add([other](double x, double) { return std::abs(x - other); });
  } else {
    add([other, p = p_](double x, double) { return std::pow(std::abs(x - other), p); });
  }
}

// `costs` comes with each row's terms up to the anchor, and `sums` has the rest.
void MpdistProfiles::finish_costs(std::int64_t first, std::int64_t anchor, std::int64_t column,
                                  const double* sums, double* costs) const {
  const double* own_cost = &own_cost_[first];
  const double column_cost = own_cost_[column];
  if (raw_) {
    for (std::int64_t r = 0; r < rows_; ++r) costs[r] += sums[r] + own_cost[r] + column_cost;
    return;
  }
  const double* starts = &samples_[first];
  const double* levels = starts + (anchor - column);
  const double* mean = &mean_[first];
  const double* inverse_norm = &inverse_norm_[first];
  const auto window = static_cast<double>(window_);
  const double column_sum = window * (samples_[column] - samples_[anchor] + mean_[column]);
  const double scale = 2 * window * inverse_norm_[column];
  for (std::int64_t r = 0; r < rows_; ++r) {
    const double covariance = costs[r] + sums[r] - (starts[r] - levels[r] + mean[r]) * column_sum;
    costs[r] = covariance * inverse_norm[r] * scale;
  }
  for (std::int64_t r = 0; r < rows_; ++r) {
    costs[r] = std::max(own_cost[r] + column_cost - costs[r], 0.0);
  }
}

double MpdistProfiles::distance_of(double cost) const {
  if (raw_) return std::ldexp(p_ == 2 ? std::sqrt(cost) : std::pow(cost, 1 / p_), exponent_);
  // Rounding alone leaves this much between exact copies.
  return cost < 2e-14 * static_cast<double>(window_) ? 0 : std::sqrt(cost);
}

void MpdistProfiles::measure(std::int64_t first, std::span<double> distances) const {
  std::vector<double> sums(static_cast<std::size_t>(length_));
  std::vector<double> costs(static_cast<std::size_t>(window_ * rows_));
  SlidingRank ranked(rows_, rank_);
  const std::int64_t columns = std::ssize(mean_);
  for (std::int64_t start = 0; start < columns; start += window_) {
    const std::int64_t anchor = start + window_ - 1;
    const auto poll = [&](std::int64_t step) {
      if (step % 1024 == 0) call_.poll();
    };
    std::ranges::fill(sums, 0);
    for (std::int64_t back = 0; back < window_; ++back) {
      poll(anchor - back);
      add_terms(first, anchor, -back, sums.data());
      std::copy_n(&sums[back], rows_, &costs[(window_ - 1 - back) * rows_]);
    }
    std::ranges::fill(sums, 0);
    for (std::int64_t column = start; column < std::min(start + window_, columns); ++column) {
      poll(column);
      if (column > start) add_terms(first, anchor, column - start, sums.data());
      double* own = &costs[(column - start) * rows_];
      finish_costs(first, anchor, column, &sums[anchor - column], own);
      ranked.add(own);
      if (column >= rows_ - 1) distances[column - rows_ + 1] = distance_of(ranked.value());
    }
  }
}

}  // namespace locum::analysis
