// The public GEMM calls, and the checks of their arguments.
#include "locum/gemm.hpp"

#include <cmath>
#include <limits>

#include "gemm/overlap.hpp"
#include "gemm/stage.hpp"
#include "locum/tasks/gemm.h"
#include "locum/text.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace matmul;

/// An operand's shape, after its transpose.
struct Extent {
  Extent(const Layout& operand, Transpose transpose) : batched(operand.rank() == 3) {
    const std::size_t turn = transpose == Transpose::none ? 0 : 1;
    const std::size_t first = batched ? 1 : 0;
    batch = batched ? operand.shape()[0] : 1;
    rows = operand.shape()[first + turn];
    columns = operand.shape()[first + 1 - turn];
  }

  bool batched;
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t columns;
};

/// The axes that a vector lacks: as A it is one row, and as B one column. C lacks those too.
struct Lacking {
  bool rows = false;
  bool columns = false;

  Layout restored(const Layout& layout) const {
    if (!rows && !columns) return layout;
    Dims shape;
    Dims strides;
    const auto add = [&](std::int64_t length, std::int64_t stride) {
      shape.push_back(length);
      strides.push_back(stride);
    };
    for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
      if (rows && !columns && axis + 1 == layout.rank()) add(1, 0);
      add(layout.shape()[axis], layout.strides()[axis]);
    }
    if (rows && columns) add(1, 0);
    if (columns) add(1, 0);
    return {layout.dtype(), shape, strides};
  }
  template <class Void>
  BasicView<Void> restored(const BasicView<Void>& view) const {
    return {view.data(), restored(static_cast<const Layout&>(view))};
  }

  Dims removed(const Dims& shape) const {
    Dims kept;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::size_t after = shape.size() - 1 - axis;
      if (!(rows && after == 1) && !(columns && after == 0)) kept.push_back(shape[axis]);
    }
    return kept;
  }
};

/// What is left of a call once its arguments are checked.
struct GemmPlan {
  Dims shape;  ///< Of the result, as a matrix or a batch.
  Lacking lacking;
  Transpose trans_a;
  Transpose trans_b;
  Factors factors;

  template <class Void>
  BasicView<Void> as_batch(const BasicView<Void>& view,
                           Transpose transpose = Transpose::none) const {
    const Extent extent(view, transpose);
    const std::size_t turn = transpose == Transpose::none ? 0 : 1;
    const std::size_t first = extent.batched ? 1 : 0;
    const Dims& strides = view.strides();
    return {view.data(),
            Layout(view.dtype(), {shape.size() == 3 ? shape[0] : 1, extent.rows, extent.columns},
                   {extent.batch == 1 ? 0 : strides[0], strides[first + turn],
                    strides[first + 1 - turn]})};
  }

  Product product(const ArrayView& a, const ArrayView& b, const MutableView& c) const {
    if (!lacking.rows && !lacking.columns)
      return {as_batch(a, trans_a), as_batch(b, trans_b), as_batch(c), std::nullopt, factors};
    return {as_batch(Lacking{lacking.rows, false}.restored(a), trans_a),
            as_batch(Lacking{false, lacking.columns}.restored(b), trans_b),
            as_batch(lacking.restored(c)), std::nullopt, factors};
  }
};

void check_operand(Job& job, const char* name, const Layout& operand, DType type, Lacking lacking) {
  const std::size_t rank = operand.rank() + lacking.rows + lacking.columns;
  if (rank != 2 && rank != 3) {
    const char* const kind = rank == operand.rank()       ? "a matrix"
                             : rank == operand.rank() + 1 ? "a vector"
                                                          : "a number";
    job.reject(concat(name, " must be ", kind, " or a batch of them, and has the shape ",
                      to_string(operand.shape())));
  }
  if (!is_floating(operand.dtype())) {
    job.reject(concat(name, " must be f32, f64, c64 or c128, and is ", to_string(operand.dtype())));
  }
  if (operand.dtype() != type) {
    job.reject(concat("A is ", to_string(type), " and ", name, " is ", to_string(operand.dtype()),
                      "; they must have one type"));
  }
}

std::complex<double> checked_factor(Job& job, const char* name, std::complex<double> factor,
                                    DType type) {
  if (!is_complex(type) && factor.imag() != 0) {
    job.reject(concat(name, " has an imaginary part, and the matrices are ", to_string(type)));
  }
  if (!is_single(type)) return factor;
  const auto narrowed = [&](double part) -> double {
    const volatile auto rounded = static_cast<float>(part);  // g++ 12 can drop a pair of these.
    if (std::isinf(rounded) && std::isfinite(part)) {
      job.reject(concat(name, ", ", part, ", is too large for ", to_string(type)));
    }
    return rounded;
  };
  return {narrowed(factor.real()), narrowed(factor.imag())};
}

Dims result_shape(Job& job, const Extent& a, const Extent& b, const Layout* c) {
  if (a.columns != b.rows) {
    job.reject(concat("op(A) is ", a.rows, " x ", a.columns, " and op(B) is ", b.rows, " x ",
                      b.columns, "; the columns of the first must match the rows of the second"));
  }
  if (a.batch != b.batch && a.batch != 1 && b.batch != 1) {
    job.reject(concat("A is a batch of ", a.batch, ", and B a batch of ", b.batch));
  }
  std::int64_t batch = a.batch == 1 ? b.batch : a.batch;
  bool batched = a.batched || b.batched;
  if (c != nullptr) {
    const Extent given(*c, Transpose::none);
    if (given.rows != a.rows || given.columns != b.columns) {
      job.reject(concat("C is ", given.rows, " x ", given.columns, ", and the product is ", a.rows,
                        " x ", b.columns));
    }
    if (given.batch != batch && given.batch != 1 && batch != 1) {
      job.reject(concat("C is a batch of ", given.batch, ", and the product a batch of ", batch));
    }
    if (batch == 1) batch = given.batch;
    batched = batched || given.batched;
  }
  return batched ? Dims{batch, a.rows, b.columns} : Dims{a.rows, b.columns};
}

GemmPlan make_plan(Job& job, const Layout& a, const Layout& b, const Layout* c,
                   const GemmOptions& options) {
  const DType type = a.dtype();
  const Lacking lacking{a.rank() == 1, b.rank() == 1};
  check_operand(job, "A", a, type, {lacking.rows, false});
  check_operand(job, "B", b, type, {false, lacking.columns});
  if (c != nullptr) check_operand(job, "C", *c, type, lacking);
  const auto conjugates = [&](Transpose transpose) {
    if (transpose < Transpose::none || transpose > Transpose::conjugate_transpose) {
      job.reject(concat(static_cast<int>(transpose), " is not a Transpose"));
    }
    return transpose == Transpose::conjugate_transpose && is_complex(type);
  };
  const Factors factors{checked_factor(job, "alpha", options.alpha, type),
                        checked_factor(job, "beta", options.beta, type),
                        conjugates(options.trans_a), conjugates(options.trans_b)};
  if (c == nullptr && factors.beta != 0.0) job.reject("beta is not 0, and there is no C");
  if (!lacking.rows && !lacking.columns) {
    return {result_shape(job, {a, options.trans_a}, {b, options.trans_b}, c), lacking,
            options.trans_a, options.trans_b, factors};
  }
  // Transposing a vector changes nothing.
  const Transpose trans_a = lacking.rows ? Transpose::none : options.trans_a;
  const Transpose trans_b = lacking.columns ? Transpose::none : options.trans_b;
  const auto matrix_c = c != nullptr ? std::optional(lacking.restored(*c)) : std::nullopt;
  return {result_shape(job, {Lacking{lacking.rows, false}.restored(a), trans_a},
                       {Lacking{false, lacking.columns}.restored(b), trans_b},
                       matrix_c ? &*matrix_c : nullptr),
          lacking, trans_a, trans_b, factors};
}

Resident produce(Job& job, std::span<const Input> inputs, const GemmPlan& plan) {
  const auto recipe = [plan](Job& running, std::span<const ArrayView> views, const MutableView& c) {
    Product product = plan.product(views[0], views[1], c);
    if (views.size() > 2) product.old_c = plan.as_batch(plan.lacking.restored(views[2]));
    ProductStage stage(product);
    running.run(stage);
  };
  return job.produce(inputs, inputs.front().dtype(), plan.lacking.removed(plan.shape), recipe);
}

/// An operand that is not read may be a null pointer, and need not be brought anywhere.
ArrayView view_of(Job& job, const Input& input, bool read) {
  return read ? job.use(input) : ArrayView(nullptr, input);
}

/// Points `operand` at a copy if writing `c` could change it.
void set_aside(Job& job, ArrayView& operand, const ArrayView& c, std::optional<Array>& room) {
  if (!may_overlap(operand, c)) return;
  job.to_host(operand);
  const Dims& shape = operand.shape();
  const bool shared = operand.strides()[0] == 0;
  room.emplace(operand.dtype(), Dims{shared ? 1 : shape[0], shape[1], shape[2]});
  copy(operand.slice(0, 0, room->shape()[0]), *room);
  operand = {room->view().data(),
             Layout(operand.dtype(), shape, {shared ? 0 : shape[1] * shape[2], shape[2], 1})};
}

}  // namespace

Resident gemm(Runtime& runtime, const Input& a, const Input& b, const GemmOptions& options) {
  Job job(runtime, options.control, LOCUM_GEMM_KERNEL, a.dtype(), {a.shape(), b.shape()});
  return produce(job, std::array{a, b}, make_plan(job, a, b, nullptr, options));
}

Resident gemm(Runtime& runtime, const Input& a, const Input& b, const Input& c,
              const GemmOptions& options) {
  Job job(runtime, options.control, LOCUM_GEMM_KERNEL, a.dtype(),
          {a.shape(), b.shape(), c.shape()});
  const GemmPlan plan = make_plan(job, a, b, &c, options);
  const std::array inputs{a, b, c};
  return produce(job, std::span(inputs).first(plan.factors.beta == 0.0 ? 2 : 3), plan);
}

Report gemm_into(Runtime& runtime, const Input& a, const Input& b, const MutableView& c,
                 const GemmOptions& options) {
  Job job(runtime, options.control, LOCUM_GEMM_KERNEL, a.dtype(),
          {a.shape(), b.shape(), c.shape()});
  const GemmPlan plan = make_plan(job, a, b, &c, options);
  if (plan.shape.size() == 3 &&
      plan.shape[0] != Extent(plan.lacking.restored(c), Transpose::none).batch) {
    job.reject(concat("C holds one matrix, and the product is a batch of ", plan.shape[0]));
  }
  if (c.data() == nullptr && c.size() > 0) job.reject("C is a null pointer");
  const bool read = plan.factors.alpha != 0.0 && c.size() > 0;
  Product product = plan.product(view_of(job, a, read), view_of(job, b, read), c);
  if (overlaps_itself(product.c)) {
    job.reject(concat("the elements of C overlap: its shape is ", to_string(c.shape()),
                      ", and its strides are ", to_string(c.strides())));
  }
  std::optional<Array> copy_of_a;
  std::optional<Array> copy_of_b;
  if (read) {
    set_aside(job, product.a, product.c, copy_of_a);
    set_aside(job, product.b, product.c, copy_of_b);
  }
  ProductStage stage(product);
  job.run(stage, {.writes_callers_memory = true});
  return job.finish();
}

}  // namespace locum
