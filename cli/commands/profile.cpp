// `locum profile`: from files to findings.
#include <cmath>
#include <limits>

#include "commands/commands.hpp"
#include "commands/series_output.hpp"
#include "commands/time_flags.hpp"
#include "locum/text.hpp"
#include "plot/plots.hpp"

namespace locum::cli {
namespace {

constexpr std::int64_t findings_by_default = 3;

/// `a - b`, rounded only once. A double holds a 64-bit integer exactly in two parts.
template <class A, class B>
double difference(A a, B b) {
  const auto parts = []<class T>(T value) {
    T low = 0;
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) low = value & 0x7FF;
    return std::pair(static_cast<double>(value - low), static_cast<double>(low));
  };
  return (parts(a).first - parts(b).first) + (parts(a).second - parts(b).second);
}

/// Whether rounding moved a sample by over 1% of the range of `exact`, gaps aside.
template <class From, class To>
bool is_blurred(std::span<From> exact, std::span<To> rounded) {
  auto low = std::numeric_limits<std::remove_const_t<From>>::max();
  auto high = std::numeric_limits<std::remove_const_t<From>>::lowest();
  double error = 0;
  for (std::size_t at = 0; at < exact.size(); ++at) {
    if (!std::isfinite(rounded[at])) continue;
    low = std::min(low, exact[at]);
    high = std::max(high, exact[at]);
    error = std::max(error, std::abs(difference(exact[at], rounded[at])));
  }
  return high > low && error > difference(high, low) / 100;
}

/// Window by window, because one spike or step would hide the loss from the whole series' range.
template <class From, class To>
void warn_of_rounding(std::span<From> exact, std::span<To> rounded, std::size_t window,
                      const std::string& path) {
  for (std::size_t at = 0; window > 0 && window <= exact.size() - at; at += window) {
    if (!is_blurred(exact.subspan(at, window), rounded.subspan(at, window))) continue;
    return tell(
        "warning",
        detail::concat(
            path, ": --dtype f32 rounds away over 1% of a window's variation, first at row ", at,
            ", so findings and flat stretches may be false; use f64, or centre and rescale the "
            "series"));
  }
}

template <class To>
Array converted(Array values, const std::string& path, std::int64_t window) {
  return with_type(values.dtype(), [&]<class From>(From) {
    if constexpr (std::is_arithmetic_v<From> && !std::is_same_v<From, To>) {
      Array result(dtype_of<To>, values.shape());
      std::ranges::transform(values.values<From>(), result.values<To>().begin(), [&](From value) {
        const auto narrowed = static_cast<To>(value);
        if (std::isinf(narrowed) && std::isfinite(value)) {
          refuse(detail::concat(path, ": ", value, " is too large for --dtype f32"));
        }
        return narrowed;
      });
      warn_of_rounding(values.values<From>(), result.values<To>(), window, path);
      return result;
    }
    return std::move(values);
  });
}

Series as_dtype(Series series, const std::string& path, const ProfileFlags& flags,
                std::int64_t window) {
  if (flags.dtype == "f32")
    series.values = converted<float>(std::move(series.values), path, window);
  if (flags.dtype == "f64" && series.values.dtype() == DType::f32) {
    series.values = converted<double>(std::move(series.values), path, window);
  }
  return series;
}

void add_findings(Context& context, const ProfileFlags& flags, ProfileResults& results) {
  const Profile& profile = results.profile;
  const std::int64_t unasked = flags.motifs || flags.discords ? 0 : findings_by_default;
  for (const Finding& pair : motifs(profile, flags.motifs.value_or(unasked))) {
    results.motifs.push_back({pair});
    if (!results.columns.empty()) continue;
    results.motifs.back().occurrences =
        occurrences(context.runtime(), results.input.series.values, profile, pair,
                    {.control = {.stop = context.control().stop}})
            .matches;
  }
  results.discords = discords(profile, flags.discords.value_or(unasked));
  if (flags.chains) {
    const auto all = chains(profile);
    results.chain = all.empty() ? std::vector<std::int64_t>() : all.front();
  }
  if (!flags.regimes) return;
  results.regimes = regimes(profile, *flags.regimes);
  if (const std::int64_t found = std::ssize(results.regimes->boundaries) + 1;
      found < *flags.regimes) {
    tell(
        "warning",
        detail::concat("found only ", found, " of ", *flags.regimes,
                       " regimes; boundaries keep five windows from each other and from the ends"));
  }
}

void check_flags(const ProfileFlags& flags) {
  if (flags.regimes == 0) refuse("--regimes must be at least 1");
  if (flags.neighbors == 0) refuse("--neighbors must be at least 1");
  if (flags.columns.size() < 2) return;
  for (const auto& [given, name] : {std::pair{flags.against.has_value(), "--against"},
                                    {flags.neighbors > 1, "--neighbors"},
                                    {flags.left_right, "--left-right"},
                                    {flags.chains, "--chains"}}) {
    if (given) refuse(detail::concat(name, " works with only one --column"));
  }
}

/// `against` is null for a self-join.
LayeredProfile profile_of_one(Context& context, const ProfileFlags& flags, std::int64_t window,
                              const Series& series, const Series* against) {
  const NeighborOptions options{.window = window,
                                .count = flags.neighbors,
                                .exclusion = flags.exclusion,
                                .left_right = flags.left_right || flags.chains,
                                .comparison = {.raw = flags.raw},
                                .control = context.control()};
  Runtime& runtime = context.runtime();
  if (options.count > 1) {
    return against ? nearest_neighbors(runtime, series.values, against->values, options)
                   : nearest_neighbors(runtime, series.values, options);
  }
  const ProfileOptions plain{window, options.exclusion, flags.raw, options.left_right,
                             options.control};
  return {against ? matrix_profile(runtime, series.values, against->values, plain)
                  : matrix_profile(runtime, series.values, plain)};
}

bool wants_only_discords(const ProfileFlags& flags) {
  return flags.discords && flags.motifs.value_or(0) == 0 && flags.neighbors == 1 &&
         flags.columns.size() < 2 &&
         !(flags.out || flags.plot || flags.left_right || flags.chains || flags.regimes);
}

Discords discords_alone(Context& context, const ProfileFlags& flags, std::int64_t window,
                        const Series& series, const Series& against) {
  const ProfileOptions options{window, flags.exclusion, flags.raw, false, context.control()};
  Runtime& runtime = context.runtime();
  return flags.against
             ? find_discords(runtime, series.values, against.values, *flags.discords, options)
             : find_discords(runtime, series.values, *flags.discords, options);
}

/// Marks the windows that are flat in every column: one stuck sensor should not hide all motifs.
std::vector<bool> constant_in_all(std::span<const Series> columns, const Profile& profile) {
  std::vector<std::size_t> count(profile.distance.size());
  for (const Series& column : columns) {
    for (const auto [first, last] : WindowedSeries(column, profile.window).flat) {
      for (std::int64_t i = first; i + profile.window - 1 <= last; ++i) ++count[i];
    }
  }
  std::vector<bool> constant(count.size());
  for (std::size_t i = 0; i < count.size(); ++i) constant[i] = count[i] == columns.size();
  return constant;
}

/// The profile by all the columns comes first, and then those by the nearest 1, 2 and so on.
LayeredProfile profile_of_several(Context& context, const ProfileFlags& flags, std::int64_t window,
                                  std::span<const Series> columns) {
  const std::int64_t length = columns.front().values.size();
  Array table(columns.front().values.dtype(), {std::ssize(columns) * length});
  for (std::int64_t at = 0; at < std::ssize(columns); ++at) {
    copy(columns[at].values, table.view().slice(0, at * length, length));
  }
  const ArrayView rows(table.view().data(), Layout(table.dtype(), {std::ssize(columns), length}));
  LayeredProfile profile = multi_profile(context.runtime(), rows,
                                         {.window = window,
                                          .exclusion = flags.exclusion,
                                          .comparison = {.raw = flags.raw},
                                          .control = context.control()});
  for (Neighbors& layer : profile.further) std::swap(static_cast<Neighbors&>(profile), layer);
  profile.constant = constant_in_all(columns, profile);
  return profile;
}

void warn_of_no_neighbor(std::int64_t gaps) {
  tell("warning", gaps > 0 ? "no window has a neighbour, since one with a gap cannot; fill the "
                             "gaps, or shorten --window"
                           : "no window has a neighbour outside its exclusion zone; shorten "
                             "--window or --exclusion");
}

}  // namespace

ExitStatus profile(Context& context, const ProfileFlags& flags) {
  check_flags(flags);
  OutputFile* out = context.open_output(flags.out);
  OutputFile* plot = context.open_plot(flags.plot);
  const bool several = flags.columns.size() > 1;
  std::optional<std::string> column;
  if (!flags.columns.empty()) column = flags.columns.front();
  std::vector<Series> columns;
  if (several) columns = context.read_columns(flags.file, flags.columns);
  if (!several) columns.push_back(context.read_series(flags.file, column));
  Series& series = columns.front();
  const std::int64_t window = window_in_rows(series, flags.window, "--window");
  for (Series& one : columns) one = as_dtype(std::move(one), flags.file, flags, window);
  Series against;
  if (flags.against) {
    against = as_dtype(context.read_second_series(*flags.against, "--against-column",
                                                  flags.against_column, column),
                       *flags.against, flags, window);
  }

  LayeredProfile result;
  std::optional<Discords> alone;
  if (wants_only_discords(flags)) {
    alone = discords_alone(context, flags, window, series, against);
    result.raw = flags.raw;
    result.self_join = !flags.against;
    result.report = alone->report;
  } else if (several) {
    result = profile_of_several(context, flags, window, columns);
  } else {
    result = profile_of_one(context, flags, window, series, flags.against ? &against : nullptr);
  }
  context.set_report(result.report);
  // The first column stands for them all.
  WindowedSeries input(series, window);
  for (const Series& other : std::span(columns).subspan(1)) {
    series.gaps += other.gaps;
    input.add_flat_stretches({other, window});
  }
  const WindowedSeries second(against, window);
  ProfileResults results{input, flags.against ? second : input, result};
  results.layers = result.further;
  if (several) results.columns = columns;
  results.without_neighbor =
      alone ? alone->without_neighbor : std::ranges::count(result.neighbor, -1);
  if (results.without_neighbor == input.windows()) warn_of_no_neighbor(series.gaps + against.gaps);
  if (alone) results.discords = alone->discords;
  if (!alone) add_findings(context, flags, results);

  if (out) write_csv(results, *out, context);
  if (plot) plot->write(as_svg(results));
  context.finish_outputs();
  const auto show = flags.out == "-" || flags.plot == "-" ? to_standard_error : print;
  show(flags.json ? as_json(results) : as_summary(results));
  return done;
}

}  // namespace locum::cli
