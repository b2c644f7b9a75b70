// What is odd in a series, with no window to choose. docs/anomalies.md gives the method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

enum class AnomalyKind { shape, level, spike, noise, flat };

LOCUM_API std::string_view to_string(AnomalyKind kind);

struct Anomaly {
  std::int64_t start = 0;
  std::int64_t end = 0;     ///< One past the last row.
  double score = 0;         ///< It stands out from 1 up.
  std::int64_t window = 0;  ///< The scale at which it shows best, in rows.
  AnomalyKind kind = AnomalyKind::shape;
  std::int64_t column = 0;  ///< From 0.
  /// Where a stretch starts whose surroundings are most like this one's, or -1.
  std::int64_t neighbor = -1;
  std::string description{};  ///< For people, such as "stuck at 40". The wording may change.
};

struct AnomalyOptions {
  /// Gives this many, if there are as many, even if they do not stand out.
  std::optional<std::int64_t> top{};
  /// Rows before this one are known to be normal.
  std::optional<std::int64_t> normal_until{};
  Control control{};
};

struct Anomalies {
  std::vector<Anomaly> anomalies{};  ///< Best first. Those of one column do not overlap.
  Report report{};                   ///< Of all the profiles together.
};

/// Examines a real series of at least 32 rows, or each series of a two-dimensional array, whose
/// longer axis is time. NaN and infinity are gaps. Throws `Error`.
LOCUM_API Anomalies anomalies(Runtime& runtime, const Input& series,
                              const AnomalyOptions& options = {});

}  // namespace locum
