// Each fold makes the states of a leaf's columns, and merges two vectors of states.
#include "reduce/folds.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reduce/folds.cpp"
#include <hwy/foreach_target.h>

#include "reduce/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::reduction::HWY_NAMESPACE {

template <class T, int Parts, bool Skip>
struct Sum {
  using Lane = T;
  static constexpr bool goes_abreast = !Skip;

  template <int Count = 1, class Source>
  HWY_INLINE static void leaf(const Source& source, const Slot<T>& to) {
    const Tag<Signed<T>> whole;
    Number<T, Parts> totals[Count];
    HWY_UNROLL(4) for (auto& total : totals) total = real_number<T, Parts>(0);
    auto count = hn::Zero(whole);
    source.template abreast<Count>([&](int v, const auto& z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) totals[v].part[k] += kept.or_zero(z.part[k]);
      if constexpr (Skip) count += kept.or_zero(hn::Set(whole, 1));
    });
    HWY_UNROLL(4) for (int v = 0; v < Count; ++v) {
      for (int k = 0; k < Parts; ++k) to.after(v).set(value_word(k), totals[v].part[k]);
    }
    if constexpr (Skip) to.set_whole(count);
  }

  HWY_INLINE static void merge(const Slot<T>& a, const Slot<T>& b, Index) {
    for (int k = 0; k < Parts; ++k)
      a.set(value_word(k), a.get(value_word(k)) + b.get(value_word(k)));
    if constexpr (Skip) a.set_whole(a.whole() + b.whole());
  }
};

/// The power of two at or below `size`, held to those that have a normal inverse.
template <class T>
HWY_INLINE Vector<T> unit_below(Vector<T> size) {
  using Limits = std::numeric_limits<T>;
  const Tag<T> d;
  const auto power = hn::And(size, hn::Set(d, Limits::infinity()));
  return hn::Min(hn::Max(power, hn::Set(d, Limits::min())), hn::Set(d, 1 / Limits::min()));
}

template <class T>
HWY_INLINE Vector<T> inverse_of(Vector<T> unit) {
  const Tag<Signed<T>> whole;
  const auto one = hn::BitCast(whole, hn::Set(Tag<T>(), 1));
  return hn::BitCast(Tag<T>(), one + one - hn::BitCast(whole, unit));
}

/// f32 is widened first, since its exponents would overflow a lane of their own width.
template <class T, int Parts, bool>
struct Product {
  using Lane = T;
  using Exponent = Vector<std::int64_t>;

  HWY_INLINE static Number<T, Parts> normalised(Number<T, Parts> z, Exponent& exponent) {
    if constexpr (std::is_floating_point_v<T>) {
      const Tag<std::int64_t> whole;
      const auto unit = unit_below<T>(hn::Max(hn::Abs(z.part[0]), hn::Abs(z.part[Parts - 1])));
      const auto biased = hn::ShiftRight<52>(hn::BitCast(Tag<std::uint64_t>(), unit));
      exponent += hn::BitCast(whole, biased) - hn::Set(whole, 1023);
      for (int k = 0; k < Parts; ++k) z.part[k] *= inverse_of<T>(unit);
    }
    return z;
  }

  HWY_INLINE static void store(Number<T, Parts> z, Exponent exponent, const Slot<T>& to) {
    z = normalised(z, exponent);
    for (int k = 0; k < Parts; ++k) to.set(value_word(k), z.part[k]);
    to.set_whole(exponent);
  }

  // A normalised factor is within 2^-52 and 8, so a leaf's 16 stay in range.
  template <class Source>
  HWY_INLINE static void leaf(const Source& source, const Slot<T>& to) {
    const auto one = real_number<T, Parts>(1);
    auto product = one;
    auto exponent = hn::Zero(Tag<std::int64_t>());
    source.each([&](auto z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) z.part[k] = kept.or_else(z.part[k], one.part[k]);
      product = times(product, normalised(z, exponent));
    });
    store(product, exponent, to);
  }

  HWY_INLINE static void merge(const Slot<T>& a, const Slot<T>& b, Index) {
    Number<T, Parts> left;
    Number<T, Parts> right;
    for (int k = 0; k < Parts; ++k) left.part[k] = a.get(value_word(k));
    for (int k = 0; k < Parts; ++k) right.part[k] = b.get(value_word(k));
    store(times(left, right), a.whole() + b.whole(), a);
  }
};

/// Integer keys order numbers of every type, either way round, with NaN first or last.
template <class T>
struct Extreme {
  using Lane = Signed<T>;
  using Keys = Vector<Lane>;
  static constexpr bool goes_abreast = true;
  static constexpr Lane least = std::numeric_limits<Lane>::min();
  static constexpr Lane greatest = std::numeric_limits<Lane>::max();

  HWY_INLINE static Keys keys_of(Vector<T> values, Keys flip, Keys nan_key) {
    const Tag<Lane> d;
    const Keys bits = hn::Xor(hn::BitCast(d, values), flip);
    if constexpr (std::is_floating_point_v<T>) {
      // From sign and magnitude to two's complement, in which the zeros tie.
      const Keys keys = hn::IfNegativeThenElse(bits, hn::Set(d, least) - bits, bits);
      return hn::IfThenElse(hn::RebindMask(d, hn::Eq(values, values)), keys, nan_key);
    }
    return bits;
  }

  template <int Count = 1, class Source>
  HWY_INLINE static void leaf(const Source& source, const Slot<Lane>& to) {
    const Tag<Lane> d;
    const Leaf& rows = source.leaf();
    const bool largest =
        rows.operation == LOCUM_REDUCE_MAX || rows.operation == LOCUM_REDUCE_ARGMAX;
    const Lane reverse = !largest ? 0 : std::is_floating_point_v<T> ? least : -1;
    const Keys flip = hn::Set(d, reverse ^ (rows.is_unsigned ? least : 0));
    const Keys nan_key = hn::Set(d, rows.skip_nan ? greatest : least);
    const Keys step = hn::Set(d, static_cast<Lane>(rows.index_step));
    Keys best[Count];
    Keys where[Count];
    HWY_UNROLL(4)
    for (int v = 0; v < Count; ++v) best[v] = hn::Set(d, greatest), where[v] = hn::Zero(d);
    Keys index = hn::Zero(d);
    source.template abreast<Count>([&](int v, const auto& z, const auto& kept) HWY_ATTR {
      const Keys keys = kept.or_else(keys_of(z.part[0], flip, nan_key), best[v]);
      // Indices rise, so the greater is the later.
      where[v] = sizeof(T) == 4 ? hn::Max(where[v], hn::IfThenElseZero(keys < best[v], index))
                                : hn::IfThenElse(keys < best[v], index, where[v]);
      best[v] = hn::Min(best[v], keys);
      if (v == Count - 1) index += step;
    });
    HWY_UNROLL(4) for (int v = 0; v < Count; ++v) {
      to.after(v).set(LOCUM_REDUCE_VALUE, best[v]);
      to.after(v).set_whole(where[v]);
    }
  }

  HWY_INLINE static void merge(const Slot<Lane>& a, const Slot<Lane>& b, Index shift) {
    const Keys left = a.get(LOCUM_REDUCE_VALUE);
    const Keys right = b.get(LOCUM_REDUCE_VALUE);
    const Keys index = b.whole() + hn::Set(Tag<Lane>(), static_cast<Lane>(shift));
    const auto wins = hn::Or(right < left, hn::And(right == left, index < a.whole()));
    a.set_whole(hn::IfThenElse(wins, index, a.whole()));
    a.set(LOCUM_REDUCE_VALUE, hn::Min(left, right));
  }
};

/// Two passes over each leaf, and Chan's update between them. The mean is kept in two parts, so an
/// offset costs no digits.
template <class T, int Parts, bool Skip>
struct Moments {
  using Lane = T;

  HWY_INLINE static void set_mean(const Slot<T>& to, int part, Vector<T> pivot, Vector<T> rest) {
    const auto mean = pivot + rest;
    to.set(value_word(part), mean);
    to.set(rest_word(part), rest - (mean - pivot));
  }

  template <class Source>
  HWY_INLINE static void leaf(const Source& source, const Slot<T>& to) {
    const Tag<T> d;
    auto pivot = source.first_element();
    if constexpr (Skip) {
      source.each([&](const auto& z, const auto& kept) HWY_ATTR {
        for (int k = 0; k < Parts; ++k) pivot.part[k] = kept.or_else(z.part[k], pivot.part[k]);
      });
    }
    auto rest = real_number<T, Parts>(0);
    auto count = hn::Zero(d);
    source.each([&](const auto& z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) rest.part[k] += kept.or_zero(z.part[k] - pivot.part[k]);
      count += kept.or_zero(hn::Set(d, 1));
    });
    for (int k = 0; k < Parts; ++k) rest.part[k] /= hn::Max(count, hn::Set(d, 1));
    auto squares = hn::Zero(d);
    source.each([&](const auto& z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) {
        const auto distance = kept.or_zero((z.part[k] - pivot.part[k]) - rest.part[k]);
        squares = hn::MulAdd(distance, distance, squares);
      }
    });
    for (int k = 0; k < Parts; ++k) set_mean(to, k, pivot.part[k], rest.part[k]);
    to.set(LOCUM_REDUCE_SQUARES, squares);
    to.set_whole(whole_of(count));
  }

  // Converting to or from 64-bit integers is slow before AVX-512, and adding 2^52 is not.
  HWY_INLINE static Vector<Signed<T>> whole_of(Vector<T> count) {
    const Tag<Signed<T>> whole;
    const auto bias = hn::Set(Tag<T>(), 1 / std::numeric_limits<T>::epsilon());
    return hn::BitCast(whole, count + bias) - hn::BitCast(whole, bias);
  }
  HWY_INLINE static Vector<T> real_of(Vector<Signed<T>> count) {
    const Tag<T> d;
    const auto bias = hn::Set(d, 1 / std::numeric_limits<T>::epsilon());
    return sizeof(T) == 4 ? hn::ConvertTo(d, count) : hn::Or(hn::BitCast(d, count), bias) - bias;
  }

  HWY_INLINE static void merge(const Slot<T>& a, const Slot<T>& b, Index) {
    const Tag<T> d;
    const auto left = real_of(a.whole());
    const auto right = real_of(b.whole());
    const auto left_empty = left == hn::Zero(d);
    const auto either_empty = hn::Or(left_empty, right == hn::Zero(d));
    const auto share = right / hn::Max(left + right, hn::Set(d, 1));
    auto squares = a.get(LOCUM_REDUCE_SQUARES) + b.get(LOCUM_REDUCE_SQUARES);
    for (int k = 0; k < Parts; ++k) {
      const auto pivot = hn::IfThenElse(left_empty, b.get(value_word(k)), a.get(value_word(k)));
      const auto rest = hn::IfThenElse(left_empty, b.get(rest_word(k)), a.get(rest_word(k)));
      const auto step = hn::IfThenZeroElse(
          either_empty, (b.get(value_word(k)) - pivot) + (b.get(rest_word(k)) - rest));
      squares = hn::MulAdd(step * share, step * left, squares);
      set_mean(a, k, pivot, hn::MulAdd(step, share, rest));
    }
    a.set(LOCUM_REDUCE_SQUARES, squares);
    a.set_whole(a.whole() + b.whole());
  }
};

/// Squares are summed in units of the largest element, so they neither overflow nor vanish.
template <class T, int Parts, bool>
struct Squares {
  using Lane = T;

  template <class Source>
  HWY_INLINE static void leaf(const Source& source, const Slot<T>& to) {
    auto largest = hn::Zero(Tag<T>());
    source.each([&](const auto& z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) largest = hn::Max(largest, kept.or_zero(hn::Abs(z.part[k])));
    });
    const auto unit = unit_below<T>(largest);
    const auto inverse = inverse_of<T>(unit);
    auto squares = hn::Zero(Tag<T>());
    source.each([&](const auto& z, const auto& kept) HWY_ATTR {
      for (int k = 0; k < Parts; ++k) {
        const auto scaled = kept.or_zero(z.part[k]) * inverse;
        squares = hn::MulAdd(scaled, scaled, squares);
      }
    });
    to.set(LOCUM_REDUCE_VALUE, unit);
    to.set(LOCUM_REDUCE_SQUARES, squares);
  }

  HWY_INLINE static void merge(const Slot<T>& a, const Slot<T>& b, Index) {
    const auto unit = hn::Max(a.get(LOCUM_REDUCE_VALUE), b.get(LOCUM_REDUCE_VALUE));
    const auto rescaled = [&](const Slot<T>& side) HWY_ATTR {
      const auto ratio = side.get(LOCUM_REDUCE_VALUE) * inverse_of<T>(unit);
      return side.get(LOCUM_REDUCE_SQUARES) * ratio * ratio;
    };
    a.set(LOCUM_REDUCE_SQUARES, rescaled(a) + rescaled(b));
    a.set(LOCUM_REDUCE_VALUE, unit);
  }
};

template <class Fold, class Source>
constexpr int vectors_abreast() {
  if constexpr (requires { requires Fold::goes_abreast; } && HWY_MAX_BYTES >= 32) {
    return std::min<int>(4, LOCUM_REDUCE_LANES / Source::lanes);
  }
  return 1;
}

/// Folds several vectors of a row at a time, where that pays, and returns the columns done. It pays
/// in the cache, and where it reads a long run in order, which the processor fetches best unaided.
template <class Fold, class Source, int Count>
HWY_INLINE Index fold_abreast(const Leaf& leaf, Index repeat, States to) {
  constexpr Index step = Count * Source::lanes;
  const Leaf::Operand& x = leaf.operands[0];
  const bool long_run = leaf.width == step && leaf.repeats >= 16 && leaf.rows == LOCUM_REDUCE_DEPTH;
  if (x.apart || (x.window != 0 && !long_run)) return 0;
  Index first = 0;
  for (; first + step <= leaf.width; first += step) {
    const Source source(leaf, repeat, first);
    if (x.window > near_window) source.prefetch(Count);
    Fold::template leaf<Count>(source, {to, repeat * leaf.repeat_pitch + first});
  }
  return first;
}

// The last vector steps back to end with the row, and makes some states a second time.
template <class Fold, class Source>
void fold_leaf(const Leaf& shared, States to) {
  const Leaf leaf = shared;  // A copy, so the compiler knows that no store changes it.
  constexpr int count = vectors_abreast<Fold, Source>();
  const Index last = std::max<Index>(leaf.width - Source::lanes, 0);
  for (Index repeat = 0; repeat < leaf.repeats; ++repeat) {
    Index next = 0;
    if constexpr (count > 1) next = fold_abreast<Fold, Source, count>(leaf, repeat, to);
    for (; next < leaf.width; next += Source::lanes) {
      const Index first = std::min(next, last);
      const Source source(leaf, repeat, first);
      source.prefetch(1);
      Fold::leaf(source, {to, repeat * leaf.repeat_pitch + first});
    }
  }
}

template <class Fold>
void merge_runs(States left, States right, const Runs& shared) {
  const Runs runs = shared;
  const auto lanes = static_cast<Index>(hn::Lanes(Tag<typename Fold::Lane>()));
  for (Index first = 0; first < runs.count * runs.pitch; first += runs.pitch) {
    for (Index at = first; at < first + runs.width; at += lanes) {
      Fold::merge({left, at}, {right, at}, runs.shift);
    }
  }
}

template <class Fold, class Source>
Code code(std::int32_t stored) {
  return {stored, sizeof(typename Fold::Lane), fold_leaf<Fold, Source>, merge_runs<Fold>};
}

template <template <class, int, bool> class Fold, class T, int Parts, bool Two = false>
Code code_of_reals(bool skip) {
  constexpr std::int32_t stored = LOCUM_F32 + (sizeof(T) == 8) + 2 * (Parts - 1);
  return skip ? code<Fold<T, Parts, true>, Columns<T, Parts, true, Two>>(stored)
              : code<Fold<T, Parts, false>, Columns<T, Parts, false, Two>>(stored);
}

template <template <class, int, bool> class Fold, bool Two = false>
Code code_of_floats(std::int32_t type, bool skip) {
  return type == LOCUM_F32   ? code_of_reals<Fold, float, 1, Two>(skip)
         : type == LOCUM_F64 ? code_of_reals<Fold, double, 1, Two>(skip)
         : type == LOCUM_C64 ? code_of_reals<Fold, float, 2, Two>(skip)
                             : code_of_reals<Fold, double, 2, Two>(skip);
}

template <class T>
constexpr auto* distance_leaf = fold_leaf<Sum<T, 1, false>, Columns<T, 1, false, true, T, true>>;

Code code_of_sum(std::int32_t type, bool skip) {
  Code sum = code_of_floats<Sum>(type, skip);
  if (type == LOCUM_F32 && !skip) sum.distance_leaf = distance_leaf<float>;
  if (type == LOCUM_F64 && !skip) sum.distance_leaf = distance_leaf<double>;
  return sum;
}

template <class T>
Code code_of_extreme(std::int32_t stored) {
  return code<Extreme<T>, Columns<T, 1, false>>(stored);
}

Code choose(const locum_reduce_params& params, std::int32_t x_type) {
  using Wide = std::int64_t;
  const std::int32_t type = params.work_type;
  const bool skip = params.skip_nan != 0;
  switch (params.operation) {
    case LOCUM_REDUCE_SUM:
    case LOCUM_REDUCE_MEAN:
      if (!is_integer(type)) return code_of_sum(type, skip);
      return size_of(x_type) < 4 || x_type == LOCUM_I32
                 ? code<Sum<Wide, 1, false>, Columns<Wide, 1, false, false, std::int32_t>>(
                       LOCUM_I32)
                 : code<Sum<Wide, 1, false>, Columns<Wide, 1, false>>(LOCUM_I64);
    case LOCUM_REDUCE_DOT:
    case LOCUM_REDUCE_VDOT:
      if (!is_integer(type)) return code_of_floats<Sum, true>(type, skip);
      return code<Sum<Wide, 1, false>, Columns<Wide, 1, false, true>>(LOCUM_I64);
    case LOCUM_REDUCE_PROD:
      if (is_integer(type))
        return code<Product<Wide, 1, false>, Columns<Wide, 1, false>>(LOCUM_I64);
      return is_complex(type) ? code_of_reals<Product, double, 2>(skip)
                              : code_of_reals<Product, double, 1>(skip);
    case LOCUM_REDUCE_VAR:
      return code_of_floats<Moments>(type, skip);
    case LOCUM_REDUCE_NORM:
      return code_of_floats<Squares>(type, skip);
    default:
      return type == LOCUM_F32    ? code_of_extreme<float>(type)
             : type == LOCUM_F64  ? code_of_extreme<double>(type)
             : size_of(type) == 8 ? code_of_extreme<Wide>(LOCUM_I64)
                                  : code_of_extreme<std::int32_t>(LOCUM_I32);
  }
}

}  // namespace locum::cpu::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::reduction {

Code code_for(Target target, const locum_reduce_params& params, std::int32_t x_type) {
  constexpr ByTarget<Code(const locum_reduce_params&, std::int32_t)> choices =
      LOCUM_BY_TARGET(choose);
  return choices[target](params, x_type);
}

}  // namespace locum::cpu::reduction
#endif
