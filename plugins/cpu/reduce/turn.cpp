// Turns short lines side by side, in squares of four.
#include "reduce/turn.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reduce/turn.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::reduction::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SVE_256

Turn* find_turn() { return nullptr; }

#else

namespace hw = hwy::HWY_NAMESPACE;

/// `Count` positions of four lines. It reads four positions, however many it writes.
template <int Count>
HWY_INLINE void turn_square(const float* from, Index apart, float* to, Index lines) {
  const hw::Full128<float> d;
  const hw::Full128<double> pairs;
  const auto line = [&](int i) HWY_ATTR { return hw::LoadU(d, from + i * apart); };
  const auto write = [&](int k, auto first, auto second) HWY_ATTR {
    const auto a = hw::BitCast(pairs, first);
    const auto b = hw::BitCast(pairs, second);
    if (k < Count) hw::StoreU(hw::BitCast(d, hw::InterleaveLower(pairs, a, b)), d, to + k * lines);
    if (k + 1 < Count)
      hw::StoreU(hw::BitCast(d, hw::InterleaveUpper(pairs, a, b)), d, to + (k + 1) * lines);
  };
  const auto a = line(0);
  const auto b = line(1);
  const auto c = line(2);
  const auto e = line(3);
  write(0, hw::InterleaveLower(d, a, b), hw::InterleaveLower(d, c, e));
  write(2, hw::InterleaveUpper(d, a, b), hw::InterleaveUpper(d, c, e));
}

Index turn(const std::byte* source, Index apart, Index positions, Index lines, std::byte* target) {
  const auto* const from = reinterpret_cast<const float*>(source);
  auto* const to = reinterpret_cast<float*>(target);
  // Fewer than four positions are read on into the next line, so the last is left.
  const Index done = (positions < 4 ? lines - 1 : lines) / 4 * 4;
  for (Index i = 0; i < done; i += 4) {
    const float* const first = from + i * apart;
    for (Index at = 0; at < 4 * apart; at += 16) os::prefetch(first + 1024 + at);
    if (positions == 2) turn_square<2>(first, apart, to + i, lines);
    if (positions == 3) turn_square<3>(first, apart, to + i, lines);
    for (Index next = 0; positions >= 4 && next < positions; next += 4) {
      const Index k = std::min(next, positions - 4);
      turn_square<4>(first + k, apart, to + k * lines + i, lines);
    }
  }
  return done;
}

Turn* find_turn() { return turn; }

#endif

}  // namespace locum::cpu::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::reduction {

Turn* turn_for(Target target) {
  constexpr ByTarget<Turn*()> code = LOCUM_BY_TARGET(find_turn);
  return code[target]();
}

}  // namespace locum::cpu::reduction
#endif
