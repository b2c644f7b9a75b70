// The rules for the types of a reduction.
#include "reduce/problem.hpp"

#include <bit>
#include <cstring>

namespace locum::reduction {
namespace {

static_assert(static_cast<int>(Reduction::std) == LOCUM_REDUCE_STD);

DType real_part(DType type) { return is_single(type) ? DType::f32 : DType::f64; }

/// As NumPy promotes, but with every integer as wide as it can be.
DType common_type(DType x, DType y) {
  if (is_integer(x) && is_integer(y)) {
    if (is_unsigned(x) && is_unsigned(y)) return DType::u64;
    return x == DType::u64 || y == DType::u64 ? DType::f64 : DType::i64;
  }
  return promoted(x, y);
}

bool sum_fits_i64(DType type, std::int64_t length) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length))) + 8 * size_of(type) <
         64;
}

}  // namespace

Fold fold_of(Reduction reduction) {
  constexpr std::array folds{Fold::sum,     Fold::prod,    Fold::extreme, Fold::extreme,
                             Fold::extreme, Fold::extreme, Fold::sum,     Fold::moments,
                             Fold::squares, Fold::dot,     Fold::dot,     Fold::moments};
  return folds.at(static_cast<std::size_t>(reduction));
}

Problem::Problem(Reduction which, DType x_type, DType y_type, std::int64_t length, bool one_line)
    : reduction(which),
      fold(fold_of(which)),
      x(x_type),
      y(y_type),
      work(common_type(x, y)),
      result(work) {
  if (fold == Fold::extreme) {
    work = x;
    result = wants_index() ? DType::i64 : x;
  } else if (fold == Fold::moments || fold == Fold::squares) {
    work = is_integer(x) ? DType::f64 : x;
    result = real_part(work);
  } else if (reduction == Reduction::mean && is_integer(x)) {
    // An integer sum is exact, and needs no f64 of the device.
    work = one_line && sum_fits_i64(x, length) ? DType::i64 : DType::f64;
    result = DType::f64;
  } else if (work == DType::u64) {
    work = DType::i64;
  }
  fixed_tree = one_line && fold == Fold::sum && !is_integer(work);
}

Scalar scalar_of(DType type, std::complex<double> value) {
  Scalar scalar;
  const std::complex<float> narrow(value);
  std::memcpy(scalar.bytes.data(), is_single(type) ? static_cast<const void*>(&narrow) : &value,
              static_cast<std::size_t>(size_of(type)));
  return scalar;
}

Scalar scalar_of(std::uint64_t bits) {
  Scalar scalar;
  std::memcpy(scalar.bytes.data(), &bits, sizeof bits);
  return scalar;
}

}  // namespace locum::reduction
