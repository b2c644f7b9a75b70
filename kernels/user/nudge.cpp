// Scrambles the last bits of the numbers that look as if they had been rounded.
#include "user/nudge.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "user/comparison.hpp"

namespace locum::user {
namespace {

/// A kernel may index or branch by its floats. So round numbers stay, no number crosses one, and
/// equal numbers stay equal.
template <class Float, class Bits>
double nudge_number(std::uint8_t* place) {
  Bits bits = 0;
  std::memcpy(&bits, place, sizeof bits);
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isnormal(value) || (bits & 0xF8) == 0) return 0;
  bits ^= static_cast<Bits>(1 + (std::uint64_t{bits} * 0x9E3779B97F4A7C15 >> 32) % 7);
  std::memcpy(place, &bits, sizeof bits);
  return std::abs(static_cast<double>(value));
}

double nudge_row(const Fields& fields, std::span<std::uint8_t> row) {
  double largest = 0;
  for (const auto& [dtype, offsets] : fields.offsets) {
    if (dtype < DType::f32) continue;
    const auto nudge = dtype == DType::f32 ? nudge_number<float, std::uint32_t>
                                           : nudge_number<double, std::uint64_t>;
    for (std::int64_t at = 0; at < std::ssize(row); at += fields.stride) {
      for (const std::int64_t offset : offsets)
        largest = std::max(largest, nudge(&row[at + offset]));
    }
  }
  return largest;
}

}  // namespace

double nudge_inputs(const Signature& kernel, Plan& plan, const Arrays& arrays) {
  double largest = 0;
  const auto nudge = [&](std::size_t parameter, std::uint8_t* data) {
    const std::span row(data, plan.arguments[parameter].bytes);
    largest = std::max(largest, nudge_row(fields_of(kernel, plan, parameter), row));
  };
  for (std::size_t slot = 0; slot < plan.slots.size(); ++slot) {
    if (plan.slots[slot].access != Access::write)
      nudge(plan.slots[slot].parameter, arrays[slot].data<std::uint8_t>());
  }
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    if (plan.arguments[i].kind == LOCUM_USER_VALUE) nudge(i, plan.arguments[i].value);
  }
  return largest;
}

}  // namespace locum::user
