// Regimes by the corrected arc curve (FLUSS): few links between neighbours cross a change.
//
// STUMPY takes the curve expected by chance to be a beta density, fitted to seeded random links.
// The fit differs enough from a parabola to move a boundary, so the same numbers are drawn here.
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "best_rows.hpp"
#include "locum/findings.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"

namespace locum {
namespace {

constexpr std::int64_t margin_in_windows = 5;
constexpr const char* needs_self_join = "regimes need the profile of a whole series against itself";

/// The draws of NumPy's legacy generator, seeded with 0.
class Draws {
 public:
  std::int64_t below(std::int64_t count) {
    const std::uint64_t mask = std::bit_ceil(static_cast<std::uint64_t>(count)) - 1;
    while (true) {
      const std::uint64_t high = mask >> 32 == 0 ? 0 : std::uint64_t{twister_()} << 32;
      const auto value = static_cast<std::int64_t>((high | twister_()) & mask);
      if (value < count) return value;
    }
  }
  double unit() {
    const auto high = static_cast<double>(twister_() >> 5);
    return (high * 0x1p26 + static_cast<double>(twister_() >> 6)) * 0x1p-53;
  }

 private:
  std::mt19937 twister_{0};
};

/// How many links pass over each row.
template <class NeighborOf>
std::vector<double> arcs_over(std::int64_t rows, const NeighborOf& neighbor_of) {
  std::vector<double> arcs(static_cast<std::size_t>(rows));
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t neighbor = neighbor_of(row);
    if (neighbor < 0) continue;
    ++arcs[std::min(row, neighbor)];
    --arcs[std::max(row, neighbor)];
  }
  std::partial_sum(arcs.begin(), arcs.end(), arcs.begin());
  return arcs;
}

double digamma(double x) {
  double sum = 0;
  for (int step = 0; step < 10; ++step) sum -= 1 / x++;
  const double inverse_square = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x - inverse_square * (1.0 / 12 - inverse_square / 120);
}

struct Beta {
  double a = 0;
  double b = 0;
};

/// The likeliest density for points with these means of log(x) and log(1 - x), by Newton's method.
Beta fit(double mean_log, double mean_log_of_rest) {
  const auto slope = [](double x) { return (digamma(x + 1e-4) - digamma(x - 1e-4)) / 2e-4; };
  Beta beta{2, 2};
  for (int round = 0; round < 5; ++round) {
    const double both = digamma(beta.a + beta.b);
    const double miss_a = digamma(beta.a) - both - mean_log;
    const double miss_b = digamma(beta.b) - both - mean_log_of_rest;
    const double cross = slope(beta.a + beta.b);
    const double along_a = slope(beta.a) - cross;
    const double along_b = slope(beta.b) - cross;
    const double determinant = along_a * along_b - cross * cross;
    beta.a -= (along_b * miss_a + cross * miss_b) / determinant;
    beta.b -= (along_a * miss_b + cross * miss_a) / determinant;
  }
  return beta;
}

/// The mean of many fits to points drawn from the curve, to two decimals.
Beta shape_of(const std::vector<double>& arcs, Draws& draws) {
  constexpr int fits = 1000;
  constexpr int points = 1000;
  std::vector<double> area(arcs.size() + 1);
  std::partial_sum(arcs.begin(), arcs.end(), area.begin() + 1);
  Beta sum;
  for (int done = 0; done < fits; ++done) {
    double logs = 0;
    double logs_of_rest = 0;
    for (int point = 0; point < points; ++point) {
      const double target = draws.unit() * area.back();
      const auto row = std::upper_bound(area.begin(), area.end() - 1, target) - area.begin() - 1;
      const double x = (static_cast<double>(row) + (target - area[row]) / arcs[row]) /
                       static_cast<double>(arcs.size());
      logs += std::log(x);
      logs_of_rest += std::log(1 - x);
    }
    const Beta one = fit(logs / points, logs_of_rest / points);
    sum = {sum.a + one.a, sum.b + one.b};
  }
  return {std::round(sum.a / fits * 100) / 100, std::round(sum.b / fits * 100) / 100};
}

std::vector<double> arcs_by_chance(std::int64_t rows) {
  Draws draws;
  std::vector<double> arcs = arcs_over(rows, [&](std::int64_t) { return draws.below(rows); });
  const Beta beta = shape_of(arcs, draws);
  double along = 0;
  double squares = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    const double x = static_cast<double>(row) / static_cast<double>(rows);
    const double density = std::pow(x, beta.a - 1) * std::pow(1 - x, beta.b - 1);
    along += density * arcs[row];
    squares += density * density;
    arcs[row] = density;
  }
  for (double& value : arcs) value *= along / squares;
  return arcs;
}

}  // namespace

Regimes regimes_of(std::span<const std::int64_t> neighbor, const RegimeOptions& options) {
  using detail::concat;
  const std::int64_t rows = std::ssize(neighbor);
  const std::int64_t margin = options.margin;
  if (options.count < 1)
    mp::require(concat("cannot cut a series into ", options.count, " regimes"));
  if (margin < 0) mp::require(concat("the margin is ", margin, ", and must not be negative"));
  if (std::ranges::any_of(neighbor, [&](auto j) { return j >= rows; })) {
    mp::require(needs_self_join);
  }
  if (!options.expected.empty() && options.expected.size() != neighbor.size()) {
    mp::require(concat("the expected curve has ", options.expected.size(), " rows, not ", rows));
  }
  Regimes found{{}, std::vector<double>(neighbor.size(), 1)};
  if (rows - margin <= margin) return found;
  const auto arcs = arcs_over(rows, [&](std::int64_t row) { return neighbor[row]; });
  const auto expected = options.expected.empty() ? arcs_by_chance(rows) : options.expected;
  for (std::int64_t row = margin; row < rows - margin; ++row) {
    found.arc_curve[row] = std::min(arcs[row] / (expected[row] == 0 ? 1e-10 : expected[row]), 1.0);
  }

  std::vector<double> open = found.arc_curve;
  const auto eligible = [&](std::int64_t row) { return open[row] < 1; };
  analysis::take_best_rows(found.arc_curve, 1, options.count - 1, eligible, [&](std::int64_t row) {
    found.boundaries.push_back(row);
    std::fill_n(open.begin() + (row - margin), std::max<std::int64_t>(2 * margin, 1), 1);
  });
  return found;
}

Regimes regimes(const Profile& profile, std::int64_t count) {
  mp::require(mp::check_whole_profile(profile));
  if (!profile.self_join) mp::require(needs_self_join);
  const std::int64_t window = profile.neighbor.empty() ? 0 : profile.window;
  return regimes_of(profile.neighbor, {count, margin_in_windows * window});
}

}  // namespace locum
