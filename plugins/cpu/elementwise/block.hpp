// An expression runs a block of elements at a time, on planes: short arrays that stay in the cache,
// each holding one value's integers, or its real or imaginary parts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "../../common/operands.hpp"
#include "locum/tasks/elementwise_traits.hpp"
#include "targets.hpp"

namespace locum::cpu::ew {

using detail::traits_of;

inline constexpr std::int64_t plane_bytes = 2048;
/// Planes are aligned to this, and so is the widest vector.
inline constexpr std::int64_t line_bytes = 64;
/// A plane has a multiple of this many elements, which fill whole lines whatever their type.
inline constexpr std::int64_t batch = 64;

/// What one pass over planes does.
struct Function {
  std::int32_t operation = 0;  ///< LOCUM_EW_
  bool complex = false;        ///< Whether it reads complex values.
  std::int32_t from = 0;       ///< The dtype of the planes that it reads,
  std::int32_t to = 0;         ///< and of those that it writes.
  int order = 0;
};

/// Memory that a later block will read. A long pass fetches it, so that waiting and work overlap.
struct Prefetch {
  const std::byte* from = nullptr;
  std::int64_t element_bytes = 0;
};

/// A pass never writes a plane that it reads. It may run on past `count` to the end of a batch.
/// What it reads may be an operand's own memory, and so not aligned.
struct Pass {
  Function function{};
  /// The parts of the first value, and then of the second. A condition is `in[1]`.
  std::array<const void*, 4> in{};
  std::array<void*, 2> out{};
  std::int64_t count = 0;
  std::array<Prefetch, 3> ahead{};
  /// Dense memory that a complex routine reads or writes in place of a value's planes, or null.
  /// `count` is then a whole number of lines.
  std::array<const void*, 2> from{};
  void* to = nullptr;
  bool stream = false;  ///< As for `Copiers::store`.
};

/// Covers the common range with vectors. For any other element it leaves NaN in `out[0]`, and then
/// returns false.
using Routine = bool(const Pass& pass);

/// Computes, one at a time, the elements that a routine has left as NaN, or else `all` of them.
void run_scalar_pass(const Pass& pass, bool all);

/// Copy elements that are adjacent in memory to planes and back. `imag` is null for real elements.
struct Copiers {
  void (*load)(const void* from, void* real, void* imag, std::int64_t count);
  /// `stream` bypasses the cache. It needs `to` on a line's boundary, and a later `fence`.
  void (*store)(const void* real, const void* imag, void* to, std::int64_t count, bool stream);
  void (*fence)();
};

/// Null where there is no vector code.
Routine* routine_for(Target target, const Function& function);
/// The same, for a function that is right on every element: any but a rounded floating-point one.
Routine* exact_routine_for(Target target, const Function& function);
Copiers copiers_for(Target target, bool doubles);

}  // namespace locum::cpu::ew
