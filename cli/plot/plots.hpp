// The pictures that `--plot` draws.
#pragma once

#include "io/anomaly_results.hpp"
#include "io/series_results.hpp"

namespace locum::cli {

std::string as_svg(const AnomalyResults& results);
std::string as_svg(const ProfileResults& results);
std::string as_svg(const Series& series, const ArrayView& query, const Search& found, bool raw);

}  // namespace locum::cli
