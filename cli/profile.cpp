// `locum profile`: from files to findings.
#include <cmath>

#include "locum/text.hpp"
#include "profile_flags.hpp"
#include "profile_output.hpp"

namespace locum::cli {
namespace {

constexpr std::int64_t findings_by_default = 3;

template <class To>
Array converted(Array values, const std::string& path) {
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
      return result;
    }
    return std::move(values);
  });
}

Series as_dtype(Series series, const std::string& path, const std::optional<std::string>& dtype) {
  if (dtype == "f32") series.values = converted<float>(std::move(series.values), path);
  if (dtype == "f64" && series.values.dtype() == DType::f32) {
    series.values = converted<double>(std::move(series.values), path);
  }
  return series;
}

void add_findings(Context& context, const ProfileFlags& flags, Analysis& analysis) {
  const Profile& profile = analysis.profile;
  const std::int64_t unasked = flags.motifs || flags.discords ? 0 : findings_by_default;
  for (const Finding& pair : motifs(profile, flags.motifs.value_or(unasked))) {
    Search others = occurrences(context.runtime(), analysis.subject.series.values, profile, pair,
                                {.control = {.stop = context.control().stop}});
    analysis.motifs.push_back({pair, std::move(others.matches)});
  }
  analysis.discords = discords(profile, flags.discords.value_or(unasked));
  if (flags.chains) {
    const auto all = chains(profile);
    analysis.chain = all.empty() ? std::vector<std::int64_t>() : all.front();
  }
  if (!flags.regimes) return;
  analysis.regimes = regimes(profile, *flags.regimes);
  if (const std::int64_t found = std::ssize(analysis.regimes->boundaries) + 1;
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
  check_paths({flags.file, flags.against}, {flags.out, flags.plot});
  const auto out = open_output(flags.out);
  const auto plot = open_output(flags.plot);
  const Series series =
      as_dtype(context.read_series(flags.file, flags.column), flags.file, flags.dtype);
  Series against;
  if (flags.against) {
    against = as_dtype(read_second(context, *flags.against, flags.against_column, flags.column),
                       *flags.against, flags.dtype);
  }

  const ProfileOptions options{.window = flags.window,
                               .exclusion = flags.exclusion,
                               .raw = flags.raw,
                               .left_right = flags.left_right || flags.chains,
                               .control = context.control()};
  const Profile result =
      flags.against ? matrix_profile(context.runtime(), series.values, against.values, options)
                    : matrix_profile(context.runtime(), series.values, options);
  context.keep(result.report);
  const Subject subject(series, flags.window);
  const Subject second(against, flags.window);
  Analysis analysis{subject, flags.against ? second : subject, result};
  add_findings(context, flags, analysis);

  if (out) write_csv(analysis, *out, context);
  if (plot) plot->write(as_svg(analysis));
  context.throw_if_interrupted();
  if (out) out->commit();
  if (plot) plot->commit();
  print(flags.json ? as_json(analysis) : as_summary(analysis));
  return done;
}

}  // namespace locum::cli
