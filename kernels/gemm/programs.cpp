// The four programs and their known answers.
// The operands are whole numbers that fill most of the type's precision, so that every order of
// addition gives exactly the same result.
#include <limits>

#include "gemm/reference.hpp"
#include "gemm/stage.hpp"
#include "locum/tasks/gemm.h"
#include "random.hpp"

namespace locum::matmul {
namespace {

enum Order {
  by_rows,
  by_columns,
  padded_rows,  ///< With NaN after each row.
  one_matrix,   ///< By rows, and the same for the whole batch.
};

struct Problem {
  const char* name;
  std::int64_t batch, m, n, k;
  Order a, b;
  Factors factors;
  bool separate_old_c = false;
};

/// Whole numbers up to `largest` in magnitude, or NaN if that is 0.
Array filled(DType type, const Dims& shape, std::int64_t largest, detail::Random& random) {
  Array array(type, shape);
  with_floating_type(type, [&]<class T>(T) {
    using Real = decltype(std::real(T{}));
    auto* parts = static_cast<Real*>(array.view().data());
    std::generate_n(parts, array.size() * (is_complex(type) ? 2 : 1), [&] {
      return largest == 0 ? std::numeric_limits<Real>::quiet_NaN()
                          : static_cast<Real>(random.below(2 * largest + 1) - largest);
    });
  });
  return array;
}

/// Lays out an operand's numbers. The view that is returned points into `memory`.
ArrayView in_order(const Array& numbers, Order order, Array& memory, detail::Random& random) {
  const Dims& shape = numbers.shape();
  const std::int64_t row = shape[2] + (order == padded_rows ? 3 : 0);
  const std::int64_t matrix = order == one_matrix ? 0 : shape[1] * row;
  const Dims strides = order == by_columns ? Dims{matrix, 1, shape[1]} : Dims{matrix, row, 1};
  memory = filled(numbers.dtype(), {shape[0], shape[1], row}, 0, random);
  const MutableView view(memory.view().data(), Layout(numbers.dtype(), shape, strides));
  const std::int64_t distinct = order == one_matrix ? 1 : shape[0];
  copy(numbers.view().slice(0, 0, distinct), view.slice(0, 0, distinct));
  return view;
}

/// Sends C to the device even where the task only writes it. A plugin that reads it then finds the
/// NaN that the case put there, and not whatever its memory happened to hold.
class StageThatSendsC final : public ProductStage {
 public:
  using ProductStage::ProductStage;

  std::unique_ptr<detail::Ticket> take(const Work& limit) override {
    auto ticket = ProductStage::take(limit);
    if (ticket) ticket->task.operands[LOCUM_GEMM_C].access = Access::update;
    return ticket;
  }
};

struct Matrices {
  Array a, b, c, old_c;
};

Case make_case(DType type, const Problem& problem) {
  const auto [name, batch, m, n, k, a_order, b_order, asked, separate_old_c] = problem;
  Factors factors = asked;
  if (!is_complex(type)) factors = {asked.alpha.real(), asked.beta.real()};
  detail::Random random(m * n);
  const std::int64_t wide = (std::int64_t{1} << (is_single(type) ? 18 : 47)) / (k + 8);
  const bool wide_a = m > n;
  const auto held = std::make_shared<Matrices>();
  held->c = filled(type, {batch, m, n}, 0, random);
  held->old_c = filled(type, {batch, m, n}, factors.beta == 0.0 ? 0 : wide, random);
  const Array a = filled(type, {batch, m, k}, wide_a ? wide : 3, random);
  const Array b = filled(type, {batch, k, n}, wide_a ? 3 : wide, random);
  const Product product{in_order(a, a_order, held->a, random),
                        in_order(b, b_order, held->b, random), held->c.view(), held->old_c.view(),
                        factors};
  Product run = product;
  if (!separate_old_c) {
    copy(held->old_c, held->c);
    run.old_c.reset();
  }
  const auto verify = [held, product] {
    const Dims& shape = product.c.shape();
    Fault fault;
    for (std::int64_t i = 0; i < product.c.size() && !fault; ++i) {
      const Place place{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
      fault = compare(product.c, place, {reference(product, place).value, 0});
    }
    return fault;
  };
  return {name, std::make_shared<StageThatSendsC>(run), verify};
}

std::vector<Case> cases(DType type) {
  const std::int64_t parts = is_complex(type) ? 2 : 1;
  const std::int64_t along = 128 / parts + 4;  // Past the largest tile, and aligned.
  const std::int64_t across = 8 * parts;
  const std::int64_t broad = 100 / parts;  // Reaches all the sums that a work-item holds.
  const std::complex<double> turn(2, -1);
  const std::array<Problem, 15> problems{{
      {"tall", 1, along, across, 20, by_rows, by_rows, {turn, 1, true, false}},
      {"tall, transposed", 1, along, across, 20, by_columns, by_columns, {1, 0}},
      {"wide", 1, across, along, 20, by_columns, by_rows, {-1, turn, false, true}, true},
      {"wide, transposed", 1, across, along, 20, by_rows, by_columns, {1, 0, true, true}},
      {"broad", 1, broad, broad, 1, by_rows, by_rows, {1, 0}},
      {"deep", 2, 2, 3, 520, by_rows, by_columns, {turn, -1, false, true}},
      {"a small batch", 3, 5, 7, 3, by_columns, by_rows, {turn, turn, true, false}, true},
      {"no terms", 1, 3, 2, 0, by_rows, by_rows, {1, turn}},
      {"no terms and no beta", 2, 3, 2, 0, by_rows, by_rows, {1, 0}},
      {"no terms, into another C", 1, 2, 3, 0, by_rows, by_rows, {1, 1}, true},
      {"a deep row", 1, 1, 5, 520, by_rows, padded_rows, {turn, 0}},
      {"a column", 1, 7, 1, 5, padded_rows, by_rows, {-1, 0}},
      {"one A for a batch", 3, 4, 5, 2, one_matrix, by_columns, {turn, 0}},
      {"imaginary factors", 2, 3, 4, 2, by_rows, one_matrix, {{0, 1}, {0, -2}}},
      {"a ragged batch", 2, 33, 35, 3, by_rows, by_rows, {turn, turn, false, true}},
  }};
  std::vector<Case> made;
  made.reserve(problems.size());
  for (const Problem& problem : problems) made.push_back(make_case(type, problem));
  return made;
}

using Programs = std::array<Program, 4>;

/// They are never destroyed, because a host's own static destructors may multiply.
const Programs& make_programs() {
  Programs& programs = *new Programs;
  for (std::size_t i = 0; const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    programs[i] = {LOCUM_GEMM_KERNEL, std::string(to_string(type)), [=] { return cases(type); }};
    register_program(programs[i++]);
  }
  return programs;
}

const Programs& programs = make_programs();

}  // namespace

const Program& program_for(DType type) {
  return programs[(is_complex(type) ? 2 : 0) + (is_single(type) ? 0 : 1)];
}

}  // namespace locum::matmul
