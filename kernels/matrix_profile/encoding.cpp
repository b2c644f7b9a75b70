// Chooses a series' type, origin and scale, and converts its samples.
#include "matrix_profile/encoding.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "locum/text.hpp"

namespace locum::mp {
namespace {

template <class T, class Function>
void for_each_sample(const ArrayView& series, const Function& function) {
  const T* data = series.data<T>();
  const std::int64_t stride = series.strides()[0];
  for (std::int64_t i = 0, count = series.size(); i < count; ++i) function(i, data[i * stride]);
}

/// Subtracts where it would compare, which lets any processor keep up with memory.
template <class T>
bool has_subnormals(const T* samples, std::int64_t count) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr auto least_normal = std::bit_cast<Bits>(std::numeric_limits<T>::min());
  Bits signs = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const Bits size = std::bit_cast<Bits>(samples[i]) & std::numeric_limits<Bits>::max();
    signs |= (size - least_normal) & -size;
  }
  return signs < 0;
}

/// Some devices flush subnormal numbers, so a series that has them is multiplied by a power of two,
/// which changes no normalised distance. Returns that factor, or 0 if the largest leaves no room.
template <class T>
double subnormal_factor(const ArrayView& series) {
  using Limits = std::numeric_limits<T>;
  constexpr T factor = 2 / Limits::epsilon();
  if (series.contiguous() && !has_subnormals(series.data<T>(), series.size())) return 1;
  std::int64_t subnormal = 0;
  std::int64_t large = 0;
  for_each_sample<T>(series, [&](std::int64_t, T value) {
    const T size = std::abs(value);
    subnormal += int{size < Limits::min()} & int{size > 0};
    large += int{size > Limits::max() / factor} & int{size <= Limits::max()};
  });
  return subnormal == 0 ? 1 : large == 0 ? factor : 0;
}

/// What to subtract so that 64-bit integers, such as counters, convert exactly if they can.
template <class T>
T exact_origin(std::initializer_list<ArrayView> all) {
  T low = std::numeric_limits<T>::max();
  T high = std::numeric_limits<T>::min();
  for (const ArrayView& series : all) {
    for_each_sample<T>(series, [&](std::int64_t, T value) {
      low = std::min(low, value);
      high = std::max(high, value);
    });
  }
  const auto range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  return range <= std::uint64_t{1} << 53 ? low : 0;
}

/// Empty if the series can be used as it is.
template <class From, class To>
Array convert(const ArrayView& series, const Encoding& encoding) {
  const bool raw = encoding.metric.raw;
  From origin = 0;
  To factor = 1;
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    origin = raw ? static_cast<From>(encoding.origin) : exact_origin<From>({series});
  }
  if constexpr (std::is_same_v<From, To>) {
    if (!raw && encoding.lifts_subnormals)
      factor = static_cast<To>(std::max(1.0, subnormal_factor<From>(series)));
    if (factor == 1 && series.contiguous()) return {};
  }
  Array result(dtype_of<To>, series.shape());
  To* out = result.values<To>().data();
  for_each_sample<From>(series, [&](std::int64_t i, From value) {
    out[i] = static_cast<To>(value - origin) * factor;
  });
  return result;
}

Array converted(const ArrayView& series, const Encoding& encoding) {
  if (encoding.metric.type == DType::f32) return convert<float, float>(series, encoding);
  return with_type(series.dtype(), [&]<class From>(From) {
    if constexpr (std::is_arithmetic_v<From>) return convert<From, double>(series, encoding);
    return Array();
  });
}

/// The largest sample that a raw sweep must hold, and the smallest step that it must resolve.
struct ValueRange {
  template <class T>
  void add_values(const ArrayView& series) {
    double last = std::numeric_limits<double>::quiet_NaN();
    for_each_sample<T>(series, [&](std::int64_t, double value) {
      if (!std::isfinite(value)) return;
      largest = std::max(largest, std::abs(value));
      const double step = std::abs(value - std::exchange(last, value));
      if (step > 0) finest = std::min(finest, step);
    });
  }

  void add(const ArrayView& series) {
    if (series.dtype() == DType::f32) return add_values<float>(series);
    if (series.dtype() == DType::f64) return add_values<double>(series);
    largest = std::max(largest, 0x1p64);
    finest = std::min(finest, 1.0);
  }

  /// The factor that brings the largest squared distance just under its bound, or 0 if the finest
  /// step would then vanish.
  double scale(DType type, std::int64_t window) const {
    const bool f32 = type == DType::f32;
    const int top = (f32 ? 59 : 504) - std::ilogb(static_cast<double>(window)) / 2;
    const int exponent = std::min(top - std::ilogb(largest), f32 ? 126 : 1022);
    const double factor = std::ldexp(1.0, exponent);
    return finest * factor >= (f32 ? 0x1p-56 : 0x1p-505) ? factor : 0;
  }

  double largest = std::numeric_limits<double>::min();
  double finest = std::numeric_limits<double>::infinity();  ///< Between successive samples.
};

/// Calls `function(sample, step)` for each finite sample, with its distance from the one before.
template <class Function>
void for_each_step(std::initializer_list<ArrayView> all, const Function& function) {
  for (const ArrayView& series : all) {
    with_type(series.dtype(), [&]<class T>(T) {
      if constexpr (std::is_arithmetic_v<T>) {
        double last = std::numeric_limits<double>::quiet_NaN();
        for_each_sample<T>(series, [&](std::int64_t, T sample) {
          const auto value = static_cast<double>(sample);
          if (std::isfinite(value)) function(value, std::abs(value - std::exchange(last, value)));
        });
      }
    });
  }
}

/// Half the range of the samples, with room for 64-bit integers that a double rounds.
double half_range(const ArrayView& a, const ArrayView& b) {
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for_each_step({a, b}, [&](double value, double) {
    low = std::min(low, value);
    high = std::max(high, value);
  });
  if (low > high) return 1;
  const double rounding = 0x1p-50 * std::max({high, -low, 0x1p-970});
  return std::max(high / 2 - low / 2, rounding);
}

bool most_steps_reach(const ArrayView& a, const ArrayView& b, double least) {
  std::int64_t margin = 0;
  for_each_step({a, b}, [&](double, double step) {
    if (step > 0) margin += step >= least ? 1 : -1;
  });
  return margin >= 0;
}

}  // namespace

Encoding encoding_for(const ArrayView& a, const ArrayView& b, bool raw) {
  const auto suits_f32 = [raw](const ArrayView& series) {
    if (series.dtype() != DType::f32) return false;
    const double factor = subnormal_factor<float>(series);
    return raw ? factor == 1 : factor != 0;
  };
  Encoding encoding{{suits_f32(a) && (&a == &b || suits_f32(b)) ? DType::f32 : DType::f64, raw}};
  if (raw && a.dtype() == b.dtype()) {
    if (a.dtype() == DType::i64) encoding.origin = exact_origin<std::int64_t>({a, b});
    if (a.dtype() == DType::u64) encoding.origin = exact_origin<std::uint64_t>({a, b});
  }
  return encoding;
}

Encoding sweep_encoding_for(Job& job, const ArrayView& a, const ArrayView& b, bool raw,
                            std::int64_t window) {
  Encoding encoding = encoding_for(a, b, raw);
  if (!raw) return encoding;
  ValueRange range;
  range.add(a);
  if (&a != &b) range.add(b);
  Metric& metric = encoding.metric;
  if (range.scale(metric.type, window) == 0) metric.type = DType::f64;
  metric.scale = range.scale(metric.type, window);
  if (metric.scale == 0) {
    job.reject(detail::concat("raw distances cannot span both a sample of size ", range.largest,
                              " and a step of ", range.finest, "; write NaN for missing values"));
  }
  return encoding;
}

double joint_resolution(const Metric& metric) {
  return std::exp2(-std::min(120.0, (metric.type == DType::f32 ? 112 : 990) / metric.p));
}

Encoding joint_encoding_for(Job& job, const ArrayView& a, const ArrayView& b, bool raw, double p,
                            std::int64_t window, std::int64_t members) {
  Encoding encoding = encoding_for(a, b, raw);
  if (!raw) return encoding;
  Metric& metric = encoding.metric;
  metric.p = p;
  const double half = half_range(a, b);
  // Of the largest sum of distances.
  const double log_largest = std::log2(half) + 1 + std::log2(static_cast<double>(window)) / p +
                             std::log2(static_cast<double>(members));
  for (const DType type : {DType::f32, DType::f64}) {
    if (type == DType::f32 && (metric.type != type || p != 2)) continue;
    metric.type = type;
    const double least = joint_resolution(metric);
    const double exponent = std::floor(-std::log2(least) - log_largest);
    metric.scale = std::exp2(std::min(exponent, type == DType::f32 ? 126.0 : 1022.0));
    if (exponent >= -1022 && most_steps_reach(a, b, least / metric.scale)) return encoding;
  }
  job.reject(detail::concat("raw distances with p = ", p,
                            " cannot span both the samples' range of ", 2 * half,
                            " and most of their steps; write NaN for missing values"));
}

Samples::Samples(const ArrayView& series, const Encoding& encoding)
    : converted_(converted(series, encoding)),
      view_(converted_.size() == 0 ? series : std::as_const(converted_).view()) {}

}  // namespace locum::mp
