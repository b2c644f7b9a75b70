// Short names for steps, operations and types.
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

constexpr DType as_real(DType type) { return type_with(false, is_double(type)); }
constexpr DType as_complex(DType type) { return type_with(true, is_double(type)); }
/// Each kind of number includes those before it.
constexpr int kind_of(DType type) {
  return type == DType::boolean ? 0 : is_integer(type) ? 1 : is_complex(type) ? 3 : 2;
}
constexpr DType type_of(const Step& step) { return static_cast<DType>(step.dtype); }

}  // namespace locum::ew
