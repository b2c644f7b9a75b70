// Encodes a query and its series alike, and runs the search stage on them.
#include "matrix_profile/query.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/direct_stages.hpp"

namespace locum::mp {

Query::Query(Job& job, const ArrayView& series, const ArrayView& query, bool raw)
    : job_(job),
      encoding_(encoding_for(series, query, raw)),
      series_(series, encoding_),
      query_(query, encoding_) {
  for (std::int64_t k = 0; k < query.size(); ++k) {
    if (!std::isfinite(reference::sample(query_.view(), k))) {
      job.reject(detail::concat("the query has a gap at its sample ", k));
    }
  }
}

std::vector<double> Query::distances() const {
  const std::int64_t windows = series_.view().size() - query_.view().size() + 1;
  std::vector<double> distances(static_cast<std::size_t>(windows));
  SearchStage stage(series_.view(), query_.view(), encoding_.metric.raw, distances);
  job_.run(stage, {"search"});
  return distances;
}

double Query::distance_to(std::int64_t index) const {
  const ArrayView window = series_.view().slice(0, index, query_.view().size());
  return reference::distance(window, query_.view(), encoding_.metric.raw);
}

}  // namespace locum::mp
