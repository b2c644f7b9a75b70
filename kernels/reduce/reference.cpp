// The reference reductions, in long double, and their error bounds.
#include "reduce/reference.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "platform/numbers.hpp"

namespace locum::reduction {
namespace {

using Real = long double;
using WideElement = std::complex<double>;  ///< Which holds a number of any work type.
constexpr Real infinity = std::numeric_limits<Real>::infinity();

struct Precision {
  template <class T>
  explicit Precision(T)
      : epsilon(std::numeric_limits<T>::epsilon()),
        least(std::numeric_limits<T>::min()),
        greatest(std::numeric_limits<T>::max()) {}
  explicit Precision(DType type) : Precision(is_single(type) ? Precision(0.0F) : Precision(0.0)) {}

  /// A relative bound on a device's 64 roundings, and on this reference's `count`.
  Real rounding(Real count) const {
    return 64 * epsilon + count * std::numeric_limits<Real>::epsilon();
  }

  double epsilon;
  double least;
  double greatest;
};

template <class T>
bool has_nan(const T& z) {
  return std::isnan(std::real(z)) || std::isnan(std::imag(z));
}

Real size(const Wide& z) { return std::abs(z.real()) + std::abs(z.imag()); }
Real squared(const Wide& z) { return z.real() * z.real() + z.imag() * z.imag(); }

bool has_part_below(const WideElement& z, double limit) {
  return (z.real() != 0 && std::abs(z.real()) < limit) ||
         (z.imag() != 0 && std::abs(z.imag()) < limit);
}

/// The schoolbook product. Real numbers stay real, even with an infinity.
Wide times(const Problem& problem, const Wide& a, const Wide& b) {
  if (!is_complex(problem.work)) return a.real() * b.real();
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Reads a line a batch at a time, so that its dtype is not asked for each element.
class Reader {
 public:
  static constexpr std::int64_t batch = 64;

  explicit Reader(const Line& line) : line_(line) {}

  std::span<const WideElement> from(std::int64_t first) {
    const Line part = line_.part(first, batch);
    with_type(part.dtype, [&]<class T>(T) {
      for (std::int64_t i = 0; i < part.length; ++i) {
        const T value = reinterpret_cast<const T*>(part.data)[i * part.stride];
        elements_[i] = {static_cast<double>(std::real(value)),
                        static_cast<double>(std::imag(value))};
      }
    });
    return std::span(elements_).first(static_cast<std::size_t>(part.length));
  }

 private:
  Line line_;
  std::array<WideElement, batch> elements_;
};

template <class Function>
void for_each_kept(const Problem& problem, const Line& line, const Function& function) {
  Reader reader(line);
  for (std::int64_t first = 0; first < line.length; first += Reader::batch) {
    for (const WideElement& value : reader.from(first)) {
      if (!(problem.skip_nan && has_nan(value))) function(value);
    }
  }
}

/// A power of two to multiply the elements by, so that their squares and sums stay in range. A wide
/// long double needs none.
Real scale_for(const Problem& problem, const Line& x) {
  if constexpr (os::long_double_is_wide) return 1;
  double largest = 0;
  for_each_kept(problem, x, [&](const WideElement& value) {
    for (const double part : {value.real(), value.imag()}) {
      if (std::isfinite(part)) largest = std::max(largest, std::abs(part));
    }
  });
  return largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
}

/// The terms of a sum so far.
struct Terms {
  void add(const Wide& term) {
    total += term;
    if (std::isfinite(term.real())) magnitude += std::abs(term.real());
    if (std::isfinite(term.imag())) magnitude += std::abs(term.imag());
    ++count;
  }

  Real error(const Precision& precision) const {
    const auto terms = static_cast<Real>(count);
    return precision.rounding(terms) * magnitude + 4 * terms * precision.least;
  }

  bool may_overflow(const Precision& precision) const { return magnitude > precision.greatest / 2; }

  Wide total;
  Real magnitude = 0;
  std::int64_t count = 0;
};

reference::Estimate sum(const Problem& problem, const Line& x) {
  const Precision precision(problem.work);
  Terms terms;
  bool may_flush = false;
  const Real scale = std::min<Real>(scale_for(problem, x), 1);
  for_each_kept(problem, x, [&](const WideElement& value) {
    terms.add(Wide(value) * scale);
    may_flush |= has_part_below(value, precision.least / precision.epsilon);
  });
  const auto count = static_cast<Real>(problem.reduction == Reduction::mean ? terms.count : 1);
  return {{terms.total.real() / count / scale, terms.total.imag() / count / scale},
          terms.error(precision) / std::max<Real>(count, 1) / scale + precision.least,
          may_flush,
          terms.magnitude / scale > precision.greatest / 2};
}

/// How far flushing or overflow may move a product.
Real slack_of_product(const Problem& problem, const Precision& precision, const WideElement& a,
                      const WideElement& b) {
  // Beside an infinite part, one that overflows can turn infinity into NaN.
  const bool plainly_infinite =
      !is_complex(problem.work) && !(std::isfinite(a.real()) && std::isfinite(b.real()));
  if (size(a) * size(b) > precision.greatest / 2 && !plainly_infinite) return infinity;
  return 2 * precision.least *
         ((has_part_below(a, precision.least) ? size(b) : 0) +
          (has_part_below(b, precision.least) ? size(a) : 0));
}

reference::Estimate dot(const Problem& problem, const Line& x, const Line& y) {
  const Precision precision(problem.work);
  Terms terms;
  Real slack = 0;
  Reader left(x);
  Reader right(y);
  for (std::int64_t first = 0; first < x.length; first += Reader::batch) {
    const WideElement* next = right.from(first).data();
    for (const WideElement& a : left.from(first)) {
      const WideElement& b = *next++;
      if (problem.skip_nan && (has_nan(a) || has_nan(b))) continue;
      slack += slack_of_product(problem, precision, a, b);
      const Wide term = times(problem, problem.reduction == Reduction::vdot ? std::conj(a) : a, b);
      if (!(problem.skip_nan && has_nan(term))) terms.add(term);
    }
  }
  return {terms.total, terms.error(precision) + slack, false, terms.may_overflow(precision)};
}

reference::Estimate product(const Problem& problem, const Line& x) {
  const Precision precision(problem.work);
  Wide mantissa = 1;
  std::int64_t exponent = 0;
  bool unpredictable = false;
  const auto scaled = [](const Wide& z, std::int64_t by) {
    const auto held = static_cast<int>(std::clamp<std::int64_t>(by, -99999, 99999));
    return Wide(std::ldexp(z.real(), held), std::ldexp(z.imag(), held));
  };
  // The product of two such numbers is in range even as a double.
  const auto moderate = [&](const Wide& z) {
    const Real reach = std::max(std::abs(z.real()), std::abs(z.imag()));
    if (!std::isnormal(reach) || (reach > 0x1p-400L && reach < 0x1p400L)) return z;
    exponent += std::ilogb(reach);
    return scaled(z, -std::ilogb(reach));
  };
  for_each_kept(problem, x, [&](const WideElement& value) {
    unpredictable |= has_part_below(value, precision.least);
    unpredictable |=
        is_complex(problem.work) && (std::isinf(value.real()) || std::isinf(value.imag()));
    mantissa = moderate(times(problem, mantissa, moderate(value)));
  });
  const Wide value = scaled(mantissa, exponent);
  const bool overflows = std::isfinite(size(mantissa)) && size(value) > precision.greatest / 2;
  if (unpredictable || overflows) return {value, infinity};
  const Real epsilon = precision.epsilon + std::numeric_limits<Real>::epsilon();
  const Real relative = std::expm1(4 * epsilon * static_cast<Real>(x.length + 1));
  return {value, std::isfinite(size(value)) ? relative * size(value) + 2 * precision.least : 0};
}

reference::Estimate variance(const Problem& problem, const Line& x) {
  const Precision precision(problem.work);
  std::int64_t kept = 0;
  const Real scale = scale_for(problem, x);
  Wide first;
  Wide mean;
  for_each_kept(problem, x, [&](const Wide& value) {
    if (kept++ == 0) first = value * scale;
    mean += value * scale - first;
  });
  const auto count = static_cast<Real>(kept);
  mean /= count;
  Real squares = 0;
  for_each_kept(problem, x,
                [&](const Wide& value) { squares += squared(value * scale - first - mean); });
  const Real freedom = std::max<Real>(count - static_cast<Real>(problem.ddof), 0);
  const auto unscaled = [&](Real square) { return square / scale / scale; };
  const Real rounding = 8 * precision.rounding(count) * squares;
  const Real flushing = 64 * count * precision.least;
  const bool unpredictable = freedom == 0 && unscaled(squares - rounding) <= flushing;
  return {unscaled(squares / freedom),
          unpredictable                      ? infinity
          : std::isfinite(squares / freedom) ? unscaled(rounding / freedom) + flushing / freedom
                                             : 0,
          false, unscaled(squares) > precision.greatest / 8};
}

reference::Estimate deviation(const Problem& problem, const Line& x) {
  reference::Estimate result = variance(problem, x);
  const Real root = std::sqrt(result.value.real());
  result.value = root;
  if (!std::isfinite(root)) {
    if (result.may_overflow) result.error = infinity;
  } else if (result.error > 0) {
    result.error = std::min(std::sqrt(result.error), result.error / root) +
                   Precision(problem.work).rounding(0) * root;
  }
  return result;
}

reference::Estimate norm(const Problem& problem, const Line& x) {
  const Precision precision(problem.work);
  const auto count = static_cast<Real>(x.length);
  const Real scale = scale_for(problem, x);
  Real squares = 0;
  for_each_kept(problem, x, [&](const Wide& value) { squares += squared(value * scale); });
  const Real value = std::sqrt(squares) / scale;
  if (!std::isfinite(squares)) return {value};
  return {value, precision.rounding(count) * value + 4 * count * precision.least, false,
          value > precision.greatest / 2};
}

template <class T, class Get>
class Tree {
 public:
  Tree(std::int64_t length, const Get& get) : length_(length), get_(get) {}

  T sections(std::int64_t first, std::int64_t span) const {
    if (span > LOCUM_REDUCE_SECTION) {
      const T left = sections(first, span / 2);
      return first + span / 2 < length_ ? left + sections(first + span / 2, span / 2) : left;
    }
    Lanes lanes = blocks(first, LOCUM_REDUCE_SECTION);
    for (std::size_t half = lanes.size() / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
    }
    return lanes[0];
  }

 private:
  using Lanes = std::array<T, LOCUM_REDUCE_LANES>;

  Lanes blocks(std::int64_t first, std::int64_t span) const {
    if (span > std::int64_t{LOCUM_REDUCE_LANES} * LOCUM_REDUCE_DEPTH && first < length_) {
      Lanes left = blocks(first, span / 2);
      const Lanes right = blocks(first + span / 2, span / 2);
      for (std::size_t lane = 0; lane < left.size(); ++lane) left[lane] += right[lane];
      return left;
    }
    Lanes lanes{};
    for (std::int64_t i = first; i < std::min(first + span, length_); ++i) {
      lanes[static_cast<std::size_t>(i) % lanes.size()] += get_(i);
    }
    return lanes;
  }

  std::int64_t length_;
  const Get& get_;
};

template <class T>
Wide by_tree_in(const Problem& problem, const Line& x) {
  std::int64_t count = x.length;
  const auto get = [&](std::int64_t i) {
    const T value =
        x.dtype == dtype_of<T>
            ? reinterpret_cast<const T*>(x.data)[i * x.stride]
            : T(static_cast<decltype(std::real(T()))>(value_at(x.address(i), x.dtype).real()));
    if (!(problem.skip_nan && has_nan(value))) return value;
    --count;
    return T();
  };
  const auto span = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(x.length)));
  const std::complex<double> total = Tree<T, decltype(get)>(x.length, get).sections(0, span);
  const auto divisor = problem.reduction == Reduction::mean ? static_cast<double>(count) : 1;
  const Scalar result = scalar_of(problem.result, {total.real() / divisor, total.imag() / divisor});
  return value_at(&result, problem.result);
}

std::uint64_t bits_at(const Line& line, std::int64_t i) {
  return with_type(line.dtype, [&]<class T>(T) -> std::uint64_t {
    if constexpr (std::is_integral_v<T>) return *static_cast<const T*>(line.address(i));
    return 0;
  });
}

}  // namespace

Wide value_at(const void* address, DType type) {
  return with_type(type, [&]<class T>(T) -> Wide {
    const T value = *static_cast<const T*>(address);
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<Real>(value);
    } else {
      return {value.real(), value.imag()};
    }
  });
}

std::uint64_t reference::wrapped(const Problem& problem, const Line& x, const Line& y) {
  std::uint64_t result = problem.fold == Fold::prod ? 1 : 0;
  for (std::int64_t i = 0; i < x.length; ++i) {
    if (problem.fold == Fold::prod) result *= bits_at(x, i);
    if (problem.fold == Fold::sum) result += bits_at(x, i);
    if (problem.fold == Fold::dot) result += bits_at(x, i) * bits_at(y, i);
  }
  return result;
}

std::int64_t reference::extreme(const Problem& problem, const Line& x) {
  return with_type(x.dtype, [&]<class T>(T best) {
    std::int64_t index = -1;
    if constexpr (std::is_arithmetic_v<T>) {
      for (std::int64_t i = 0; i < x.length; ++i) {
        const T value = reinterpret_cast<const T*>(x.data)[i * x.stride];
        if (std::isnan(value) && problem.skip_nan) continue;
        if (std::isnan(value)) return i;
        if (index < 0 || (problem.wants_largest() ? value > best : value < best)) {
          best = value;
          index = i;
        }
      }
    }
    return index;
  });
}

Wide reference::by_tree(const Problem& problem, const Line& x) {
  if (problem.work == DType::f32) return by_tree_in<float>(problem, x);
  if (problem.work == DType::f64) return by_tree_in<double>(problem, x);
  if (problem.work == DType::c64) return by_tree_in<std::complex<float>>(problem, x);
  return by_tree_in<std::complex<double>>(problem, x);
}

reference::Estimate reference::estimate(const Problem& problem, const Line& x, const Line& y) {
  if (problem.fold == Fold::prod) return product(problem, x);
  if (problem.reduction == Reduction::std) return deviation(problem, x);
  if (problem.fold == Fold::moments) return variance(problem, x);
  if (problem.fold == Fold::squares) return norm(problem, x);
  return problem.fold == Fold::dot ? dot(problem, x, y) : sum(problem, x);
}

}  // namespace locum::reduction
