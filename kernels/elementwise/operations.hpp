// Short names for steps and operations, and the rules that combine the four types.
#pragma once

#include "dtypes.hpp"
#include "locum/array.hpp"
#include "locum/tasks/elementwise_traits.hpp"

namespace locum::ew {

using Step = locum_ew_step;
/// One of LOCUM_EW_.
using Operation = std::int32_t;

using Traits = detail::OperationTraits;
using detail::traits_of;

constexpr DType type_with(bool complex, bool doubles) {
  return complex ? (doubles ? DType::c128 : DType::c64) : (doubles ? DType::f64 : DType::f32);
}
constexpr DType as_real(DType type) { return type_with(false, is_double(type)); }
constexpr DType as_complex(DType type) { return type_with(true, is_double(type)); }
constexpr DType type_of(const Step& step) { return static_cast<DType>(step.dtype); }

}  // namespace locum::ew
