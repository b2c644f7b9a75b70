// Highway's operations for 256-bit SVE, on vectors that have a size.
//
// SVE's own types have none, so they cannot lie in arrays or structs, and have no operators. The
// kernels need all three. With -msve-vector-bits=256 there are sized twins, which are wrapped here.
#pragma once

#include <arm_sve.h>
#include <hwy/highway.h>

#include <type_traits>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::sized_sve {

namespace sve = hwy::N_SVE_256;
using sve::CappedTag, sve::Lanes, sve::MaxLanes, sve::Rebind, sve::RebindToSigned,
    sve::RebindToUnsigned, sve::ScalableTag, sve::TFromD;

template <class T>
struct Vector;

// clang-format off
#define LOCUM_SIZED(Sizeless, T)                                       \
  template <> struct Vector<T> {                                       \
    using Lane = T;                                                    \
    typedef Sizeless Sized __attribute__((arm_sve_vector_bits(256)));  \
    Sized raw;                                                         \
  };                                                                   \
  HWY_INLINE Vector<T> sized(Sizeless raw) { return {raw}; }           \
  HWY_INLINE Sizeless bare(const Vector<T>& vector) { return vector.raw; }
// clang-format on

// A mask serves every type of lane.
LOCUM_SIZED(svbool_t, bool)
LOCUM_SIZED(svfloat32_t, float)
LOCUM_SIZED(svfloat64_t, double)
LOCUM_SIZED(svint32_t, std::int32_t)
LOCUM_SIZED(svint64_t, std::int64_t)
LOCUM_SIZED(svuint32_t, std::uint32_t)
LOCUM_SIZED(svuint64_t, std::uint64_t)
#undef LOCUM_SIZED

// Numbers, pointers and tags pass unchanged.
template <class Other>
HWY_INLINE Other sized(Other value) {
  return value;
}
template <class Other>
HWY_INLINE Other bare(Other value) {
  return value;
}

template <class D>
using Vec = Vector<TFromD<D>>;
template <class D>
using Mask = Vector<bool>;
template <class V>
using DFromV = ScalableTag<typename V::Lane>;

#define LOCUM_FUNCTION(name)                     \
  template <class... Arguments>                  \
  HWY_INLINE auto name(Arguments... arguments) { \
    return sized(sve::name(bare(arguments)...)); \
  }
#define LOCUM_PROCEDURE(name)                    \
  template <class... Arguments>                  \
  HWY_INLINE void name(Arguments... arguments) { \
    sve::name(bare(arguments)...);               \
  }
#define LOCUM_OPERATOR(symbol, name)                          \
  template <class T>                                          \
  HWY_INLINE auto operator symbol(Vector<T> a, Vector<T> b) { \
    return sized(sve::name(bare(a), bare(b)));                \
  }
#define LOCUM_ARITHMETIC(symbol, name)                            \
  LOCUM_OPERATOR(symbol, name)                                    \
  template <class T>                                              \
  HWY_INLINE void operator symbol##=(Vector<T>& a, Vector<T> b) { \
    a = a symbol b;                                               \
  }

// A kernel that calls another of Highway's operations adds it here.
// clang-format off
LOCUM_FUNCTION(Abs) LOCUM_FUNCTION(AllFalse) LOCUM_FUNCTION(AllTrue) LOCUM_FUNCTION(And)
LOCUM_FUNCTION(AndNot) LOCUM_FUNCTION(BitCast) LOCUM_FUNCTION(ConvertTo) LOCUM_FUNCTION(CopySign)
LOCUM_FUNCTION(DemoteTo) LOCUM_FUNCTION(Eq) LOCUM_FUNCTION(FirstN) LOCUM_FUNCTION(GetLane)
LOCUM_FUNCTION(IfNegativeThenElse) LOCUM_FUNCTION(IfThenElse) LOCUM_FUNCTION(IfThenElseZero)
LOCUM_FUNCTION(IfThenZeroElse) LOCUM_FUNCTION(IndicesFromVec) LOCUM_FUNCTION(Iota)
LOCUM_FUNCTION(IsNaN) LOCUM_FUNCTION(Load) LOCUM_FUNCTION(LoadU) LOCUM_FUNCTION(Max)
LOCUM_FUNCTION(MaxOfLanes) LOCUM_FUNCTION(Min) LOCUM_FUNCTION(MinOfLanes) LOCUM_FUNCTION(MulAdd)
LOCUM_FUNCTION(MulSub) LOCUM_FUNCTION(Neg) LOCUM_FUNCTION(NegMulAdd) LOCUM_FUNCTION(Not)
LOCUM_FUNCTION(OddEven) LOCUM_FUNCTION(Or) LOCUM_FUNCTION(Or3) LOCUM_FUNCTION(PromoteTo)
LOCUM_FUNCTION(RebindMask) LOCUM_FUNCTION(Reverse2) LOCUM_FUNCTION(Set) LOCUM_FUNCTION(Sqrt)
LOCUM_FUNCTION(Sub) LOCUM_FUNCTION(SumOfLanes) LOCUM_FUNCTION(TableLookupLanes)
LOCUM_FUNCTION(VecFromMask) LOCUM_FUNCTION(Xor) LOCUM_FUNCTION(Zero) LOCUM_FUNCTION(Compress)
LOCUM_FUNCTION(CountTrue)
LOCUM_PROCEDURE(Store) LOCUM_PROCEDURE(StoreInterleaved2) LOCUM_PROCEDURE(StoreU)
LOCUM_PROCEDURE(Stream)
LOCUM_ARITHMETIC(+, Add) LOCUM_ARITHMETIC(-, Sub) LOCUM_ARITHMETIC(*, Mul) LOCUM_ARITHMETIC(/, Div)
LOCUM_OPERATOR(==, Eq) LOCUM_OPERATOR(<, Lt) LOCUM_OPERATOR(<=, Le) LOCUM_OPERATOR(>, Gt)
LOCUM_OPERATOR(>=, Ge)
// clang-format on
#undef LOCUM_ARITHMETIC
#undef LOCUM_OPERATOR
#undef LOCUM_PROCEDURE
#undef LOCUM_FUNCTION

                                                                    template <int Bits, class T>
                                                                    HWY_INLINE Vector<T> ShiftLeft(
                                                                        Vector<T> vector) {
  return sized(sve::ShiftLeft<Bits>(bare(vector)));
}

template <int Bits, class T>
HWY_INLINE Vector<T> ShiftRight(Vector<T> vector) {
  return sized(sve::ShiftRight<Bits>(bare(vector)));
}

template <class D, class T>
HWY_INLINE void LoadInterleaved2(D d, const T* from, Vector<T>& even, Vector<T>& odd) {
  auto first = sve::Undefined(d);
  auto second = sve::Undefined(d);
  sve::LoadInterleaved2(d, from, first, second);
  even = sized(first);
  odd = sized(second);
}

}  // namespace locum::cpu::sized_sve
HWY_AFTER_NAMESPACE();
