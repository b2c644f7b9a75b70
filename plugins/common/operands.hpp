// Facts about the LOCUM_ dtypes, and about the operands and steps of an expression.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "locum/plugin.hpp"
#include "locum/tasks/elementwise.h"

namespace locum::plugin {

constexpr std::int64_t size_of(std::int32_t dtype) {
  constexpr std::array<std::int64_t, 13> sizes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16, 1};
  return sizes[static_cast<std::size_t>(dtype)];
}
constexpr bool is_integer(std::int32_t dtype) { return dtype < LOCUM_F32; }
constexpr bool is_signed_integer(std::int32_t dtype) { return dtype < LOCUM_U8; }
constexpr bool is_floating(std::int32_t dtype) { return dtype >= LOCUM_F32 && dtype <= LOCUM_C128; }
constexpr bool is_complex(std::int32_t dtype) { return dtype == LOCUM_C64 || dtype == LOCUM_C128; }
constexpr bool is_single(std::int32_t dtype) { return dtype == LOCUM_F32 || dtype == LOCUM_C64; }
constexpr bool is_double(std::int32_t dtype) { return dtype == LOCUM_F64 || dtype == LOCUM_C128; }

/// The type of each part of a complex number, and otherwise the type itself.
constexpr std::int32_t part_of(std::int32_t dtype) {
  return dtype == LOCUM_C64 ? LOCUM_F32 : dtype == LOCUM_C128 ? LOCUM_F64 : dtype;
}

/// An expression's steps, from parameters that need not be aligned.
inline std::vector<locum_ew_step> steps_in(std::span<const std::byte> bytes) {
  std::vector<locum_ew_step> steps(bytes.size() / sizeof(locum_ew_step));
  if (!steps.empty()) std::memcpy(steps.data(), bytes.data(), std::span(steps).size_bytes());
  return steps;
}

/// The input with the most elements, not counting repeats. Its memory decides the order of reading.
inline const locum_operand& lead_of(const Task& task) {
  const auto elements = [](const locum_operand& operand) {
    std::int64_t count = 1;
    for (int axis = 0; axis < operand.rank; ++axis)
      count *= operand.strides[axis] == 0 ? 1 : operand.shape[axis];
    return count;
  };
  const locum_operand* most = &task.operand(1);
  for (int i = 2; i < task.operand_count(); ++i) {
    if (elements(task.operand(i)) > elements(*most)) most = &task.operand(i);
  }
  return *most;
}

}  // namespace locum::plugin
