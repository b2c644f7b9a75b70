// Encodes a query and its series alike, and runs the search stage on them.
#include "matrix_profile/query.hpp"

#include <cmath>

#include "internal/host_work.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/phases.hpp"
#include "platform/memory.hpp"

namespace locum {
namespace mp {
namespace {

Encoding query_encoding(const ArrayView& series, const ArrayView& query, bool raw, double p) {
  Encoding encoding = encoding_for(series, query, raw);
  encoding.metric.p = p;
  if (p != 2) encoding.metric.type = DType::f64;
  // A search scales each window by itself, and no device flushes f64.
  encoding.lifts_subnormals = encoding.metric.type == DType::f32;
  return encoding;
}

}  // namespace

Query::Query(Job& job, const ArrayView& series, const ArrayView& query, bool raw, double p)
    : job_(job),
      encoding_(query_encoding(series, query, raw, p)),
      series_(series, encoding_),
      query_(query, encoding_) {
  for (std::int64_t k = 0; k < query.size(); ++k) {
    if (std::isfinite(reference::sample(query_.view(), k))) present_.push_back(k);
  }
  if (present_.size() < 3) {
    job.reject(detail::concat("the query has ", present_.size(),
                              " samples besides its gaps, and needs at least 3"));
  }
}

std::vector<double> Query::distances() const {
  const std::int64_t windows = series_.view().size() - query_.view().size() + 1;
  auto distances = os::large_vector<double>(static_cast<std::size_t>(windows));
  SearchStage stage(series_.view(), query_.view(), encoding_.metric, distances);
  job_.run(stage, {"search"});
  return distances;
}

double Query::distance_to(std::int64_t index) const {
  const ArrayView window = series_.view().slice(0, index, query_.view().size());
  return query_distance(window, query_.view(), encoding_.metric);
}

void Query::mark_constants(const Comparison& comparison, std::span<double> distances) const {
  const auto is_flat = [&](const ArrayView& samples, std::int64_t first) {
    const double level = reference::sample(samples, first + present_.front());
    return std::ranges::all_of(
        present_, [&](std::int64_t k) { return reference::sample(samples, first + k) == level; });
  };
  const std::vector<bool>& marks = comparison.constant;
  const bool query_marked = !comparison.other_constant.empty() && comparison.other_constant[0];
  if (marks.empty() && !query_marked) return;
  const bool query_constant = query_marked || is_flat(query_.view(), 0);
  const auto samples = static_cast<double>(present_.size());
  detail::share_on_host(
      job_, std::ssize(distances), samples, [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t i = first; i < first + count; ++i) {
          const bool marked = !marks.empty() && marks[i];
          if (std::isinf(distances[i]) || !(marked || query_marked)) continue;
          const bool both = query_constant && (marked || is_flat(series_.view(), i));
          distances[i] = both ? 0 : std::sqrt(samples);
        }
      });
}

}  // namespace mp

DistanceProfile distance_profile(Runtime& runtime, const Input& series, const Input& query,
                                 const Comparison& comparison, const Control& control) {
  Job job(runtime, control, "search", series.dtype(), {series.shape(), query.shape()});
  const std::int64_t window = query.size();
  if (window < 3)
    job.reject(detail::concat("the query has ", window, " samples, and needs at least 3"));
  const ArrayView pattern = mp::checked_series(job, query, "the query", 3, control);
  const ArrayView samples = mp::checked_series(job, series, "the series", window, control);
  mp::check_comparison(job, comparison, samples.size() - window + 1, 1);
  const mp::Query measure(job, samples, pattern, comparison.raw, comparison.p);
  std::vector<double> distances = measure.distances();
  measure.mark_constants(comparison, distances);
  return {std::move(distances), job.finish()};
}

}  // namespace locum
