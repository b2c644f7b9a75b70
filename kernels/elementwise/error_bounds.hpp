// Decides whether a device's result is right, without ever blaming it for rounding.
//
// The reference runs through the steps with a bound on how far a right device may have strayed.
// Cancellation widens the bound. Near a pole or a branch cut, or on overflow, there is none.
#pragma once

#include <cmath>

#include "elementwise/code.hpp"
#include "elementwise/reference.hpp"
#include "locum/kernel.hpp"

namespace locum::ew {

/// Where a right result lies.
struct Expected {
  reference::Value value{};
  /// Infinite if nothing can be said. It is 0 round a value that is not finite if the result must
  /// not be finite either. An integer is known exactly, or not at all.
  reference::Real radius = 0;

  /// Whether any result would be found wrong.
  bool is_bounded() const { return std::isfinite(radius); }
  /// Whether the leading digits of a number are fixed, so that nearly any wrong result would be.
  bool is_tight() const {
    if (!is_floating(value.type)) return is_bounded();
    return radius < std::abs(value.number) / 64 && std::isfinite(std::abs(value.number));
  }
};

/// The element with this index, counted in C order.
reference::Value element_at(const ArrayView& view, std::int64_t index);

/// `operands` are a task's, and the output among them is not read. `room` is scratch memory.
Expected expected_element(const Steps& steps, std::span<const ArrayView> operands,
                          std::int64_t index, std::vector<Expected>& room);

/// Finds no fault if `expected` is not bounded.
Fault check_element(const Expected& expected, const ArrayView& output, std::int64_t index);

}  // namespace locum::ew
