#include "matrix_profile/series.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "matrix_profile/steps.hpp"

namespace locum::mp {
namespace {

template <class T, class Function>
void for_each_sample(const ArrayView& series, const Function& function) {
  const T* data = series.data<T>();
  const std::int64_t stride = series.strides()[0];
  for (std::int64_t i = 0, count = series.size(); i < count; ++i) function(i, data[i * stride]);
}

/// Some devices flush subnormal numbers, so a series that has them is multiplied by a power of two,
/// which changes no distance. Returns that factor, or 0 if the largest sample leaves no room.
template <class T>
double lift(const ArrayView& series) {
  using Limits = std::numeric_limits<T>;
  constexpr T factor = 2 / Limits::epsilon();
  std::int64_t subnormal = 0;
  std::int64_t large = 0;
  for_each_sample<T>(series, [&](std::int64_t, T value) {
    const T size = std::abs(value);
    subnormal += (size < Limits::min()) & (size > 0);
    large += (size > Limits::max() / factor) & (size <= Limits::max());
  });
  return subnormal == 0 ? 1 : large == 0 ? factor : 0;
}

/// What to subtract so that 64-bit integers, such as counters, convert exactly if they can.
template <class T>
T exact_origin(const ArrayView& series) {
  T low = std::numeric_limits<T>::max();
  T high = std::numeric_limits<T>::min();
  for_each_sample<T>(series, [&](std::int64_t, T value) {
    low = std::min(low, value);
    high = std::max(high, value);
  });
  const auto range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  return range <= std::uint64_t{1} << 53 ? low : 0;
}

template <class From, class To>
Array convert(const ArrayView& series) {
  From origin = 0;
  To factor = 1;
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) origin = exact_origin<From>(series);
  if constexpr (std::is_same_v<From, To>) {
    factor = static_cast<To>(std::max(1.0, lift<From>(series)));
    if (factor == 1 && series.contiguous()) return {};
  }
  Array result(dtype_of<To>, series.shape());
  To* out = result.values<To>().data();
  for_each_sample<From>(series, [&](std::int64_t i, From value) {
    out[i] = static_cast<To>(value - origin) * factor;
  });
  return result;
}

/// Empty if the series can be used as it is.
Array converted(const ArrayView& series, DType type) {
  if (type == DType::f32) return convert<float, float>(series);
  return with_type(series.dtype(), [&]<class From>(From) {
    if constexpr (std::is_arithmetic_v<From>) return convert<From, double>(series);
    return Array();
  });
}

}  // namespace

DType sweep_type(const ArrayView& series) {
  return series.dtype() == DType::f32 && lift<float>(series) != 0 ? DType::f32 : DType::f64;
}

Series::Series(const ArrayView& series, DType type, std::int64_t window)
    : window_(window),
      converted_(converted(series, type)),
      samples_(converted_.size() == 0 ? series : std::as_const(converted_).view()),
      moments_(DType::f64, {LOCUM_MP_MOMENTS, windows()}),
      norms_(moments_.values<double>().data() + LOCUM_MP_NORM * windows()),
      steps_(type, {LOCUM_MP_STEPS, windows()}),
      states_(DType::u8, {windows()}),
      samples_buffer_(samples_),
      steps_buffer_(steps_),
      states_buffer_(states_) {}

void Series::make_steps() {
  derive_steps(samples_, moments_, window_, steps_, states_.values<std::uint8_t>());
}

void Series::add_sweep_operands(std::int64_t first, std::int64_t count, Task& task) const {
  task.operands.push_back(Operand::read(samples(first, count), &samples_buffer_));
  task.operands.push_back(Operand::read(steps_.view().slice(1, first, count), &steps_buffer_));
  task.operands.push_back(Operand::read(states_.view().slice(0, first, count), &states_buffer_));
}

}  // namespace locum::mp
