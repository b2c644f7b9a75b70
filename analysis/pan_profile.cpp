// Profiles over a range of windows, and a picture in which they can be compared.
#include "composite_job.hpp"
#include "matrix_profile/arguments.hpp"
#include "mining_support.hpp"

namespace locum {
namespace {
namespace pan {

using detail::concat;
using namespace analysis;

/// Infinity stands for a missing distance.
void fill_row(std::span<double> row, const Profile& profile, const PanImageOptions& options) {
  const auto window = static_cast<double>(profile.window);
  const double greatest =
      profile.raw ? options.range * std::pow(window, 1 / options.p) : 2 * std::sqrt(window);
  std::ranges::fill(row, no_distance);
  for (std::size_t i = 0; i < profile.distance.size(); ++i) {
    const double value = profile.distance[i] / (options.normalize ? greatest : 1);
    if (std::isfinite(value)) row[i] = options.normalize ? std::min(value, 1.0) : value;
  }
}

/// Equal values rank in the order of their cells.
void add_contrast(std::span<double> cells, const PanImageOptions& options) {
  std::vector<std::pair<double, std::size_t>> order(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) order[i] = {cells[i], i};
  const double last = std::max(static_cast<double>(cells.size()) - 1, 1.0);
  for (std::size_t rank = 0; rank < cells.size(); ++rank) {
    cells[rank] = 1 / (1 + std::exp(10 * (options.threshold - static_cast<double>(rank) / last)));
  }
  const std::vector<double> by_rank(cells.begin(), cells.end());
  if (options.binary) {  // Then it only matters which side of the threshold a cell is on.
    const auto dark = std::ranges::upper_bound(by_rank, options.threshold) - by_rank.begin();
    std::ranges::nth_element(order, order.begin() + dark);
  } else {
    std::ranges::sort(order);
  }
  for (std::size_t rank = 0; rank < cells.size(); ++rank) cells[order[rank].second] = by_rank[rank];
}

}  // namespace pan
}  // namespace

std::vector<Profile> pan_profile(Runtime& runtime, const Input& series, const PanOptions& options) {
  using namespace pan;
  CompositeJob call(runtime, options.control, "pan_profile", series.dtype(), {series.shape()});
  if (options.shortest < 3 || options.shortest > options.longest || options.step < 1) {
    call.job().reject(concat("windows cannot go from ", options.shortest, " to ", options.longest,
                             " in steps of ", options.step, "; the least is 3"));
  }
  const ArrayView samples =
      mp::checked_series(call.job(), series, "the series", options.longest, options.control);
  call.check(options.comparison, 0);
  const std::int64_t count = (options.longest - options.shortest) / options.step + 1;
  const auto share = [&](std::int64_t done) {
    return static_cast<double>(done) / static_cast<double>(count);
  };
  std::vector<Profile> profiles;
  profiles.reserve(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) {
    profiles.push_back(nearest_neighbors(runtime, samples,
                                         {.window = options.shortest + i * options.step,
                                          .comparison = options.comparison,
                                          .control = call.part(share(i), share(i + 1))}));
  }
  return profiles;
}

Array pan_image(std::span<const Profile> profiles, const PanImageOptions& options) {
  using namespace pan;
  if (std::isnan(options.threshold)) mp::require("the threshold is not a number");
  const os::DefaultFloatMode float_mode;
  std::int64_t samples = 0;
  for (const Profile& profile : profiles) {
    mp::require(mp::check_whole_profile(profile));
    if (profile.distance.empty()) mp::require("a profile has no rows");
    samples = std::max(samples, std::ssize(profile.distance) + profile.window - 1);
  }
  Array image(DType::f64, {std::ssize(profiles), samples});
  const std::span<double> cells = image.values<double>();
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    fill_row(cells.subspan(i * samples, samples), profiles[i], options);
  }
  if (options.contrast) add_contrast(cells, options);
  for (double& cell : cells) {
    if (options.binary) cell = cell <= options.threshold ? 0 : 1;
    if (std::isinf(cell)) cell = std::numeric_limits<double>::quiet_NaN();
  }
  return image;
}

}  // namespace locum
