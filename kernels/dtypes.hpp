#pragma once

#include "locum/array.hpp"

namespace locum {

constexpr bool is_integer(DType type) { return type < DType::f32; }
constexpr bool is_floating(DType type) { return !is_integer(type); }
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }
constexpr bool is_single(DType type) { return type == DType::f32 || type == DType::c64; }
constexpr bool is_double(DType type) { return type == DType::f64 || type == DType::c128; }

}  // namespace locum
