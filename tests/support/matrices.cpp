#include "support/matrices.hpp"

#include <cstring>
#include <random>

#include "locum/text.hpp"

namespace locum::test {
namespace {

constexpr std::int64_t guard = 16;
constexpr int guard_byte = 0xFF;  // NaN, in either precision.

template <class Function>
void for_each_offset(const Layout& layout, const Function& function) {
  Dims shape{1, 1, 1};
  Dims strides{0, 0, 0};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    shape[axis] = layout.shape()[axis];
    strides[axis] = layout.strides()[axis];
  }
  for (std::int64_t z = 0; z < shape[0]; ++z) {
    for (std::int64_t i = 0; i < shape[1]; ++i) {
      for (std::int64_t j = 0; j < shape[2]; ++j)
        function(z * strides[0] + i * strides[1] + j * strides[2]);
    }
  }
}

void store(const MutableView& view, std::int64_t at, Complex value) {
  const DType type = view.dtype();
  if (type == DType::f32) static_cast<float*>(view.data())[at] = static_cast<float>(value.real());
  if (type == DType::f64) static_cast<double*>(view.data())[at] = value.real();
  if (type == DType::c64) static_cast<std::complex<float>*>(view.data())[at] = value;
  if (type == DType::c128) static_cast<Complex*>(view.data())[at] = value;
}

Complex load(const ArrayView& view, std::int64_t at) {
  const DType type = view.dtype();
  if (type == DType::f32) return static_cast<const float*>(view.data())[at];
  if (type == DType::f64) return static_cast<const double*>(view.data())[at];
  if (type == DType::c64) return static_cast<const std::complex<float>*>(view.data())[at];
  return static_cast<const Complex*>(view.data())[at];
}

/// The batch with each matrix transposed.
ArrayView turned(const ArrayView& view) {
  const Dims& shape = view.shape();
  const Dims& strides = view.strides();
  return {view.data(), Layout(view.dtype(), {shape[0], shape[2], shape[1]},
                              {strides[0], strides[2], strides[1]})};
}

std::vector<Complex> values_after(const ArrayView& view, bool turn, Transpose transpose) {
  std::vector<Complex> values = values_of(turn ? turned(view) : view);
  if (transpose != Transpose::conjugate_transpose) return values;
  for (Complex& value : values) value = std::conj(value);
  return values;
}

}  // namespace

Matrices::Matrices(DType type, const Dims& shape, std::uint64_t seed, const Placement& placement,
                   bool whole)
    : view_(memory_.view()) {
  const auto [by_columns, padding, offset, step] = placement;
  const std::int64_t dense = shape[by_columns ? 1 : 2] * std::abs(step);
  const std::int64_t leading = dense + padding;
  const std::int64_t each = leading * shape[by_columns ? 2 : 1] + padding;
  memory_ = Array(type, {2 * guard + offset + shape[0] * each + dense});
  std::memset(memory_.view().data(), guard_byte, memory_.size() * size_of(type));
  const std::int64_t first = guard + offset + (step < 0 ? dense : 0);
  view_ = {memory_.view().slice(0, first, 1).data(),
           Layout(type, shape, by_columns ? Dims{each, step, leading} : Dims{each, leading, step})};
  std::mt19937_64 engine(seed);
  const auto draw = [&] {
    return whole ? static_cast<double>(engine() % 7) - 3
                 : static_cast<double>(static_cast<std::int64_t>(engine())) * 0x1p-63;
  };
  for_each_offset(view_, [&](std::int64_t at) { store(view_, at, {draw(), draw()}); });
}

void Matrices::fill(Complex value) {
  for_each_offset(view_, [&](std::int64_t at) { store(view_, at, value); });
}

bool Matrices::guards_intact() const {
  const std::int64_t size = size_of(view_.dtype());
  const auto* start = static_cast<const unsigned char*>(memory_.view().data());
  std::vector<unsigned char> bytes(start, start + memory_.size() * size);
  unsigned char* first = bytes.data() + (static_cast<unsigned char*>(view_.data()) - start);
  for_each_offset(view_,
                  [&](std::int64_t at) { std::memset(first + at * size, guard_byte, size); });
  return std::ranges::count(bytes, guard_byte) == std::ssize(bytes);
}

std::vector<Complex> values_of(const ArrayView& view) {
  std::vector<Complex> values;
  values.reserve(view.size());
  for_each_offset(view, [&](std::int64_t at) { values.push_back(load(view, at)); });
  return values;
}

std::vector<Complex> product_of(const ArrayView& a, const ArrayView& b, const ArrayView& c,
                                const GemmOptions& options) {
  const bool turn_a = options.trans_a != Transpose::none;
  const auto rows = values_after(a, turn_a, options.trans_a);
  const auto columns = values_after(b, options.trans_b == Transpose::none, options.trans_b);
  const std::int64_t m = c.shape()[1], n = c.shape()[2], k = a.shape()[turn_a ? 1 : 2];
  const bool complex = c.dtype() >= DType::c64;
  std::vector<Complex> result = values_of(c);
  for (std::int64_t at = 0; at < c.size(); ++at) {
    const std::int64_t z = at / (m * n);
    const Complex* x = rows.data() + (z % a.shape()[0] * m + at / n % m) * k;
    const Complex* y = columns.data() + (z % b.shape()[0] * n + at % n) * k;
    long double re = 0, im = 0;
    for (std::int64_t p = 0; p < k; ++p)
      re += x[p].real() * y[p].real() - x[p].imag() * y[p].imag();
    for (std::int64_t p = 0; p < k && complex; ++p) {
      im += x[p].real() * y[p].imag() + x[p].imag() * y[p].real();
    }
    const Complex sum(static_cast<double>(re), static_cast<double>(im));
    result[at] = (options.alpha == 0.0 ? 0 : options.alpha * sum) +
                 (options.beta == 0.0 ? 0 : options.beta * result[at]);
  }
  return result;
}

std::string mismatch(const ArrayView& found, const std::vector<Complex>& right, double tolerance) {
  const std::vector<Complex> values = values_of(found);
  if (values.size() != right.size()) return "the sizes differ";
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] == right[at] || std::abs(values[at] - right[at]) <= tolerance) continue;
    return detail::concat("element ", at, " of ", to_string(found.shape()), " is (",
                          values[at].real(), ", ", values[at].imag(), "), not (", right[at].real(),
                          ", ", right[at].imag(), ')');
  }
  return {};
}

}  // namespace locum::test
