// Decides how far a device may be from the stand-in.
#include "user/comparison.hpp"

#include <cmath>
#include <cstring>

#include "locum/text.hpp"

namespace locum::user {
namespace {

// Integers that come from floats, such as a count of iterations, jump where rounding differs.
constexpr std::int64_t changed_for_each_stray = 50;

template <class T>
T number_at(const void* row, std::int64_t offset) {
  T value{};
  if (row != nullptr)
    std::memcpy(&value, static_cast<const std::byte*>(row) + offset, sizeof value);
  return value;
}

template <class T>
double gap_between(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::abs(double{a} - double{b});
  } else {
    return static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                               static_cast<std::uint64_t>(std::min(a, b)));
  }
}

}  // namespace

Comparison::Comparison(const Parameter& parameter, DType dtype, std::optional<double> tolerance,
                       bool uses_floats)
    : stride_(parameter.bytes), tolerance_(tolerance), uses_floats_(uses_floats) {
  if (parameter.dtype) {
    for (std::int64_t lane = 0; lane < parameter.lanes; ++lane) {
      offsets_[*parameter.dtype].push_back(lane * size_of(*parameter.dtype));
    }
  }
  for (const auto& field : parameter.fields) offsets_[field.dtype].push_back(field.offset);
  if (!offsets_.empty()) return;
  // The parameter says nothing of its numbers, so the caller's array must.
  const DType real = dtype == DType::c64 ? DType::f32 : dtype == DType::c128 ? DType::f64 : dtype;
  offsets_[real] = {0};
  stride_ = size_of(real);
}

Fault Comparison::compare(const ArrayView& got, const ArrayView& expected,
                          const void* before) const {
  if (!has_changed(got, expected.data())) return std::nullopt;
  Fault fault;
  for (const auto& field : offsets_) {
    with_type(field.first, [&]<class T>(T) {
      if constexpr (std::is_arithmetic_v<T>) {
        if (!fault) fault = compare_field<T>(got, expected, before, field.second);
      }
    });
  }
  return fault;
}

template <class T>
Fault Comparison::compare_field(const ArrayView& got, const ArrayView& expected, const void* before,
                                std::span<const std::int64_t> offsets) const {
  const auto for_each = [&](const auto& visit) {
    for (std::int64_t at = 0; at < expected.size(); at += stride_) {
      for (const std::int64_t offset : offsets)
        visit(at + offset, number_at<T>(expected.data(), at + offset));
    }
  };
  double largest = 0;
  std::int64_t changed = 0;
  for_each([&](std::int64_t at, T wanted) {
    const double size = std::abs(static_cast<double>(wanted));
    if (std::isfinite(size)) largest = std::max(largest, size);
    changed += gap_between(wanted, number_at<T>(before, at)) != 0;
  });
  constexpr bool is_float = std::is_floating_point_v<T>;
  double allowed = largest * tolerance_.value_or(!is_float ? 0 : sizeof(T) == 4 ? 1e-4 : 1e-10);
  if (is_float) allowed += std::numeric_limits<T>::min();  // A device may flush what is smaller.
  if (!is_float && !uses_floats_) allowed = 0;
  // A pixel may round the other way.
  if (!is_float && uses_floats_) allowed = std::max(allowed, std::min(1.0, largest / 128));
  std::int64_t strays = !is_float && uses_floats_ ? changed / changed_for_each_stray : 0;
  Fault first;
  for_each([&](std::int64_t at, T wanted) {
    const T value = number_at<T>(got.data(), at);
    if (gap_between(value, wanted) <= allowed) return;
    --strays;
    if (!first) {
      first = detail::concat("element ", at / stride_, " is ", +value, ", and the stand-in has ",
                             +wanted);
    }
  });
  return strays < 0 ? first : std::nullopt;
}

bool has_changed(const ArrayView& row, const void* before) {
  const std::span bytes(row.data<std::uint8_t>(), row.size());
  if (before == nullptr) return std::ranges::any_of(bytes, std::identity());
  return !std::equal(bytes.begin(), bytes.end(), static_cast<const std::uint8_t*>(before));
}

}  // namespace locum::user
