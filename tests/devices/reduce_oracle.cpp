// Reductions by their definitions, and the arrays that they are tried on.
#include "devices/reduce_oracle.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "locum/text.hpp"

namespace locum::test::oracle {
namespace {

using Real = long double;

bool is_nan(const Value& z) { return std::isnan(z.real()) || std::isnan(z.imag()); }
bool is_single(DType type) { return type == DType::f32 || type == DType::c64; }

template <class T>
T random_element(std::mt19937_64& random, Filling filling) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    const std::array<T, 4> few{Limits::min(), Limits::max(), 0, 1};
    return filling == Filling::plain ? static_cast<T>(random() | 1) : few[random() % 4];
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::array<T, 6> hostile{Limits::quiet_NaN(), Limits::infinity(),       Limits::max(),
                                   Limits::min() / 8,   std::sqrt(Limits::max()), 0};
    const T sign = random() % 3 == 0 ? -1 : 1;
    if (filling == Filling::ties) return sign * static_cast<T>(random() % 3);
    if (filling == Filling::gaps && random() % 5 == 0) return Limits::quiet_NaN();
    if (filling == Filling::hostile && random() % 9 == 0) return sign * hostile[random() % 6];
    return sign * std::exp2(static_cast<T>(random() % 20001) / 160000 - T{0.0625});
  } else {
    using Part = typename T::value_type;
    return {random_element<Part>(random, filling), random_element<Part>(random, filling) / 256};
  }
}

Dims last_axis_first(const Dims& shape) {
  Dims order;
  for (std::size_t i = shape.size(); i-- > 0;) order.push_back(static_cast<std::int64_t>(i));
  return order;
}

Dims ones_like(Dims dims) {
  for (std::size_t i = 0; i < dims.size(); ++i) dims[i] = 1;
  return dims;
}

std::vector<Values> lines_of(const ArrayView& view, const ReduceOptions& options) {
  const Values all = values_of(view);
  if (!options.axis) return {all};
  const auto rank = static_cast<std::int64_t>(view.rank());
  const std::int64_t axis = (*options.axis + rank) % rank;
  std::int64_t outer = 1;
  std::int64_t inner = 1;
  for (std::int64_t i = 0; i < rank; ++i) {
    if (i != axis) (i < axis ? outer : inner) *= view.shape()[i];
  }
  std::vector<Values> lines(static_cast<std::size_t>(outer * inner));
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    lines[i / inner / view.shape()[axis] * inner + i % inner].push_back(all[i]);
  }
  return lines;
}

struct Answer {
  Value value;
  Real scale = 0;  ///< What a rounding is relative to.
};

Answer extreme(Reduction reduction, const Values& line, bool skip_nan) {
  const bool largest = reduction == Reduction::max || reduction == Reduction::argmax;
  std::size_t best = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Real a = line[i].real();
    const Real b = line[best].real();
    if (std::isnan(a) != std::isnan(b) ? std::isnan(a) != skip_nan : largest ? a > b : a < b)
      best = i;
  }
  const bool index = reduction == Reduction::argmin || reduction == Reduction::argmax;
  return {index ? Value(static_cast<Real>(best)) : line[best]};
}

Answer wrapping(Reduction reduction, const Values& x, const Values& y, DType result) {
  const auto bits = [](const Value& z) {
    return z.real() < 0 ? 0 - static_cast<std::uint64_t>(-z.real())
                        : static_cast<std::uint64_t>(z.real());
  };
  std::uint64_t total = reduction == Reduction::prod ? 1 : 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    total = reduction == Reduction::prod  ? total * bits(x[i])
            : reduction == Reduction::sum ? total + bits(x[i])
                                          : total + bits(x[i]) * bits(y[i]);
  }
  return {result == DType::u64 ? static_cast<Real>(total)
                               : static_cast<Real>(static_cast<std::int64_t>(total))};
}

Answer rounding(Reduction reduction, Values terms, const Values& y, const ReduceOptions& options) {
  for (std::size_t i = 0; i < terms.size() && reduction >= Reduction::dot; ++i) {
    terms[i] = (reduction == Reduction::vdot ? std::conj(terms[i]) : terms[i]) * y[i];
  }
  if (options.skip_nan) std::erase_if(terms, is_nan);
  const auto count = static_cast<Real>(terms.size());
  Answer sum;
  Value product = 1;
  for (const Value& z : terms) {
    sum = {sum.value + z, sum.scale + std::abs(z.real()) + std::abs(z.imag())};
    if (reduction == Reduction::prod && !is_nan(product)) product *= z;
  }
  const Value mean(sum.value.real() / count, sum.value.imag() / count);
  if (reduction == Reduction::prod) return {product, std::abs(product) * (1 + count / 16)};
  if (reduction == Reduction::mean) return {mean, sum.scale / count};
  if (reduction != Reduction::var && reduction != Reduction::norm) return sum;
  Real squares = 0;
  for (Value z : terms) {
    if (reduction == Reduction::var) z -= mean;
    squares += z.real() * z.real() + z.imag() * z.imag();
  }
  if (reduction == Reduction::norm) return {std::sqrt(squares), std::sqrt(squares)};
  const Real freedom = std::max<Real>(count - static_cast<Real>(options.ddof), 0);
  // The second term is this function's own error in the mean.
  return {squares / freedom, (squares + std::norm(mean) * count * 0x1p-60L) / freedom};
}

template <class T>
T sum_in_pairs(std::vector<T> values) {
  for (; values.size() > 1; values.resize(values.size() / 2)) {
    values.resize(values.size() + values.size() % 2);
    for (std::size_t i = 0; i < values.size(); i += 2) values[i / 2] = values[i] + values[i + 1];
  }
  return values.empty() ? 0 : values.front();
}

template <class T>
T tree_sum_of(std::vector<T> values) {
  constexpr std::size_t lanes = 32;
  constexpr std::size_t block = 512;
  constexpr std::size_t section = 16384;
  values.resize((values.size() + section - 1) / section * section);
  std::vector<T> sections;
  for (std::size_t first = 0; first < values.size(); first += section) {
    std::array<T, lanes> totals{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      std::vector<T> blocks(section / block);
      for (std::size_t i = lane; i < section; i += lanes) blocks[i / block] += values[first + i];
      totals[lane] = sum_in_pairs(blocks);
    }
    for (std::size_t half = lanes / 2; half > 0; half /= 2) {
      for (std::size_t lane = 0; lane < half; ++lane) totals[lane] += totals[lane + half];
    }
    sections.push_back(totals[0]);
  }
  return sum_in_pairs(sections);
}

}  // namespace

Values values_of(const ArrayView& view) {
  Array dense(view.dtype(), view.shape());
  copy(view, dense);
  Values values;
  with_type(view.dtype(), [&]<class T>(T) {
    for (const T value : dense.values<T>()) {
      if constexpr (std::is_arithmetic_v<T>) {
        values.emplace_back(value);
      } else {
        values.emplace_back(value.real(), value.imag());
      }
    }
  });
  return values;
}

Strided::Strided(DType dtype, const Dims& shape, const Dims& order, const Dims& steps,
                 Filling filling, std::uint64_t seed)
    : view(memory) {
  constexpr std::int64_t margin = 3;
  Dims strides = shape;
  std::int64_t reach = 1;
  std::int64_t first = margin;
  for (const std::int64_t axis : order) {
    strides[axis] = steps[axis] * reach;
    const std::int64_t last = std::max<std::int64_t>(shape[axis] - 1, 0) * strides[axis];
    first -= std::min<std::int64_t>(last, 0);
    reach += std::abs(last);
  }
  memory = Array(dtype, {reach + 2 * margin});
  std::mt19937_64 random(seed);
  with_type(dtype, [&]<class T>(T) {
    for (T& value : memory.values<T>()) value = random_element<T>(random, filling);
    view = MutableView(memory.values<T>().data() + first, shape, strides);
  });
}

Strided::Strided(DType dtype, const Dims& shape, Filling filling, std::uint64_t seed)
    : Strided(dtype, shape, last_axis_first(shape), ones_like(shape), filling, seed) {}

bool has_empty_line(const ArrayView& x, const ReduceOptions& options) {
  return std::ranges::any_of(lines_of(x, options),
                             [](const Values& line) { return std::ranges::all_of(line, is_nan); });
}

std::string mismatch(Reduction reduction, const ArrayView& x, const ArrayView& y,
                     const ReduceOptions& options, const ArrayView& result) {
  std::vector<Values> xs = lines_of(x, options);
  const std::vector<Values> ys = reduction >= Reduction::dot ? lines_of(y, options) : xs;
  const Values found = values_of(result);
  if (found.size() != xs.size()) return "the result has the wrong size";
  const Real epsilon = is_single(result.dtype()) ? 0x1p-23 : 0x1p-52;
  const bool orders = reduction >= Reduction::min && reduction <= Reduction::argmax;
  for (std::size_t i = 0; i < xs.size() && result.dtype() >= DType::f32; ++i) {
    for (Value& z : xs[i]) z = std::complex<double>(z);  // As NumPy rounds long integers first.
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Answer answer = orders ? extreme(reduction, xs[i], options.skip_nan)
                          : result.dtype() < DType::f32
                              ? wrapping(reduction, xs[i], ys[i], result.dtype())
                              : rounding(reduction, xs[i], ys[i], options);
    const bool near = std::abs(found[i] - answer.value) <= 16 * epsilon * answer.scale;
    const bool same =
        found[i] == answer.value &&
        (!orders || std::signbit(found[i].real()) == std::signbit(answer.value.real()));
    if (is_nan(answer.value) ? is_nan(found[i]) : same || (near && !orders)) continue;
    return detail::concat("line ", i, " gave ", found[i].real(), ", ", found[i].imag(), ", not ",
                          answer.value.real(), ", ", answer.value.imag());
  }
  return {};
}

Value tree_sum(const ArrayView& x, bool skip_nan) {
  const Values values = values_of(x);
  const auto part = [&]<class T>(T, bool imaginary) -> Real {
    std::vector<T> parts;
    parts.reserve(values.size());
    for (const Value& z : values) {
      parts.push_back(skip_nan && is_nan(z) ? 0 : static_cast<T>(imaginary ? z.imag() : z.real()));
    }
    return tree_sum_of(parts);
  };
  return is_single(x.dtype()) ? Value(part(0.0F, false), part(0.0F, true))
                              : Value(part(0.0, false), part(0.0, true));
}

}  // namespace locum::test::oracle
