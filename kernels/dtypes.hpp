// Kinds of dtype, and NumPy's rule for the common type of two.
#pragma once

#include "locum/array.hpp"

namespace locum {

constexpr bool is_integer(DType type) { return type < DType::f32; }
constexpr bool is_unsigned(DType type) { return type >= DType::u8 && type <= DType::u64; }
constexpr bool is_floating(DType type) { return type >= DType::f32 && type <= DType::c128; }
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }
constexpr bool is_single(DType type) { return type == DType::f32 || type == DType::c64; }
constexpr bool is_double(DType type) { return type == DType::f64 || type == DType::c128; }

constexpr DType type_with(bool complex, bool doubles) {
  return complex ? (doubles ? DType::c128 : DType::c64) : (doubles ? DType::f64 : DType::f32);
}

/// The narrowest type that holds the values of both, or else f64 or c128.
constexpr DType promoted(DType a, DType b) {
  if (a == DType::boolean || b == DType::boolean) return a == DType::boolean ? b : a;
  if (is_floating(a) || is_floating(b)) {
    const auto fits_single = [](DType type) { return is_single(type) || size_of(type) <= 2; };
    return type_with(is_complex(a) || is_complex(b), !fits_single(a) || !fits_single(b));
  }
  if (is_unsigned(a) == is_unsigned(b)) return std::max(a, b);
  if (std::max(a, b) == DType::u64) return DType::f64;
  constexpr std::array signed_to_hold{DType::i16, DType::i32, DType::i64};
  const auto width = static_cast<int>(std::max(a, b)) - static_cast<int>(DType::u8);
  return std::max(std::min(a, b), signed_to_hold.at(static_cast<std::size_t>(width)));
}

}  // namespace locum
