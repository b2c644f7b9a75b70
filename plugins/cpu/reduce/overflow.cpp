// Folds one line again, an element at a time, scaling down whatever would overflow.
#include "reduce/overflow.hpp"

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstring>

namespace locum::cpu::reduction {
namespace {

constexpr Index block_length = Index{LOCUM_REDUCE_LANES} * LOCUM_REDUCE_DEPTH;

template <class T>
constexpr T scale = static_cast<T>(LOCUM_REDUCE_SCALE);

/// The length of the left subtree.
Index left_length(Index length) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(length - 1)));
}

/// A line's elements, or for a dot product its products, read a block at a time.
template <class T, int Parts>
class LineTerms {
 public:
  using Term = std::array<T, Parts>;

  LineTerms(const Plan& plan, const Tile& line) : plan_(plan), line_(line) {}

  /// Calls `visit(position, term)` for those from `first` on that are not skipped.
  template <class Visit>
  void for_each(Index first, Index count, const Visit& visit) const {
    std::array<std::array<Term, block_length>, 2> read;
    const Tile block{line_.group, 1, line_.channel, 1, line_.first + first, count};
    for (int k = 0; k < plan_.operands; ++k) {
      plan_.sources[k].copy(block, reinterpret_cast<std::byte*>(read[k].data()));
    }
    for (Index i = 0; i < count; ++i) {
      const Term term = plan_.operands == 2 ? product(read[0][i], read[1][i]) : read[0][i];
      const bool has_nan = std::isnan(term.front()) || std::isnan(term.back());
      if (!has_nan || plan_.params.skip_nan == 0) visit(i, term);
    }
  }

 private:
  Term product(Term a, const Term& b) const {
    if constexpr (Parts == 1) {
      return {a[0] * b[0]};
    } else {
      if (plan_.params.operation == LOCUM_REDUCE_VDOT) a[1] = -a[1];
      return {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
    }
  }

  const Plan& plan_;
  const Tile& line_;
};

template <class T>
void put_word(std::byte* words, int word, T value) {
  std::memcpy(words + word * sizeof(std::uint64_t), &value, sizeof value);
}

/// A sum that is scaled down from the first addition that would overflow.
template <class T>
struct ScaledSum {
  T value = 0;
  bool scaled = false;

  T scaled_value() const { return scaled ? value : value / scale<T>; }

  void add(const ScaledSum& other) {
    const bool fits = !scaled && !other.scaled && std::isfinite(value + other.value);
    *this = {fits ? value + other.value : scaled_value() + other.scaled_value(), !fits};
  }
};

/// Sums by the tree of locum/tasks/reduce.h, so that the bits are those of any other device.
template <class T, int Parts>
class SumAgain {
 public:
  SumAgain(const Plan& plan, const Tile& line) : plan_(plan), line_(line), terms_(plan, line) {}

  void write(std::byte* out) {
    const Total total = sections(0, line_.length);
    Index flags = 0;
    for (int k = 0; k < Parts; ++k) {
      const auto [value, scaled] = total[k];
      if (plan_.params.span != 0) {
        put_word(out, k == 0 ? LOCUM_REDUCE_VALUE : LOCUM_REDUCE_VALUE_IMAG, value);
        if (scaled && std::isfinite(value))
          flags |= k == 0 ? LOCUM_REDUCE_SCALED : LOCUM_REDUCE_SCALED_IMAG;
        continue;
      }
      const bool mean = plan_.params.operation == LOCUM_REDUCE_MEAN;
      const double result = value / static_cast<double>(mean ? count_ : 1);
      reinterpret_cast<T*>(out)[k] = static_cast<T>(scaled ? result * scale<double> : result);
    }
    if (plan_.params.span != 0) put_word(out, LOCUM_REDUCE_WHOLE, count_ | flags);
  }

 private:
  using Total = std::array<ScaledSum<T>, Parts>;
  using Lanes = std::array<Total, LOCUM_REDUCE_LANES>;

  static void add(Total& left, const Total& right) {
    for (int k = 0; k < Parts; ++k) left[k].add(right[k]);
  }

  Total sections(Index first, Index length) {
    if (length > LOCUM_REDUCE_SECTION) {
      const Index left = left_length(length);
      Total total = sections(first, left);
      add(total, sections(first + left, length - left));
      return total;
    }
    Lanes lanes = blocks(first, length);
    for (std::size_t half = lanes.size() / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane) add(lanes[lane], lanes[lane + half]);
    }
    return lanes[0];
  }

  Lanes blocks(Index first, Index length) {
    if (length > block_length) {
      const Index left = left_length(length);
      Lanes lanes = blocks(first, left);
      const Lanes right = blocks(first + left, length - left);
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) add(lanes[lane], right[lane]);
      return lanes;
    }
    Lanes lanes{};
    terms_.for_each(first, length, [&](Index i, const auto& term) {
      for (int k = 0; k < Parts; ++k) lanes[i % LOCUM_REDUCE_LANES][k].add({term[k]});
      ++count_;
    });
    return lanes;
  }

  const Plan& plan_;
  const Tile& line_;
  LineTerms<T, Parts> terms_;
  Index count_ = 0;
};

/// The moments of the elements, all scaled down, by Chan's update between halves.
template <class T, int Parts>
class MomentsAgain {
 public:
  MomentsAgain(const Plan& plan, const Tile& line) : plan_(plan), line_(line), terms_(plan, line) {}

  void write(std::byte* out) const {
    const State state = blocks(0, line_.length);
    if (plan_.params.span == 0) {
      const auto freedom = static_cast<double>(std::max<Index>(state.count - plan_.params.ddof, 0));
      const double variance = state.squares / freedom;
      *reinterpret_cast<T*>(out) = static_cast<T>(
          (plan_.takes_root ? std::sqrt(variance) : variance * scale<double>)*scale<double>);
      return;
    }
    if (std::isnan(state.squares)) return put_word(out, LOCUM_REDUCE_SQUARES, state.squares);
    put_word(out, LOCUM_REDUCE_WHOLE, state.count | LOCUM_REDUCE_SCALED);
    put_word(out, LOCUM_REDUCE_SQUARES, state.squares);
    for (int k = 0; k < Parts; ++k) {
      put_word(out, k == 0 ? LOCUM_REDUCE_VALUE : LOCUM_REDUCE_VALUE_IMAG, state.mean[k]);
      put_word(out, k == 0 ? LOCUM_REDUCE_REST : LOCUM_REDUCE_REST_IMAG, state.rest[k]);
    }
  }

 private:
  struct State {
    Index count = 0;
    T squares = 0;
    std::array<T, Parts> mean{};
    std::array<T, Parts> rest{};
  };

  static State merged(const State& a, const State& b) {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    State both{a.count + b.count, a.squares + b.squares};
    const T share = static_cast<T>(b.count) / static_cast<T>(both.count);
    for (int k = 0; k < Parts; ++k) {
      const T step = (b.mean[k] - a.mean[k]) + (b.rest[k] - a.rest[k]);
      const T rest = a.rest[k] + step * share;
      both.squares += (step * share) * (step * static_cast<T>(a.count));
      both.mean[k] = a.mean[k] + rest;
      both.rest[k] = rest - (both.mean[k] - a.mean[k]);
    }
    return both;
  }

  State blocks(Index first, Index length) const {
    if (length > LOCUM_REDUCE_DEPTH) {
      const Index left = left_length(length);
      return merged(blocks(first, left), blocks(first + left, length - left));
    }
    State state;
    terms_.for_each(first, length, [&](Index, const auto& term) {
      State one{1};
      for (int k = 0; k < Parts; ++k) {
        one.mean[k] = term[k] / scale<T>;
        if (!std::isfinite(term[k])) one.squares = std::numeric_limits<T>::quiet_NaN();
      }
      state = merged(state, one);
    });
    return state;
  }

  const Plan& plan_;
  const Tile& line_;
  LineTerms<T, Parts> terms_;
};

template <class T, int Parts>
void refold_as(const Plan& plan, const Tile& line, std::byte* out) {
  if (plan.params.operation == LOCUM_REDUCE_VAR)
    return MomentsAgain<T, Parts>(plan, line).write(out);
  SumAgain<T, Parts>(plan, line).write(out);
}

}  // namespace

bool take_overflow_flag(const Plan& plan) {
  const bool has_scaled_form = plan.sums() || plan.params.operation == LOCUM_REDUCE_VAR;
  if (!has_scaled_form || is_integer(plan.params.work_type)) return false;
  if (std::fetestexcept(FE_OVERFLOW) == 0) return false;
  std::feclearexcept(FE_OVERFLOW);
  return true;
}

void refold_scaled(const Plan& plan, const Tile& line, std::byte* out) {
  const std::int32_t type = plan.params.work_type;
  if (type == LOCUM_F32) refold_as<float, 1>(plan, line, out);
  if (type == LOCUM_F64) refold_as<double, 1>(plan, line, out);
  if (type == LOCUM_C64) refold_as<float, 2>(plan, line, out);
  if (type == LOCUM_C128) refold_as<double, 2>(plan, line, out);
}

}  // namespace locum::cpu::reduction
