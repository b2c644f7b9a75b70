// A vector of real or complex numbers, and how a leaf's columns are read. Compiled for each target.
#if defined(LOCUM_REDUCE_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOCUM_REDUCE_COLUMNS_INL
#undef LOCUM_REDUCE_COLUMNS_INL
#else
#define LOCUM_REDUCE_COLUMNS_INL
#endif

#include "vectors-inl.hpp"

#include "reduce/folds.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::reduction::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, widest_vector>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
using Signed = hwy::MakeSigned<T>;

/// `Parts` is 2 for complex numbers.
template <class T, int Parts>
struct Number {
  Vector<T> part[Parts];
};

template <class T, int Parts>
HWY_INLINE Number<T, Parts> real_number(T value) {
  Number<T, Parts> z;
  for (int k = 0; k < Parts; ++k) z.part[k] = hn::Set(Tag<T>(), k == 0 ? value : T{0});
  return z;
}

template <class T, int Parts>
HWY_INLINE Number<T, Parts> times(const Number<T, Parts>& a, const Number<T, Parts>& b) {
  if constexpr (Parts == 2) {
    return {{hn::NegMulAdd(a.part[1], b.part[1], a.part[0] * b.part[0]),
             hn::MulAdd(a.part[1], b.part[0], a.part[0] * b.part[1])}};
  } else {
    return {{a.part[0] * b.part[0]}};
  }
}

/// The lanes that count, in a row where all do.
struct Every {
  template <class V>
  HWY_INLINE V or_else(V kept, V) const {
    return kept;
  }
  template <class V>
  HWY_INLINE V or_zero(V kept) const {
    return kept;
  }
};

/// The lanes that count, in any other row.
template <class T>
struct Some {
  template <class V>
  HWY_INLINE V or_else(V kept, V other) const {
    return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), mask), kept, other);
  }
  template <class V>
  HWY_INLINE V or_zero(V kept) const {
    return hn::IfThenElseZero(hn::RebindMask(hn::DFromV<V>(), mask), kept);
  }

  hn::Mask<Tag<T>> mask;
};

/// One vector's width of a leaf. With `Two`, an element is the product of the operands' or, with
/// `Distance` too, the square of their difference.
template <class T, int Parts, bool Skip, bool Two = false, class Stored = T, bool Distance = false>
class Columns {
 public:
  using Element = Number<T, Parts>;
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag<T>()));

  HWY_INLINE Columns(const Leaf& leaf, Index repeat, Index first)
      : leaf_(leaf),
        first_(first),
        x_at_(repeat * leaf.operands[0].repeat_stride + first * element_bytes),
        y_at_(repeat * leaf.operands[1].repeat_stride + first * element_bytes) {}

  HWY_INLINE const Leaf& leaf() const { return leaf_; }

  /// The share that `vectors` from here have in what will be read later.
  HWY_INLINE void prefetch(int vectors) const {
    prefetch(leaf_.operands[0], x_at_, vectors * lanes * element_bytes);
    if (Two) prefetch(leaf_.operands[1], y_at_, vectors * lanes * element_bytes);
  }

  /// Calls `visit(element, lanes)` for each row.
  template <class Visit>
  HWY_INLINE void each(const Visit& visit) const {
    abreast<1>([&](int, const Element& z, const auto& kept) HWY_ATTR { visit(z, kept); });
  }

  /// Calls `visit(k, element, lanes)` for `Count` vectors of each row, from these columns on.
  template <int Count, class Visit>
  HWY_INLINE void abreast(const Visit& visit) const {
    const auto& [x, y] = leaf_.operands;
    const std::byte* x_row = x.rows + x_at_;
    const std::byte* y_row = Two ? y.rows + y_at_ : nullptr;
#pragma GCC unroll 2
    for (Index row = leaf_.rows; row > 0; --row) {
      HWY_UNROLL(4) for (int k = 0; k < Count; ++k) {
        const Element z = element(x_row, y_row, k);
        if constexpr (Skip) {
          visit(k, z, Some<T>{is_number(z)});
        } else {
          visit(k, z, Every());
        }
      }
      x_row += x.stride;
      if (Two) y_row += y.stride;
    }
    HWY_UNROLL(4) for (int k = 0; k < Count; ++k) {
      const Index count = std::min(leaf_.tail_width - first_ - k * lanes, widest_vector);
      if (count <= 0) return;
      const Element z = element(x.tail + x_at_, Two ? y.tail + y_at_ : nullptr, k);
      auto present = hn::FirstN(Tag<T>(), static_cast<std::size_t>(count));
      if constexpr (Skip) present = hn::And(present, is_number(z));
      visit(k, z, Some<T>{present});
    }
  }

  /// Of the first operand. It is meaningless in a lane without one.
  HWY_INLINE Element first_element() const {
    const Leaf::Operand& x = leaf_.operands[0];
    return load((leaf_.rows > 0 ? x.rows : x.tail) + x_at_);
  }

 private:
  static constexpr Index element_bytes = Parts * sizeof(Stored);

  HWY_INLINE void prefetch(const Leaf::Operand& operand, Index at, Index bytes) const {
    const Index across = first_ * element_bytes;
    if (operand.window != 0) {
      const Index rows = leaf_.rows + (leaf_.tail_width > 0 ? 1 : 0);
      const std::byte* next_leaf = operand.rows + at - across + rows * operand.stride;
      prefetch_run(next_leaf + rows * across, rows * bytes, operand.window);
    } else if (operand.apart && across % cache_line < bytes) {
      // Near the end of the rows, this turns to the next leaf's.
      const Index width = leaf_.width * element_bytes;
      const Index ahead = std::min(16 * cache_line, width);
      const std::byte* next = operand.rows + at + ahead;
      if (across + ahead >= width) next += leaf_.rows * operand.stride - width;
      for (Index row = 0; row < leaf_.rows; ++row, next += operand.stride) {
        for (Index byte = 0; byte < bytes; byte += cache_line) prefetch_to_level2(next + byte);
      }
    }
  }

  HWY_INLINE static Element load(const std::byte* from) {
    const Tag<T> d;
    const auto* values = reinterpret_cast<const Stored*>(from);
    Element z;
    if constexpr (Parts == 2) {
      hn::LoadInterleaved2(d, values, z.part[0], z.part[1]);
    } else if constexpr (std::is_same_v<Stored, T>) {
      z.part[0] = hn::LoadU(d, values);
    } else {
      z.part[0] = hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, Tag<T>>(), values));
    }
    return z;
  }

  HWY_INLINE Element element(const std::byte* x, const std::byte* y, int vector) const {
    Element z = load(x + vector * lanes * element_bytes);
    if constexpr (Two && Parts == 2) {
      const T sign = leaf_.operation == LOCUM_REDUCE_VDOT ? -T{0} : T{0};
      z.part[1] = hn::Xor(z.part[1], hn::Set(Tag<T>(), sign));
    }
    if constexpr (Distance) {
      // Two streams come fastest when they are asked for a line at a time.
      prefetch_to_level2(x + vector * lanes * element_bytes + near_window);
      prefetch_to_level2(y + vector * lanes * element_bytes + near_window);
      z.part[0] -= load(y + vector * lanes * element_bytes).part[0];
      z = times(z, z);
    } else if constexpr (Two) {
      z = times(z, load(y + vector * lanes * element_bytes));
    }
    return z;
  }

  HWY_INLINE static hn::Mask<Tag<T>> is_number(const Element& z) {
    return hn::And(hn::Eq(z.part[0], z.part[0]), hn::Eq(z.part[Parts - 1], z.part[Parts - 1]));
  }

  const Leaf& leaf_;
  Index first_;
  Index x_at_;  ///< In bytes.
  Index y_at_;
};

/// One vector's width of some states.
template <class T>
struct Slot {
  HWY_INLINE Vector<T> get(int word) const {
    return hn::LoadU(Tag<T>(), states.word<T>(word) + at);
  }
  HWY_INLINE void set(int word, Vector<T> value) const {
    hn::StoreU(value, Tag<T>(), states.word<T>(word) + at);
  }
  HWY_INLINE Vector<Signed<T>> whole() const {
    return Slot<Signed<T>>{states, at}.get(LOCUM_REDUCE_WHOLE);
  }
  HWY_INLINE void set_whole(Vector<Signed<T>> value) const {
    Slot<Signed<T>>{states, at}.set(LOCUM_REDUCE_WHOLE, value);
  }
  HWY_INLINE Slot after(int vectors) const {
    return {states, at + vectors * static_cast<Index>(hn::Lanes(Tag<T>()))};
  }

  States states;
  Index at;
};

constexpr int value_word(int part) {
  return part == 0 ? LOCUM_REDUCE_VALUE : LOCUM_REDUCE_VALUE_IMAG;
}
constexpr int rest_word(int part) { return part == 0 ? LOCUM_REDUCE_REST : LOCUM_REDUCE_REST_IMAG; }

}  // namespace locum::cpu::reduction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
