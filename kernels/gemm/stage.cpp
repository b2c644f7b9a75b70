// Cuts a product into tasks by halving it.
#include "gemm/stage.hpp"

#include <utility>

#include "gemm/reference.hpp"
#include "locum/tasks/gemm.h"

namespace locum::matmul {
namespace {

constexpr std::int64_t tile = 256;  // A multiple of every device's tile.
// A product with few rows or columns is bound by memory: it takes about as long as one with this
// many more.
constexpr double thin = 4;
// Some devices have little to share out along the depth, so a deep piece is slower than it seems.
constexpr std::int64_t deepest = std::int64_t{1} << 24;

/// The product as tasks/gemm.h promises it.
Product normalized(Product product) {
  Factors& factors = product.factors;
  if (factors.alpha == 0.0 || product.a.shape()[2] == 0 || product.c.size() == 0) {
    factors.alpha = 0;
    product.a = product.a.slice(2, 0, 0);
    product.b = product.b.slice(1, 0, 0);
  }
  if (factors.beta == 0.0) product.old_c.reset();
  if (std::abs(product.c.strides()[1]) < std::abs(product.c.strides()[2])) {
    product.a = transposed(std::exchange(product.b, transposed(product.a)));
    product.c = transposed(product.c);
    if (product.old_c) product.old_c = transposed(*product.old_c);
    std::swap(factors.conjugate_a, factors.conjugate_b);
  }
  return product;
}

}  // namespace

ProductStage::ProductStage(const Product& product)
    : product_(normalized(product)), a_(product_.a), b_(product_.b) {
  const Dims& shape = product_.c.shape();
  next_.count = {shape[0], shape[1], shape[2], product_.a.shape()[2]};
}

Work ProductStage::work_of(const Box& box) const {
  const auto along = [&](Axis axis) { return static_cast<double>(box.count[axis]); };
  if (product_.c.size() == 0) return {};
  const auto copies = [&](const ArrayView& view) {
    return view.strides()[0] == 0 ? 1 : along(batch);
  };
  const DType type = product_.c.dtype();
  const double terms =
      along(batch) * (along(rows) + thin) * (along(columns) + thin) * (along(depth) + thin);
  const double elements =
      (copies(product_.a) * along(rows) + copies(product_.b) * along(columns)) * along(depth) +
      (product_.old_c ? 2 : 1) * along(batch) * along(rows) * along(columns);
  return {(is_complex(type) ? 8 : 2) * terms, elements * static_cast<double>(size_of(type))};
}

Work ProductStage::remaining() const {
  if (done_) return {};
  Work total = work_of(next_);
  for (const Box& box : later_) {
    const Work work = work_of(box);
    total = {total.operations + work.operations, total.bytes + work.bytes};
  }
  return total;
}

// Square pieces read least for their work. Halving the depth costs another pass over C, and rows
// are cheaper to halve than columns, whose pieces are not dense.
ProductStage::Axis ProductStage::axis_to_halve() const {
  const auto& count = next_.count;
  if (count[batch] > 1) return batch;
  const Axis side = 2 * count[rows] > count[columns] ? rows : columns;
  return count[depth] > 8 * count[side] || count[side] == 1 ? depth : side;
}

void ProductStage::halve(Axis axis) {
  const std::int64_t count = next_.count[axis];
  const std::int64_t unit = axis != batch && count > tile ? tile : 1;
  const std::int64_t kept = (count + unit - 1) / unit / 2 * unit;
  Box& rest = later_.emplace_back(next_);
  rest.first[axis] += kept;
  rest.count[axis] -= kept;
  next_.count[axis] = kept;
  halved_ = true;
}

Product ProductStage::next_piece() const {
  if (!halved_) return product_;
  const auto part = [this](const auto& view, Axis down, Axis across) {
    const auto& [first, count] = next_;
    return view.slice(0, first[batch], count[batch])
        .slice(1, first[down], count[down])
        .slice(2, first[across], count[across]);
  };
  Product piece{part(product_.a, rows, depth), part(product_.b, depth, columns),
                part(product_.c, rows, columns), std::nullopt, product_.factors};
  if (next_.first[depth] > 0) {
    piece.factors.beta = 1;
  } else if (product_.old_c) {
    piece.old_c = part(*product_.old_c, rows, columns);
  }
  return piece;
}

void ProductStage::cut(const Work& limit, Task& task) {
  while (next_.count[depth] > deepest) halve(depth);
  Work work = work_of(next_);
  while (work.operations > limit.operations || work.bytes > limit.bytes) {
    const Axis axis = axis_to_halve();
    if (next_.count[axis] < 2) break;
    halve(axis);
    work = work_of(next_);
  }

  const auto [a, b, c, old_c, factors] = next_piece();
  task.operations = work.operations;
  task.set_params(locum_gemm_params{{factors.alpha.real(), factors.alpha.imag()},
                                    {factors.beta.real(), factors.beta.imag()},
                                    factors.conjugate_a,
                                    factors.conjugate_b});
  task.operands = {Operand::read(a, &a_), Operand::read(b, &b_),
                   factors.beta == 0.0 || old_c ? Operand::write(c) : Operand::update(c)};
  if (old_c) task.operands.push_back(Operand::read(*old_c));
}

Fault ProductStage::spot_check(const Task&, const Sample& sample) const {
  return matmul::spot_check(next_piece(), sample.results[LOCUM_GEMM_C], sample);
}

void ProductStage::advance() {
  done_ = later_.empty();
  if (done_) return;
  next_ = later_.back();
  later_.pop_back();
}

}  // namespace locum::matmul
