#include "locum/matrix_profile.hpp"

#include "locum/text.hpp"
#include "matrix_profile/constants.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace mp;

void check_series(Job& job, const ArrayView& series, const char* name, std::int64_t window) {
  if (series.rank() != 1) {
    job.reject(
        concat(name, " must have one dimension, and has the shape ", to_string(series.shape())));
  }
  if (series.dtype() == DType::c64 || series.dtype() == DType::c128) {
    job.reject(concat(name, " must be real, and is ", to_string(series.dtype())));
  }
  if (window < 3) job.reject(concat("the window is ", window, ", and must be at least 3"));
  if (window > series.size()) {
    job.reject(concat("the window of ", window, " does not fit ", name, ", which has ",
                      series.size(), " samples"));
  }
  if (series.data() == nullptr) job.reject(concat(name, " is a null pointer"));
}

void prepare(Job& job, Series& series) {
  PrepareStage stage(series);
  job.run(stage, {"prepare"});
  series.make_steps();
}

Profile finish(Job& job, const Series& rows, const Series& columns, Nearest nearest) {
  const auto count = static_cast<std::size_t>(rows.windows());
  Profile profile{std::vector<double>(count), std::move(nearest.index), std::vector<bool>(count),
                  rows.window(), &rows == &columns};
  for (std::int64_t i = 0; i < rows.windows(); ++i) {
    if (rows.norm(i) == 0) profile.constant[i] = true;
  }
  FinishStage stage(rows, columns, profile.neighbor, profile.distance);
  job.run(stage, {"finish"});
  profile.report = job.finish();
  return profile;
}

}  // namespace

Profile matrix_profile(Runtime& runtime, const ArrayView& series, const ProfileOptions& options) {
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  check_series(job, series, "the series", options.window);
  const std::int64_t asked = options.exclusion.value_or((options.window + 3) / 4);
  if (asked < 0) job.reject(concat("the exclusion is ", asked, ", and must not be negative"));

  Series windows(series, sweep_type(series), options.window);
  prepare(job, windows);
  const std::int64_t count = windows.windows();
  const std::int64_t exclusion = std::min(asked, count);
  Nearest nearest(count);
  SweepStage sweep(windows, windows, {0, count, 0, count, exclusion + 1}, nearest, &nearest);
  job.run(sweep, {"sweep"});
  settle_constants(windows, windows, exclusion, nearest);
  return finish(job, windows, windows, std::move(nearest));
}

Profile matrix_profile(Runtime& runtime, const ArrayView& series, const ArrayView& against,
                       const ProfileOptions& options) {
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(),
          {series.shape(), against.shape()});
  check_series(job, series, "the series", options.window);
  check_series(job, against, "the second series", options.window);
  if (options.exclusion) job.reject("a join against a second series has no exclusion");

  const DType type = std::max(sweep_type(series), sweep_type(against));
  Series rows(series, type, options.window);
  Series columns(against, type, options.window);
  prepare(job, rows);
  prepare(job, columns);
  Nearest nearest(rows.windows());
  SweepStage sweep(rows, columns, {0, rows.windows(), 0, columns.windows(), -rows.windows()},
                   nearest, nullptr);
  job.run(sweep, {"sweep"});
  settle_constants(rows, columns, -1, nearest);
  return finish(job, rows, columns, std::move(nearest));
}

}  // namespace locum
