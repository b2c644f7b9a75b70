// `locum watch`: an alert as soon as the latest window is unlike its past.
#include <cmath>
#include <deque>
#include <limits>
#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "commands/time_flags.hpp"
#include "io/live_series.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace watching {
namespace {

using detail::concat;

/// The standard deviation of the samples that are not gaps.
double deviation(std::vector<double> samples) {
  std::erase_if(samples, [](double sample) { return !std::isfinite(sample); });
  const auto count = static_cast<double>(samples.size());
  double mean = 0;
  double variance = 0;
  for (const double sample : samples) mean += sample / count;
  for (const double sample : samples) variance += (sample - mean) * (sample - mean) / count;
  return std::sqrt(variance);
}

double quantile(std::vector<double>& values, double share) {
  const auto rank = static_cast<std::int64_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

/// Judges each window by how far the history's own windows are from their nearest neighbours.
class Alarm {
 public:
  explicit Alarm(const StreamOptions& options) : options_(options), stream_(options) {}

  /// The window that `sample` completes, if it is the first of a run that is over the limit.
  std::optional<Finding> push(double sample) {
    const std::int64_t window = options_.window;
    const Finding latest = stream_.push(sample);
    // Once a window, so that a sample still costs time in proportion to the history.
    if (latest.index + window >= warm_up() && latest.index % window == 0) set_limit(latest.index);
    if (latest.neighbor < 0 || latest.distance <= limit_) return std::nullopt;
    if (latest.index - std::exchange(last_over_, latest.index) <= window) return std::nullopt;
    alerts_.push_back(latest.index);
    return latest;
  }

  double limit() const { return limit_; }
  /// The samples before the first judgement, at the least.
  std::int64_t warm_up() const {
    return std::min(*options_.history / options_.window, std::int64_t{5}) * options_.window;
  }

 private:
  void set_limit(std::int64_t latest) {
    const std::int64_t window = options_.window;
    const std::int64_t first = stream_.first();
    std::vector<double> usual = stream_.nearest().distance;
    // Neither the event that may be starting, nor an earlier one, may raise the limit.
    const auto leave_out = [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t at = std::max(from, first); at < std::min(to, latest + 1); ++at) {
        usual[at - first] = std::numeric_limits<double>::infinity();
      }
    };
    std::erase_if(alerts_, [&](std::int64_t alert) { return alert + 2 * window <= first; });
    for (const std::int64_t alert : alerts_) leave_out(alert - window, alert + 2 * window);
    leave_out(latest - window + 1, latest + 1);
    std::erase_if(usual, [](double distance) { return std::isinf(distance); });
    if (std::ssize(usual) < window) return;

    // The quantiles keep an oddity that raised no alert from hiding the next one.
    const double high = quantile(usual, 0.95);
    const double most = std::min(std::ranges::max(usual), high + 2 * (high - quantile(usual, 0.5)));
    const double margin = 1.15 + static_cast<double>(window) / static_cast<double>(usual.size());
    // An exact cycle has distances of zero, and its rounding errors are no news.
    const double least = 0.02 * std::sqrt(static_cast<double>(window)) *
                         (options_.raw ? deviation(stream_.samples()) : 1);
    limit_ = std::max(margin * most, least);
  }

  StreamOptions options_;
  Stream stream_;
  double limit_ = std::numeric_limits<double>::infinity();
  std::int64_t last_over_ = 0;
  std::vector<std::int64_t> alerts_;
};

std::optional<LiveSample> next_sample(LiveSeries& series) {
  std::optional<LiveSample> sample = series.next();
  for (const std::string& warning : series.take_warnings()) tell("warning", warning);
  return sample;
}

/// A duration is measured against the times of the first rows, which are left in `early`.
StreamOptions options_of(const WatchFlags& flags, LiveSeries& series,
                         std::deque<LiveSample>& early) {
  const bool timed = parse_duration(flags.window) || parse_duration(flags.history.value_or(""));
  Series start;
  while (timed && early.size() <= 20) {
    std::optional<LiveSample> sample = next_sample(series);
    if (!sample || (early.empty() && sample->label.empty())) break;
    start.labels.push_back(sample->label);
    early.push_back(std::move(*sample));
  }
  start.values = Array(DType::f64, {std::ssize(early)});
  const std::int64_t window = window_in_rows(start, flags.window, "--window");
  if (window < 3 || window > 1'000'000'000) refuse("--window must be from 3 to 10^9 rows");
  const std::int64_t history = flags.history ? window_in_rows(start, *flags.history, "--history")
                                             : std::max<std::int64_t>(10'000, 20 * window);
  if (history < 3 * window) {
    refuse(concat("--history must hold at least 3 windows, which is ", 3 * window, " rows"));
  }
  return {.window = window, .history = history, .raw = flags.raw};
}

std::string describe(const Finding& alert, std::int64_t window, double limit,
                     const std::string& label, bool json) {
  if (!json) {
    return concat("alert at row ", alert.index + window - 1,
                  label.empty() ? "" : " (" + printable(label) + ")", ": the window from row ",
                  alert.index, " is ", significant(alert.distance, 3),
                  " from the nearest earlier one; the limit is ", significant(limit, 3), '\n');
  }
  nlohmann::ordered_json line{{"start", alert.index},
                              {"end", alert.index + window},
                              {"distance", alert.distance},
                              {"limit", limit},
                              {"neighbor", alert.neighbor}};
  if (!label.empty()) line["label"] = label;
  return line.dump() + '\n';
}

}  // namespace
}  // namespace watching

ExitStatus watch(Context& context, const WatchFlags& flags) {
  using namespace watching;
  LiveSeries series(flags.file, flags.column, context.control().stop, context.reading());
  std::deque<LiveSample> early;
  const StreamOptions options = options_of(flags, series, early);
  Alarm alarm(options);
  std::int64_t samples = 0;
  std::int64_t alerts = 0;
  const auto take = [&](const LiveSample& sample) {
    context.throw_if_interrupted();
    ++samples;
    const std::optional<Finding> alert = alarm.push(sample.value);
    if (!alert) return;
    ++alerts;
    print(describe(*alert, options.window, alarm.limit(), sample.label, flags.json));
  };
  for (const LiveSample& sample : early) take(sample);
  while (const auto sample = next_sample(series)) take(*sample);
  if (std::isinf(alarm.limit())) {
    tell("warning",
         concat("nothing was judged; that takes ", alarm.warm_up(), " rows with few gaps"));
  }
  to_standard_error(concat(samples, " samples, ", alerts, alerts == 1 ? " alert\n" : " alerts\n"));
  return done;
}

}  // namespace locum::cli
