// The four programs and their known answers. The operands are whole numbers that fill most of the
// type's precision, so that every order of addition gives exactly the same result.
#include <limits>

#include "gemm/reference.hpp"
#include "gemm/stage.hpp"
#include "locum/tasks/gemm.h"
#include "random.hpp"

namespace locum::matmul {
namespace {

enum Order { by_rows, by_columns };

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

ArrayView in_order(const Array& array, Order order) {
  const Dims& shape = array.shape();
  if (order == by_rows) return array.view();
  return {array.view().data(), Layout(array.dtype(), shape, {shape[1] * shape[2], 1, shape[1]})};
}

struct Subject {
  Array a, b, c, old_c;
};

Case make_case(DType type, const Problem& problem) {
  const auto [name, batch, m, n, k, a_order, b_order, asked, separate_old_c] = problem;
  Factors factors = asked;
  if (!is_complex(type)) factors = {asked.alpha.real(), asked.beta.real()};
  detail::Random random(m * n);
  const std::int64_t wide = (std::int64_t{1} << (is_single(type) ? 18 : 47)) / (k + 8);
  const bool wide_a = m > n;
  const auto subject = std::make_shared<Subject>(
      Subject{filled(type, {batch, m, k}, wide_a ? wide : 3, random),
              filled(type, {batch, k, n}, wide_a ? 3 : wide, random),
              filled(type, {batch, m, n}, 0, random),
              filled(type, {batch, m, n}, factors.beta == 0.0 ? 0 : wide, random)});
  const Product product{in_order(subject->a, a_order), in_order(subject->b, b_order),
                        subject->c.view(), subject->old_c.view(), factors};
  Product run = product;
  if (!separate_old_c) {
    copy(subject->old_c, subject->c);
    run.old_c.reset();
  }
  const auto verify = [subject, product] {
    const Dims& shape = product.c.shape();
    Fault fault;
    for (std::int64_t i = 0; i < product.c.size() && !fault; ++i) {
      const Place place{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
      fault = compare(product.c, place, {reference(product, place).value, 0});
    }
    return fault;
  };
  return {name, std::make_shared<ProductStage>(run), verify};
}

std::vector<Case> cases(DType type) {
  const std::int64_t parts = is_complex(type) ? 2 : 1;
  const std::int64_t along = 128 / parts + 4;  // Past the largest tile, and aligned.
  const std::int64_t across = 8 * parts;
  const std::int64_t broad = 100 / parts;  // Reaches all the sums that a work-item holds.
  const std::complex<double> turn(2, -1);
  const std::array<Problem, 9> problems{{
      {"tall", 1, along, across, 20, by_rows, by_rows, {turn, 1, true, false}},
      {"tall, transposed", 1, along, across, 20, by_columns, by_columns, {1, 0}},
      {"wide", 1, across, along, 20, by_columns, by_rows, {-1, turn, false, true}, true},
      {"wide, transposed", 1, across, along, 20, by_rows, by_columns, {1, 0, true, true}},
      {"broad", 1, broad, broad, 1, by_rows, by_rows, {1, 0}},
      {"deep", 2, 2, 3, 520, by_rows, by_columns, {turn, -1, false, true}},
      {"a small batch", 3, 5, 7, 3, by_columns, by_rows, {turn, turn, true, false}, true},
      {"no terms", 1, 3, 2, 0, by_rows, by_rows, {1, turn}},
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
