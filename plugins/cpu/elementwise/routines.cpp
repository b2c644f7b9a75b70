// The vector loops: one for each pass over planes, and those that fill and empty them.
#include <algorithm>
#include <cstring>

#include "elementwise/block.hpp"
#include "platform/compiler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "elementwise/routines.cpp"
#include <hwy/foreach_target.h>
// These come after it.
#include <hwy/cache_control.h>

#include "elementwise/complex-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::ew::HWY_NAMESPACE {

template <class T>
constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(hn::ScalableTag<T>()));

/// For a real operation that is one instruction, and right everywhere.
template <class T, std::int32_t Operation>
bool simple(const Pass& pass) {
  const hn::ScalableTag<T> d;
  const T* const first = static_cast<const T*>(pass.in[0]);
  const T* const second = static_cast<const T*>(pass.in[2]);
  T* const out = static_cast<T*>(pass.out[0]);
#pragma GCC unroll 2
  for (std::int64_t i = 0, count = pass.count; i < count; i += lanes<T>) {
    auto x = hn::LoadU(d, first + i);
    if constexpr (Operation == LOCUM_EW_ADD) x = x + hn::LoadU(d, second + i);
    if constexpr (Operation == LOCUM_EW_SUB) x = x - hn::LoadU(d, second + i);
    if constexpr (Operation == LOCUM_EW_MUL) x = x * hn::LoadU(d, second + i);
    if constexpr (Operation == LOCUM_EW_DIV) x = x / hn::LoadU(d, second + i);
    if constexpr (Operation == LOCUM_EW_NEG) x = hn::Neg(x);
    if constexpr (Operation == LOCUM_EW_ABS) x = hn::Abs(x);
    if constexpr (Operation == LOCUM_EW_SQRT) x = hn::Sqrt(x);
    hn::Store(x, d, out + i);
  }
  return true;
}

template <class T>
bool convert(const Pass& pass) {
  const hn::ScalableTag<double> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  T* const out = static_cast<T*>(pass.out[0]);
  for (std::int64_t i = 0; i < pass.count; i += lanes<double>) {
    if constexpr (std::is_same_v<T, double>) {
      const auto x = hn::LoadU(narrow, static_cast<const float*>(pass.in[0]) + i);
      hn::Store(hn::PromoteTo(wide, x), wide, out + i);
    } else if constexpr (HWY_TARGET >= HWY_EMU128) {  // Whose DemoteTo does not overflow.
      std::copy_n(static_cast<const double*>(pass.in[0]) + i, lanes<double>, out + i);
    } else {
      const auto x = hn::LoadU(wide, static_cast<const double*>(pass.in[0]) + i);
      hn::Store(hn::DemoteTo(narrow, x), narrow, out + i);
    }
  }
  return true;
}

/// Calls a function of `Planes` vectors, and perhaps of the operation.
template <auto Compute, int Planes, class V>
HWY_INLINE auto call(const V (&in)[4], std::int32_t operation) {
  if constexpr (Planes == 4) {
    return Compute(in[0], in[1], in[2], in[3]);
  } else if constexpr (Planes == 2 && std::is_invocable_v<decltype(Compute), V, V>) {
    return Compute(in[0], in[1]);
  } else if constexpr (Planes == 2) {
    return Compute(in[0], in[1], operation);
  } else if constexpr (std::is_invocable_v<decltype(Compute), V>) {
    return Compute(in[0]);
  } else {
    return Compute(in[0], operation);
  }
}

template <class V, class T>
HWY_INLINE void put(V x, T* at, bool stream) {
  stream ? hn::Stream(x, hn::DFromV<V>(), at) : hn::StoreU(x, hn::DFromV<V>(), at);
}

template <class V, class T>
HWY_INLINE void put_interleaved(V real, V imag, T* at, bool stream) {
  const hn::DFromV<V> d;
  HWY_ALIGN T mixed[2 * lanes<T>];
  hn::StoreInterleaved2(real, imag, d, mixed);
  put(hn::Load(d, mixed), at, stream);
  put(hn::Load(d, mixed + lanes<T>), at + lanes<T>, stream);
}

/// Reads the vectors at `i`, from planes or straight from memory.
template <int Planes, class T, class V>
HWY_INLINE void read(const Pass& pass, std::int64_t i, V (&in)[4]) {
  const hn::DFromV<V> d;
#pragma GCC unroll 2
  for (int k = 0; k < Planes; k += 2) {
    if (Planes > 1 && pass.from[k / 2] != nullptr) {
      hn::LoadInterleaved2(d, static_cast<const T*>(pass.from[k / 2]) + 2 * i, in[k], in[k + 1]);
      continue;
    }
    in[k] = hn::LoadU(d, static_cast<const T*>(pass.in[k]) + i);
    if (Planes > 1) in[k + 1] = hn::LoadU(d, static_cast<const T*>(pass.in[k + 1]) + i);
  }
}

/// For a function that is right only in the lanes that it marks as valid.
template <class T, auto Compute, int Planes, bool GivesComplex = (Planes > 1)>
bool range_checked(const Pass& shared) {
  using R = RealMath<T>;
  const typename R::D d;
  const Pass pass = shared;  // A copy, so the compiler knows that no store changes it.
  auto all_valid = R::everywhere();
  for (std::int64_t i = 0; i < pass.count; i += lanes<T>) {
    for (const auto& [from, element_bytes] : pass.ahead) {
      os::prefetch(from + i * element_bytes);
      if (2 * lanes<T> * sizeof(T) > line_bytes)
        os::prefetch(from + i * element_bytes + line_bytes);
    }
    typename R::V in[4];
    read<Planes, T>(pass, i, in);
    const auto [real, imag, valid] = call<Compute, Planes>(in, pass.function.operation);
    all_valid = hn::And(all_valid, valid);
    if (GivesComplex && pass.to != nullptr) {
      put_interleaved(real, imag, static_cast<T*>(pass.to) + 2 * i, pass.stream);
      continue;
    }
    hn::Store(hn::Or(real, hn::VecFromMask(d, hn::Not(valid))), d,
              static_cast<T*>(pass.out[0]) + i);
    if (GivesComplex) hn::Store(imag, d, static_cast<T*>(pass.out[1]) + i);
  }
  return hn::AllTrue(d, all_valid);
}

// With one lane, the C library is as fast.
constexpr bool has_vectors = HWY_TARGET != HWY_SCALAR;

// clang-format off
template <class T>
Routine* real_routine(std::int32_t operation) {
  switch (operation) {
    case LOCUM_EW_ADD: return simple<T, LOCUM_EW_ADD>;
    case LOCUM_EW_SUB: return simple<T, LOCUM_EW_SUB>;
    case LOCUM_EW_MUL: return simple<T, LOCUM_EW_MUL>;
    case LOCUM_EW_DIV: return simple<T, LOCUM_EW_DIV>;
    case LOCUM_EW_NEG: return simple<T, LOCUM_EW_NEG>;
    case LOCUM_EW_ABS: return simple<T, LOCUM_EW_ABS>;
    case LOCUM_EW_SQRT: return simple<T, LOCUM_EW_SQRT>;
    case LOCUM_EW_CAST: return convert<T>;
  }
  if constexpr (has_vectors) {
    using R = RealMath<T>;
    switch (operation) {
      case LOCUM_EW_EXP: return range_checked<T, R::exp, 1>;
      case LOCUM_EW_LOG: return range_checked<T, R::log, 1>;
      case LOCUM_EW_TANH: return range_checked<T, R::tanh, 1>;
      case LOCUM_EW_LOG1P: return range_checked<T, R::log_of_one_plus, 1>;
      case LOCUM_EW_EXPM1: return range_checked<T, R::expm1, 1>;
      case LOCUM_EW_LOG2: case LOCUM_EW_LOG10: return range_checked<T, R::log_in_base, 1>;
      case LOCUM_EW_SIN: case LOCUM_EW_COS: case LOCUM_EW_TAN: return range_checked<T, R::circular, 1>;
      case LOCUM_EW_SINH: case LOCUM_EW_COSH: return range_checked<T, R::sinh_or_cosh, 1>;
      case LOCUM_EW_ASIN: case LOCUM_EW_ACOS: case LOCUM_EW_ATAN:
        return range_checked<T, R::inverse_circular, 1>;
      case LOCUM_EW_ASINH: case LOCUM_EW_ACOSH: case LOCUM_EW_ATANH:
        return range_checked<T, R::inverse_hyperbolic, 1>;
    }
  }
  return nullptr;  // pow too, because the C library's is exact where it can be, as for pow(2, n).
}

template <class T>
Routine* complex_routine(std::int32_t operation) {
  using C = ComplexMath<T>;
  if (operation == LOCUM_EW_MUL) return range_checked<T, C::multiply, 4>;
  if (operation == LOCUM_EW_DIV) return range_checked<T, C::divide, 4>;
  if constexpr (has_vectors) {
    switch (operation) {
      case LOCUM_EW_POW: return range_checked<T, C::power, 4>;
      case LOCUM_EW_ABS: return range_checked<T, C::abs, 2, false>;
      case LOCUM_EW_ARG: return range_checked<T, C::arg, 2, false>;
      case LOCUM_EW_SQRT: return range_checked<T, C::sqrt, 2>;
      case LOCUM_EW_EXP: return range_checked<T, C::exp, 2>;
      case LOCUM_EW_LOG: return range_checked<T, C::log, 2>;
      case LOCUM_EW_TANH: return range_checked<T, C::tanh, 2>;
      case LOCUM_EW_ATANH: return range_checked<T, C::atanh, 2>;
      case LOCUM_EW_SINH: case LOCUM_EW_COSH: return range_checked<T, C::sinh_or_cosh, 2>;
      case LOCUM_EW_ASIN: case LOCUM_EW_ACOS: case LOCUM_EW_ACOSH:
        return range_checked<T, C::inverse_sine, 2>;
    }
  }
  return nullptr;
}
// clang-format on

Routine* find_routine(const Function& function) {
  const auto [operation, complex, from, to, order] = function;
  const bool doubles = to == LOCUM_F64;
  if (complex) return (doubles ? complex_routine<double> : complex_routine<float>)(operation);
  return (doubles ? real_routine<double> : real_routine<float>)(operation);
}

template <class T>
void load(const void* source, void* real_plane, void* imag_plane, std::int64_t count) {
  const hn::ScalableTag<T> d;
  const T* const from = static_cast<const T*>(source);
  T* const real = static_cast<T*>(real_plane);
  T* const imag = static_cast<T*>(imag_plane);
  const std::int64_t whole = count - count % lanes<T>;
  if (imag == nullptr) {
    for (std::int64_t i = 0; i < whole; i += lanes<T>)
      hn::StoreU(hn::LoadU(d, from + i), d, real + i);
    for (std::int64_t i = whole; i < count; ++i) real[i] = from[i];
    return;
  }
  for (std::int64_t i = 0; i < whole; i += lanes<T>) {
    auto x = hn::Zero(d);
    auto y = x;
    hn::LoadInterleaved2(d, from + 2 * i, x, y);
    hn::StoreU(x, d, real + i);
    hn::StoreU(y, d, imag + i);
  }
  for (std::int64_t i = whole; i < count; ++i) {
    real[i] = from[2 * i];
    imag[i] = from[2 * i + 1];
  }
}

template <class T>
void store(const void* real_plane, const void* imag_plane, void* target, std::int64_t count,
           bool stream) {
  const hn::ScalableTag<T> d;
  const T* const real = static_cast<const T*>(real_plane);
  const T* const imag = static_cast<const T*>(imag_plane);
  T* const to = static_cast<T*>(target);
  const std::int64_t whole = count - count % lanes<T>;
  if (imag == nullptr) {
    for (std::int64_t i = 0; i < whole; i += lanes<T>) put(hn::LoadU(d, real + i), to + i, stream);
    for (std::int64_t i = whole; i < count; ++i) to[i] = real[i];
    return;
  }
  for (std::int64_t i = 0; i < whole; i += lanes<T>) {
    put_interleaved(hn::LoadU(d, real + i), hn::LoadU(d, imag + i), to + 2 * i, stream);
  }
  for (std::int64_t i = whole; i < count; ++i) {
    to[2 * i] = real[i];
    to[2 * i + 1] = imag[i];
  }
}

void fence() { hwy::FlushStream(); }

Copiers find_copiers(bool doubles) {
  return doubles ? Copiers{load<double>, store<double>, fence}
                 : Copiers{load<float>, store<float>, fence};
}

}  // namespace locum::cpu::ew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::ew {

Routine* routine_for(Target target, const Function& function) {
  constexpr ByTarget<Routine*(const Function&)> code = LOCUM_BY_TARGET(find_routine);
  return code[target](function);
}

Copiers copiers_for(Target target, bool doubles) {
  constexpr ByTarget<Copiers(bool)> code = LOCUM_BY_TARGET(find_copiers);
  return code[target](doubles);
}

}  // namespace locum::cpu::ew
#endif
