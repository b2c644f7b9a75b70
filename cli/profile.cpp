// `locum profile`: from files to findings.
#include <cmath>

#include "commands.hpp"
#include "locum/text.hpp"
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

Series load(Context& context, const std::string& path, const std::optional<std::string>& column,
            const std::optional<std::string>& dtype) {
  Series series = context.read_series(path, column);
  if (dtype == "f32") series.values = converted<float>(std::move(series.values), path);
  if (dtype == "f64" && series.values.dtype() == DType::f32) {
    series.values = converted<double>(std::move(series.values), path);
  }
  return series;
}

}  // namespace

ExitStatus profile(Context& context, const ProfileFlags& flags) {
  const auto out = open_output(flags.out);
  const Series series = load(context, flags.file, flags.column, flags.dtype);
  std::optional<Series> against;
  if (flags.against) against = load(context, *flags.against, flags.against_column, flags.dtype);

  const ProfileOptions options{
      .window = flags.window, .exclusion = flags.exclusion, .control = context.control()};
  Analysis analysis{
      series, against ? matrix_profile(context.runtime(), series.values, against->values, options)
                      : matrix_profile(context.runtime(), series.values, options)};
  context.keep(analysis.profile.report);
  const std::int64_t unasked = flags.motifs || flags.discords ? 0 : findings_by_default;
  analysis.motifs = motifs(analysis.profile, flags.motifs.value_or(unasked));
  analysis.discords = discords(analysis.profile, flags.discords.value_or(unasked));

  if (out) {
    write_csv(analysis, *out, context);
    out->commit();
  }
  print(flags.json ? as_json(analysis) : as_summary(analysis));
  return done;
}

}  // namespace locum::cli
