// Checks the arguments, runs every detector on every column, and ranks what they find.
#include "locum/anomalies.hpp"

#include <array>
#include <cmath>

#include "locum/kernel.hpp"
#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "verdicts.hpp"

namespace locum {
namespace anomaly {
namespace {

using detail::concat;

constexpr std::int64_t least_rows = 32;

/// Each series of the input, as a view of one dimension.
std::vector<ArrayView> columns_of(Job& job, const Input& input, const Control& control) {
  if (input.rank() != 1 && input.rank() != 2) {
    job.reject(concat("the series must have one or two dimensions, and has the shape ",
                      to_string(input.shape())));
  }
  const std::size_t time = input.rank() == 2 && input.shape()[1] > input.shape()[0] ? 1 : 0;
  const std::int64_t rows = input.size() > 0 ? input.shape()[time] : 0;
  if (rows < least_rows) {
    job.reject(concat("the series has ", rows, " rows, and needs at least ", least_rows));
  }
  const ArrayView all = input.view(control);
  if (all.data() == nullptr) job.reject("the series is a null pointer");
  std::vector<ArrayView> columns;
  for (std::int64_t k = 0; k < all.size() / rows; ++k) {
    const ArrayView one = all.rank() == 2 ? all.slice(1 - time, k, 1) : all;
    const ArrayView column(one.data(), Layout(all.dtype(), {rows}, {all.strides()[time]}));
    columns.push_back(mp::checked_series(job, column, "the series", least_rows, control));
  }
  return columns;
}

void check_options(Job& job, const AnomalyOptions& options, std::int64_t rows) {
  if (const Fault fault = mp::check_count(options.top.value_or(0), "anomalies")) job.reject(*fault);
  if (const std::int64_t until = options.normal_until.value_or(0); until < 0 || until >= rows) {
    job.reject(concat("the normal beginning must end at a row from 0 to ", rows - 1,
                      ", and ends at ", until));
  }
}

/// The evidence that noise seldom reaches. More columns give it more chances.
double bar_for(std::size_t columns) {
  return 0.7 * (1 + std::log(static_cast<double>(columns)) / 8);
}

std::vector<Anomaly> examine(const Signal& signal, std::optional<std::int64_t> top, double bar,
                             Work& work) {
  const std::int64_t wanted = std::min(top.value_or(0), signal.size());
  std::vector<Peaks> peaks;
  for (const Detector& detector : detectors_for(signal.size())) {
    work.begin(detector.cost(signal.size()));
    if (signal.scale > 0) peaks.push_back(peaks_of(detector, signal, wanted, work));
  }
  std::vector<Anomaly> found;
  for (Verdict& one : verdicts(signal, peaks, wanted, bar, work)) {
    if (!top && one.score < 1) continue;
    work.check();
    found.push_back({.start = one.rows.start,
                     .end = one.rows.end,
                     .score = one.score,
                     .window = one.window,
                     .kind = one.kind,
                     .neighbor = look_alike(signal, one.rows),
                     .description = std::move(one.words)});
  }
  return found;
}

/// The rows that have a sample, if gaps follow most of them. Otherwise none.
std::vector<std::int64_t> sparse_rows(const Signal& signal) {
  std::vector<std::int64_t> rows;
  std::size_t adjoining = 0;
  for (std::int64_t row = 0; row < signal.size(); ++row) {
    if (std::isnan(signal.values[row])) continue;
    if (!rows.empty() && rows.back() + 1 == row) ++adjoining;
    rows.push_back(row);
  }
  if (std::ssize(rows) < least_rows || 2 * adjoining > rows.size()) return {};
  return rows;
}

/// A sensor that is read only every few rows has no whole window, so its gaps are closed up.
std::vector<Anomaly> examine_column(const Signal& signal, std::optional<std::int64_t> top,
                                    double bar, Work& work) {
  const std::vector<std::int64_t> rows = sparse_rows(signal);
  if (rows.empty()) return examine(signal, top, bar, work);
  const std::int64_t normal = std::ranges::lower_bound(rows, signal.normal_until) - rows.begin();
  if (normal == std::ssize(rows)) return {};
  Values samples;
  for (const std::int64_t row : rows) samples.push_back(signal.original(row));
  std::vector<Anomaly> found = examine(Signal(samples, normal), top, bar, work);
  for (Anomaly& one : found) {
    one.start = rows[one.start];
    one.end = rows[one.end - 1] + 1;
    one.window = one.window * (rows.back() - rows.front()) / (std::ssize(rows) - 1);
    if (one.neighbor < 0) continue;
    one.neighbor = std::min(rows[one.neighbor], signal.size() - (one.end - one.start));
  }
  return found;
}

}  // namespace
}  // namespace anomaly

std::string_view to_string(AnomalyKind kind) {
  constexpr std::array<std::string_view, 5> names{"shape", "level", "spike", "noise", "flat"};
  return names.at(static_cast<std::size_t>(kind));
}

Anomalies anomalies(Runtime& runtime, const Input& series, const AnomalyOptions& options) {
  analysis::CompositeJob job(runtime, options.control, "anomalies", series.dtype(),
                             {series.shape()});
  const std::vector<ArrayView> columns = anomaly::columns_of(job.job(), series, options.control);
  const std::int64_t rows = columns.front().size();
  anomaly::check_options(job.job(), options, rows);

  double cost = 0;
  for (const anomaly::Detector& detector : anomaly::detectors_for(rows))
    cost += detector.cost(rows);
  anomaly::Work work(runtime, job, cost * static_cast<double>(columns.size()));

  Anomalies result;
  for (std::int64_t column = 0; column < std::ssize(columns); ++column) {
    const anomaly::Signal signal(columns[column], options.normal_until.value_or(0));
    for (Anomaly& one :
         anomaly::examine_column(signal, options.top, anomaly::bar_for(columns.size()), work)) {
      one.column = column;
      result.anomalies.push_back(std::move(one));
    }
  }
  std::ranges::stable_sort(result.anomalies, std::greater<>(), &Anomaly::score);
  if (options.top && *options.top < std::ssize(result.anomalies)) {
    result.anomalies.resize(static_cast<std::size_t>(*options.top));
  }
  result.report = job.finish();
  return result;
}

}  // namespace locum
