// Facts about the operations and the four types.
#pragma once

#include <array>
#include <string_view>

#include "dtypes.hpp"
#include "locum/array.hpp"
#include "locum/tasks/elementwise.h"

namespace locum::ew {

using Step = locum_ew_step;
/// One of LOCUM_EW_.
using Operation = std::int32_t;

#define LOCUM_EW_NAME(constant, name) name,
inline constexpr std::array<std::string_view, LOCUM_EW_OPERATION_COUNT> operation_names{
    LOCUM_EW_OPERATIONS(LOCUM_EW_NAME)};
#undef LOCUM_EW_NAME

constexpr bool is_leaf(Operation operation) { return operation <= LOCUM_EW_SCALAR; }
constexpr bool has_order(Operation operation) { return operation >= LOCUM_EW_BESSELJ; }

constexpr DType type_with(bool complex, bool doubles) {
  return complex ? (doubles ? DType::c128 : DType::c64) : (doubles ? DType::f64 : DType::f32);
}
constexpr DType as_real(DType type) { return type_with(false, is_double(type)); }
constexpr DType as_complex(DType type) { return type_with(true, is_double(type)); }
constexpr DType type_of(const Step& step) { return static_cast<DType>(step.dtype); }

}  // namespace locum::ew
