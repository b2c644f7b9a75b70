// The passes that need no approximation: integers, comparisons, choices, rounding and casts.
// They are plain loops, which the compiler makes into vectors for each target.
#include <cmath>
#include <limits>
#include <type_traits>

#include "elementwise/block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "elementwise/exact.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::ew::HWY_NAMESPACE {

/// Unsigned, and too wide for C++ to promote to int, whose overflow is undefined.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
HWY_INLINE bool is_negative(T x) {
  if constexpr (std::is_signed_v<T>) return x < 0;
  return false;
}

/// Rounded towards zero, and wrapped. The divisor is not 0. There are vectors for dividing reals,
/// which are exact here because they have digits to spare.
template <class T>
HWY_INLINE Wrapping<T> truncated_quotient(T a, T b) {
  if constexpr (sizeof(T) <= 2) {
    return static_cast<std::int32_t>(static_cast<float>(a) / static_cast<float>(b));
  } else if constexpr (std::is_signed_v<T>) {
    const auto divisor = b == -1 ? 1 : b;
    const auto size = static_cast<Wrapping<T>>(
        sizeof(T) == 4 ? static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor))
                       : a / divisor);
    return b == -1 ? 0 - size : size;
  } else {
    return a / b;
  }
}

template <class T>
HWY_INLINE Wrapping<T> floored_quotient(T a, T b) {
  const Wrapping<T> count = truncated_quotient<T>(a, b == 0 ? 1 : b);
  const bool inexact = static_cast<T>(count * static_cast<Wrapping<T>>(b)) != a;
  const Wrapping<T> floored = count - (inexact & (is_negative(a) != is_negative(b)));
  return b == 0 ? 0 : floored;
}

template <class T>
Wrapping<T> whole_power(T base, T exponent) {
  if (is_negative(exponent) && base != 1 && base != static_cast<T>(-1)) return 0;
  Wrapping<T> result = 1;
  auto square = static_cast<Wrapping<T>>(+base);
  for (auto left = static_cast<std::make_unsigned_t<T>>(exponent); left != 0; left /= 2) {
    if (left % 2 != 0) result *= square;
    square *= square;
  }
  return result;
}

template <class To, class From>
HWY_INLINE To converted(From x) {
  if constexpr (std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    constexpr auto low = static_cast<From>(Limits::min());
    constexpr From beyond = 2 * static_cast<From>(To{1} << (Limits::digits - 1));
    using Whole = std::conditional_t<sizeof(To) < 4, std::int32_t, To>;
    const From raised = x < low ? low : x;
    const auto whole = static_cast<Whole>(raised < beyond ? raised : 0);
    return static_cast<To>(x >= beyond ? Limits::max() : whole);
  } else {
    return static_cast<To>(x);
  }
}

template <class T>
HWY_INLINE bool is_nan(T x) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(x);
  return false;
}

template <std::int32_t Operation, class T>
HWY_INLINE Wrapping<T> arithmetic(T a, [[maybe_unused]] T b) {
  using W = Wrapping<T>;
  // clang-format off
  if constexpr (Operation == LOCUM_EW_ADD) return W(a) + W(b);
  if constexpr (Operation == LOCUM_EW_SUB) return W(a) - W(b);
  if constexpr (Operation == LOCUM_EW_MUL) return W(a) * W(b);
  if constexpr (Operation == LOCUM_EW_NEG) return 0 - W(a);
  if constexpr (Operation == LOCUM_EW_ABS) return a < 0 ? 0 - W(a) : W(a);
  if constexpr (Operation == LOCUM_EW_POW) return whole_power(a, b);
  if constexpr (Operation == LOCUM_EW_FLOORDIV) return floored_quotient(a, b);
  if constexpr (Operation == LOCUM_EW_MOD) return b == 0 ? 0 : W(a) - floored_quotient(a, b) * W(b);
  // clang-format on
}

template <std::int32_t Operation, class To, class T>
HWY_INLINE To compute(T a, [[maybe_unused]] T b) {
  constexpr bool divides = Operation == LOCUM_EW_FLOORDIV || Operation == LOCUM_EW_MOD;
  // clang-format off
  if constexpr (Operation == LOCUM_EW_CAST) return converted<To>(a);
  else if constexpr (Operation <= LOCUM_EW_ABS || divides) return static_cast<To>(arithmetic<Operation>(a, b));
  if constexpr (Operation == LOCUM_EW_AND) return a & b;
  if constexpr (Operation == LOCUM_EW_OR) return a | b;
  if constexpr (Operation == LOCUM_EW_XOR) return a ^ b;
  if constexpr (Operation == LOCUM_EW_LT) return a < b;
  if constexpr (Operation == LOCUM_EW_LE) return a <= b;
  if constexpr (Operation == LOCUM_EW_EQ) return a == b;
  if constexpr (Operation == LOCUM_EW_NE) return a != b;
  if constexpr (Operation == LOCUM_EW_MINIMUM) return (a < b || is_nan(a)) ? a : b;
  if constexpr (Operation == LOCUM_EW_MAXIMUM) return (a > b || is_nan(a)) ? a : b;
  if constexpr (Operation == LOCUM_EW_FLOOR) return std::floor(a);
  if constexpr (Operation == LOCUM_EW_CEIL) return std::ceil(a);
  if constexpr (Operation == LOCUM_EW_ROUND) return std::rint(a);
  if constexpr (Operation == LOCUM_EW_TRUNC) return std::trunc(a);
  // clang-format on
}

// With a fixed count and separate pointers, the compiler needs no tests and no second loop.
template <std::int32_t Operation, class T, class To>
HWY_INLINE void compute_batch(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b,
                              const std::uint8_t* HWY_RESTRICT condition, To* HWY_RESTRICT out) {
  for (std::int64_t i = 0; i < batch; ++i) {
    if constexpr (Operation == LOCUM_EW_WHERE) {
      const T yes = a[i];
      const T no = b[i];
      out[i] = condition[i] != 0 ? yes : no;
    } else {
      out[i] = compute<Operation, To>(a[i], b[i]);
    }
  }
}

template <std::int32_t Operation, class T, class To = T>
bool exactly(const Pass& pass) {
  const T* const a = static_cast<const T*>(pass.in[0]);
  const T* const b = traits_of(Operation).arity > 1 ? static_cast<const T*>(pass.in[2]) : a;
  const auto* const condition =
      static_cast<const std::uint8_t*>(pass.in[Operation == LOCUM_EW_WHERE]);
  To* const out = static_cast<To*>(pass.out[0]);
  for (std::int64_t i = 0, count = pass.count; i < count; i += batch)
    compute_batch<Operation>(a + i, b + i, condition + i, out + i);
  return true;
}

// clang-format off
/// Calls `choose` with a zero of the type that a plane of `dtype` holds.
template <class Choose>
Routine* by_type(std::int32_t dtype, const Choose& choose) {
  switch (dtype) {
    case LOCUM_I8: return choose(std::int8_t{});
    case LOCUM_I16: return choose(std::int16_t{});
    case LOCUM_I32: return choose(std::int32_t{});
    case LOCUM_I64: return choose(std::int64_t{});
    case LOCUM_U16: return choose(std::uint16_t{});
    case LOCUM_U32: return choose(std::uint32_t{});
    case LOCUM_U64: return choose(std::uint64_t{});
    case LOCUM_F32: return choose(float{});
    case LOCUM_F64: return choose(double{});
    default: return choose(std::uint8_t{});
  }
}

/// An integer's sign changes nothing in these, so one loop serves each width.
template <class T>
using Bits = hwy::UnsignedFromSize<sizeof(T)>;
template <class T>
using Plain = std::conditional_t<std::is_integral_v<T>, Bits<T>, T>;

template <class T>
Routine* integer_routine(std::int32_t operation) {
  switch (operation) {
    case LOCUM_EW_ADD: return exactly<LOCUM_EW_ADD, Bits<T>>;
    case LOCUM_EW_SUB: return exactly<LOCUM_EW_SUB, Bits<T>>;
    case LOCUM_EW_MUL: return exactly<LOCUM_EW_MUL, Bits<T>>;
    case LOCUM_EW_NEG: return exactly<LOCUM_EW_NEG, Bits<T>>;
    case LOCUM_EW_AND: return exactly<LOCUM_EW_AND, Bits<T>>;
    case LOCUM_EW_OR: return exactly<LOCUM_EW_OR, Bits<T>>;
    case LOCUM_EW_XOR: return exactly<LOCUM_EW_XOR, Bits<T>>;
    case LOCUM_EW_ABS: return exactly<LOCUM_EW_ABS, std::make_signed_t<T>>;
    case LOCUM_EW_POW: return exactly<LOCUM_EW_POW, T>;
    case LOCUM_EW_FLOORDIV: return exactly<LOCUM_EW_FLOORDIV, T>;
    case LOCUM_EW_MOD: return exactly<LOCUM_EW_MOD, T>;
    default: return nullptr;
  }
}

template <class T>
Routine* rounding_routine(std::int32_t operation) {
  switch (operation) {
    case LOCUM_EW_FLOOR: return exactly<LOCUM_EW_FLOOR, T>;
    case LOCUM_EW_CEIL: return exactly<LOCUM_EW_CEIL, T>;
    case LOCUM_EW_ROUND: return exactly<LOCUM_EW_ROUND, T>;
    case LOCUM_EW_TRUNC: return exactly<LOCUM_EW_TRUNC, T>;
    default: return nullptr;
  }
}

template <class From>
Routine* cast_routine(std::int32_t to) {
  return by_type(to, []<class To>(To) -> Routine* {
    if constexpr (std::is_integral_v<From>) {
      return exactly<LOCUM_EW_CAST, From, Plain<To>>;
    } else if constexpr (std::is_integral_v<To>) {
      return exactly<LOCUM_EW_CAST, From, To>;
    } else {
      return nullptr;
    }
  });
}

Routine* find_exact_routine(const Function& function) {
  if (function.complex) return nullptr;
  return by_type(function.from, [&]<class T>(T) -> Routine* {
    switch (function.operation) {
      case LOCUM_EW_CAST: return cast_routine<T>(function.to);
      case LOCUM_EW_LT: return exactly<LOCUM_EW_LT, T, std::uint8_t>;
      case LOCUM_EW_LE: return exactly<LOCUM_EW_LE, T, std::uint8_t>;
      case LOCUM_EW_EQ: return exactly<LOCUM_EW_EQ, Plain<T>, std::uint8_t>;
      case LOCUM_EW_NE: return exactly<LOCUM_EW_NE, Plain<T>, std::uint8_t>;
      case LOCUM_EW_WHERE: return exactly<LOCUM_EW_WHERE, Plain<T>>;
      case LOCUM_EW_MINIMUM: return exactly<LOCUM_EW_MINIMUM, T>;
      case LOCUM_EW_MAXIMUM: return exactly<LOCUM_EW_MAXIMUM, T>;
      default: break;
    }
    if constexpr (std::is_integral_v<T>) {
      return integer_routine<T>(function.operation);
    } else {
      return rounding_routine<T>(function.operation);
    }
  });
}
// clang-format on

}  // namespace locum::cpu::ew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::ew {

Routine* exact_routine_for(Target target, const Function& function) {
  constexpr ByTarget<Routine*(const Function&)> code = LOCUM_BY_TARGET(find_exact_routine);
  return code[target](function);
}

}  // namespace locum::cpu::ew
#endif
