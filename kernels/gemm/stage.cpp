// Cuts a product into tasks by halving it.
#include "gemm/stage.hpp"

#include <algorithm>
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
  whole_.count = {shape[0], shape[1], shape[2], product_.a.shape()[2]};
  boxes_.push_back(whole_);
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
  Work total;
  for (const Box& box : boxes_) {
    const Work work = work_of(box);
    total = {total.operations + work.operations, total.bytes + work.bytes};
  }
  return total;
}

bool ProductStage::Box::follows(const Box& other) const {
  const auto meet = [&](Axis axis) {
    return first[axis] < other.first[axis] + other.count[axis] &&
           other.first[axis] < first[axis] + count[axis];
  };
  return other.first[depth] < first[depth] && meet(batch) && meet(rows) && meet(columns);
}

// Square pieces read least for their work. Halving the depth costs another pass over C, and rows
// are cheaper to halve than columns, whose pieces are not dense.
ProductStage::Axis ProductStage::Box::axis_to_halve() const {
  if (count[batch] > 1) return batch;
  const Axis side = 2 * count[rows] > count[columns] ? rows : columns;
  return count[depth] > 8 * count[side] || count[side] == 1 ? depth : side;
}

ProductStage::Box ProductStage::Box::halve(Axis axis) {
  const std::int64_t unit = axis != batch && count[axis] > tile ? tile : 1;
  const std::int64_t kept = (count[axis] + unit - 1) / unit / 2 * unit;
  Box rest = *this;
  rest.first[axis] += kept;
  rest.count[axis] -= kept;
  count[axis] = kept;
  return rest;
}

Product ProductStage::piece_of(const Box& box) const {
  if (box.count == whole_.count) return product_;
  const auto part = [&](const auto& view, Axis down, Axis across) {
    return view.slice(0, box.first[batch], box.count[batch])
        .slice(1, box.first[down], box.count[down])
        .slice(2, box.first[across], box.count[across]);
  };
  Product piece{part(product_.a, rows, depth), part(product_.b, depth, columns),
                part(product_.c, rows, columns), std::nullopt, product_.factors};
  if (box.first[depth] > 0) {
    piece.factors.beta = 1;
  } else if (product_.old_c) {
    piece.old_c = part(*product_.old_c, rows, columns);
  }
  return piece;
}

std::unique_ptr<detail::Ticket> ProductStage::take(const Work& limit) {
  const auto free = std::find_if(boxes_.rbegin(), boxes_.rend(), [this](const Box& box) {
    return !box.out &&
           std::ranges::none_of(boxes_, [&](auto& other) { return box.follows(other); });
  });
  if (free == boxes_.rend()) return nullptr;
  auto ticket = std::make_unique<BoxTicket>();
  auto box = std::prev(free.base());
  for (;;) {
    const Work work = work_of(*box);
    const bool too_deep = box->count[depth] > deepest;
    const Axis axis = too_deep ? depth : box->axis_to_halve();
    const bool too_large = work.operations > limit.operations || work.bytes > limit.bytes;
    ticket->task.operations = work.operations;
    if (!(too_deep || too_large) || box->count[axis] < 2) break;
    const Box rest = box->halve(axis);
    box = std::next(boxes_.insert(box, rest));
  }
  describe(*box, ticket->task);
  box->out = true;
  ticket->box = *box;
  return ticket;
}

void ProductStage::describe(const Box& box, Task& task) const {
  const auto [a, b, c, old_c, factors] = piece_of(box);
  task.set_params(locum_gemm_params{{factors.alpha.real(), factors.alpha.imag()},
                                    {factors.beta.real(), factors.beta.imag()},
                                    factors.conjugate_a,
                                    factors.conjugate_b});
  task.operands = {Operand::read(a, &a_), Operand::read(b, &b_),
                   factors.beta == 0.0 || old_c ? Operand::write(c) : Operand::update(c)};
  if (old_c) task.operands.push_back(Operand::read(*old_c));
}

Fault ProductStage::check_ticket(const detail::Ticket& ticket, const Sample& sample,
                                 detail::ThreadTeam&) const {
  const Product piece = piece_of(static_cast<const BoxTicket&>(ticket).box);
  return matmul::spot_check(piece, sample.results[LOCUM_GEMM_C], sample);
}

ProductStage::Boxes::iterator ProductStage::box_of(const detail::Ticket& ticket) {
  return std::ranges::find(boxes_, static_cast<const BoxTicket&>(ticket).box.first, &Box::first);
}

}  // namespace locum::matmul
