// GEMM of many shapes, from the host's arrays and from resident ones. The rate is operations.
#include "bench.hpp"
#include "gemm_problem.hpp"
#include "locum/text.hpp"

namespace locum::bench {
namespace products {
namespace {

using detail::concat;

/// Such as "gemm/host/f64/nt/100x64x64x64": the batch if there is one, and then m, n and k.
std::string name_of(const char* place, const GemmProblem& it) {
  return concat("gemm/", place, '/', to_string(it.type), '/', it.trans_a ? 't' : 'n',
                it.trans_b ? 't' : 'n', '/', it.batch > 1 ? concat(it.batch, 'x') : "", it.m, 'x',
                it.n, 'x', it.k);
}

void check(const GemmProblem& problem, const ArrayView& a, const ArrayView& b, const ArrayView& c) {
  if (!problem.is_product(a, b, c)) throw Wrong{"the product is wrong"};
}

/// From the caller's arrays into an existing one.
void add_on_host(const GemmProblem& problem) {
  add(name_of("host", problem), [=] {
    const auto a = std::make_shared<Array>(problem.make_a());
    const auto b = std::make_shared<Array>(problem.make_b());
    const auto c = std::make_shared<Array>(problem.type, Dims{problem.batch, problem.m, problem.n});
    return Subject{[=] { return gemm_into(runtime(), *a, *b, *c, problem.options()); },
                   [=] { check(problem, *a, *b, *c); }, problem.operations(), true};
  });
}

void add_resident(const GemmProblem& problem) {
  add(name_of("resident", problem), [=] {
    const Resident a = runtime().upload(problem.make_a());
    const Resident b = runtime().upload(problem.make_b());
    const auto c = std::make_shared<std::optional<Resident>>();
    const auto call = [=] {
      c->reset();
      return c->emplace(gemm(runtime(), a, b, problem.options())).report();
    };
    return Subject{call, [=] { check(problem, a.view(), b.view(), (*c)->view()); },
                   problem.operations(), true};
  });
}

}  // namespace
}  // namespace products

void add_gemm() {
  using namespace products;
  for (const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    for (const std::int64_t n : {32, 64, 127, 256, 513, 1024, 2048, 4096})
      add_on_host({type, n, n, n});
    for (const GemmProblem& problem :
         std::initializer_list<GemmProblem>{{type, 1000, 1000, 1000, 1, true, false},
                                            {type, 1000, 1000, 1000, 1, false, true},
                                            {type, 4096, 1, 4096},
                                            {type, 1, 4096, 4096},
                                            {type, 4096, 16, 4096},
                                            {type, 16, 4096, 4096},
                                            {type, 2048, 2048, 16},
                                            {type, 32, 32, 100'000, 1, true, false},
                                            {type, 8, 8, 8, 10'000},
                                            {type, 32, 32, 32, 1000}}) {
      add_on_host(problem);
    }
    for (const GemmProblem& problem :
         std::initializer_list<GemmProblem>{{type, 4096, 4096, 4096},
                                            {type, 4096, 4096, 4096, 1, true, false},
                                            {type, 4096, 4096, 4096, 1, false, true},
                                            {type, 4095, 4095, 4095},
                                            {type, 1024, 1024, 1024},
                                            {type, 64, 64, 64, 4096}}) {
      add_resident(problem);
    }
  }
  add_on_host({DType::f64, 8192, 8192, 8192});
}

}  // namespace locum::bench
