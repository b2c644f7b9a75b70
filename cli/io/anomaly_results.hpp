// What `locum anomalies` found, for the writers of text and pictures.
#pragma once

#include "io/input.hpp"
#include "locum/anomalies.hpp"
#include "locum/text.hpp"

namespace locum::cli {

struct AnomalyResults : Anomalies {
  const std::vector<Series>& columns;

  /// The first column, whose length and labels all share.
  const Series& rows() const { return columns.front(); }
  const Series& series_of(const Anomaly& one) const { return columns[one.column]; }
};

/// What `--column` takes for it.
inline std::string name_or_number(const Series& series) {
  return series.column.empty() ? detail::concat(series.number) : series.column;
}

}  // namespace locum::cli
