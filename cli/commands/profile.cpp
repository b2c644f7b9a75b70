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
    Search others = occurrences(context.runtime(), results.input.series.values, profile, pair,
                                {.control = {.stop = context.control().stop}});
    results.motifs.push_back({pair, std::move(others.matches)});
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

}  // namespace

ExitStatus profile(Context& context, const ProfileFlags& flags) {
  if (flags.regimes == 0) refuse("--regimes must be at least 1");
  OutputFile* out = context.open_output(flags.out);
  OutputFile* plot = context.open_plot(flags.plot);
  Series series = context.read_series(flags.file, flags.column);
  const std::int64_t window = window_in_rows(series, flags.window, "--window");
  series = as_dtype(std::move(series), flags.file, flags, window);
  Series against;
  if (flags.against) {
    against = as_dtype(context.read_second_series(*flags.against, "--against-column",
                                                  flags.against_column, flags.column),
                       *flags.against, flags, window);
  }

  const ProfileOptions options{.window = window,
                               .exclusion = flags.exclusion,
                               .raw = flags.raw,
                               .left_right = flags.left_right || flags.chains,
                               .control = context.control()};
  const Profile result =
      flags.against ? matrix_profile(context.runtime(), series.values, against.values, options)
                    : matrix_profile(context.runtime(), series.values, options);
  context.set_report(result.report);
  if (std::ranges::all_of(result.neighbor, [](std::int64_t at) { return at < 0; })) {
    tell("warning", series.gaps + against.gaps > 0
                        ? "no window has a neighbour, since one with a gap cannot; fill the gaps, "
                          "or shorten --window"
                        : "no window has a neighbour outside its exclusion zone; shorten --window "
                          "or --exclusion");
  }
  const WindowedSeries input(series, window);
  const WindowedSeries second(against, window);
  ProfileResults results{input, flags.against ? second : input, result};
  add_findings(context, flags, results);

  if (out) write_csv(results, *out, context);
  if (plot) plot->write(as_svg(results));
  context.finish_outputs();
  const auto show = flags.out == "-" || flags.plot == "-" ? to_standard_error : print;
  show(flags.json ? as_json(results) : as_summary(results));
  return done;
}

}  // namespace locum::cli
