// Checks a profile's options, and runs its stages.
#include "matrix_profile/phases.hpp"

#include <cmath>

#include "internal/host_work.hpp"
#include "locum/text.hpp"
#include "matrix_profile/backwards.hpp"
#include "matrix_profile/constants.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/merge.hpp"
#include "matrix_profile/screening.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::concat;

/// The samples are f64.
void measure_by_power(Job& job, const Series& rows, const Series& columns, Neighbors& found) {
  const auto window_of = [](const Series& series, std::int64_t index) {
    return std::span(series.samples().data<double>() + index,
                     static_cast<std::size_t>(series.window()));
  };
  const auto each = 20 * static_cast<double>(rows.window());
  detail::share_on_host(
      job, std::ssize(found.neighbor), each, [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t i = first; i < first + count; ++i) {
          const std::int64_t j = found.neighbor[i];
          found.distance[i] = j < 0 ? std::numeric_limits<double>::infinity()
                                    : reference::minkowski(window_of(rows, i),
                                                           window_of(columns, j), rows.metric().p);
        }
      });
}

/// The caller may have marked windows as constant, which their samples do not show.
void measure_with_constants(Job& job, const Series& rows, const Series& columns, Neighbors& found) {
  std::vector<std::int64_t> varying = found.neighbor;
  for (std::int64_t i = 0; i < std::ssize(varying); ++i) {
    if (varying[i] >= 0 && (rows.norm(i) == 0 || columns.norm(varying[i]) == 0)) varying[i] = -1;
  }
  FinishStage(rows, columns, varying, found.distance).run(job, "finish");
  for (std::int64_t i = 0; i < std::ssize(varying); ++i) {
    if (varying[i] == found.neighbor[i]) continue;
    const bool both = rows.norm(i) == columns.norm(found.neighbor[i]);
    found.distance[i] = both ? 0 : std::sqrt(static_cast<double>(rows.window()));
  }
}

}  // namespace

Profile checked_options(Job& job, const ProfileOptions& options, bool self_join) {
  if (!self_join && options.exclusion)
    job.reject("a join against a second series has no exclusion");
  if (!self_join && options.left_right) {
    job.reject("a join against a second series has no left and right neighbours");
  }
  if (options.exclusion.value_or(0) < 0) {
    job.reject(concat("the exclusion is ", *options.exclusion, ", and must not be negative"));
  }
  Profile profile;
  profile.window = options.window;
  if (self_join) profile.exclusion = options.exclusion.value_or((options.window + 3) / 4);
  profile.self_join = self_join;
  profile.raw = options.raw;
  return profile;
}

void check_comparison(Job& job, const Comparison& comparison, std::int64_t windows,
                      std::int64_t other_windows) {
  const double p = comparison.p;
  if (!(p > 0) || std::isinf(p)) job.reject(concat("p is ", p, ", and must be finite and above 0"));
  if (p != 2 && !comparison.raw) job.reject(concat("p is ", p, ", and must be 2 unless raw"));
  const auto check = [&](const std::vector<bool>& mask, std::int64_t size) {
    if (mask.empty()) return;
    if (comparison.raw) job.reject("raw distances take no mask of constant windows");
    if (size == 0) job.reject("a self-join has no second mask of constant windows");
    if (std::ssize(mask) != size) {
      job.reject(
          concat("a mask of constant windows has ", mask.size(), " entries, and needs ", size));
    }
  };
  check(comparison.constant, windows);
  check(comparison.other_constant, other_windows);
}

std::int64_t first_diagonal(const Profile& profile) {
  return std::min(profile.exclusion, 4 * largest_index) + 1;
}

void prepare(Job& job, Series& series, std::int64_t length, const std::vector<bool>& constant) {
  PrepareStage(series).run(job, "prepare");
  series.mark_joins_as_gaps(length);
  const std::int64_t windows = length - series.window() + 1;
  for (std::int64_t k = 0; k < std::ssize(constant); ++k) {
    if (constant[k]) series.mark_constant(k / windows * length + k % windows);
  }
  series.make_steps();
}

void sweep(Job& job, const Pairs& pairs, const std::vector<Block>& blocks, Nearest& of_rows,
           Nearest* of_columns) {
  const auto* plain = dynamic_cast<const PlainPairs*>(&pairs);
  if (plain != nullptr && (try_screening(job, *plain, blocks, of_rows, of_columns) ||
                           sweep_backwards(job, *plain, blocks, of_rows, of_columns))) {
    return;
  }
  SweepStage stage(pairs, blocks, of_rows, of_columns);
  job.run(stage, {"sweep"});
}

void settle(const Series& rows, const Series& columns, const Copies& copies, const Block& block,
            Reach reach, Nearest& nearest) {
  Block member = block;
  for (std::int64_t k = 0; k < block.batch; ++k) {
    add_constant_pairs(rows, columns, member, reach, nearest);
    copies.prefer_nearest(member, reach, &rows == &columns, nearest);
    member.row += block.period;
    member.column += block.period;
  }
}

Neighbors measure(Job& job, const Series& rows, const Series& columns,
                  std::vector<std::int64_t> neighbor) {
  Neighbors found{os::large_vector<double>(neighbor.size()), std::move(neighbor)};
  const Metric& metric = rows.metric();
  if (metric.p != 2) {
    measure_by_power(job, rows, columns, found);
  } else if (!metric.raw && (rows.has_constants() || columns.has_constants())) {
    measure_with_constants(job, rows, columns, found);
  } else {
    FinishStage(rows, columns, found.neighbor, found.distance).run(job, "finish");
  }
  return found;
}

void set_rows(Profile& profile, const Series& series, Neighbors rows) {
  static_cast<Neighbors&>(profile) = std::move(rows);
  profile.constant.resize(profile.distance.size());
  for (std::int64_t i = 0; series.has_constants() && i < series.windows(); ++i) {
    if (series.norm(i) == 0) profile.constant[i] = true;
  }
}

Report finish_folded(Job& job) {
  Report report = job.finish();
  std::vector<Report::Stage>& stages = report.stages;
  while (stages.size() > 1 && stages.back().name == stages[stages.size() - 2].name) {
    stages[stages.size() - 2].seconds += stages.back().seconds;
    stages.pop_back();
  }
  return report;
}

}  // namespace locum::mp
