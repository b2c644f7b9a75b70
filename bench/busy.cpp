// Calls that are mostly transfers or round trips, beside the rate at which the host can copy.
//   LOCUM_BACKEND=opencl:gpu locum_busy [DIVISOR]
// DIVISOR makes the work that many times smaller.
#include <cstdio>
#include <random>

#include "expected.hpp"
#include "locum/thread_team.hpp"
#include "median.hpp"

namespace {

using namespace locum;
using bench::median_seconds;

void require(bool right, const char* what) {
  if (!right) throw bench::Wrong(std::string(what) + " is wrong");
}

template <class Real>
Array random_array(DType type, const Dims& shape) {
  Array array(type, shape);
  auto* const numbers = static_cast<Real*>(array.view().data());
  const std::int64_t count = array.size() * size_of(type) / std::int64_t{sizeof(Real)};
  detail::ThreadTeam(0).share(count, 1 << 16, [&](std::int64_t first, std::int64_t length) {
    std::minstd_rand random(first + 1);
    std::generate_n(numbers + first, length, [&] { return static_cast<Real>(random()) / 0x1p31F; });
  });
  return array;
}

class Rows {
 public:
  explicit Rows(std::int64_t divisor) : divisor_(divisor) {}

  void copy() const {
    const std::int64_t count = (std::int64_t{1} << 27) / divisor_;
    const Array from = random_array<double>(DType::f64, {count});
    Array to = random_array<double>(DType::f64, {count});
    detail::ThreadTeam team(0);
    const double seconds = median_seconds(5, [&] {
      team.copy(static_cast<const std::byte*>(from.view().data()),
                static_cast<std::byte*>(to.view().data()), 8 * count);
    });
    std::printf("| The host's copy | %.1f GB/s |\n", 8e-9 * static_cast<double>(count) / seconds);
  }

  void product() {
    const auto n = static_cast<std::int64_t>(8192 / std::sqrt(divisor_));
    const Array a = random_array<double>(DType::f64, {n, n});
    const Array b = random_array<double>(DType::f64, {n, n});
    Array c(DType::f64, {n, n});
    time("GEMM, f64", true, [&] { return gemm_into(runtime_, a, b, c); });
    const Resident last_row = gemm(cpu_, a.view().slice(0, n - 1, 1), b);
    for (std::int64_t j = 0; j < n; ++j) {
      const double found = c.values<double>()[(n - 1) * n + j];
      require(std::abs(found / last_row.values<double>()[j] - 1) < 1e-12, "the product");
    }
  }

  void sum() {
    const Array x = random_array<float>(DType::f32, {1'000'000'000 / divisor_});
    float found = 0;
    time("Sum, f32", false,
         [&] { return reduce_into(runtime_, Reduction::sum, x, MutableView(&found, Dims())); });
    require(found == reduce(cpu_, Reduction::sum, x).item<float>(), "the sum");
  }

  void exponential() {
    const Array x = random_array<double>(DType::c128, {(std::int64_t{1} << 26) / divisor_});
    Array y(DType::c128, x.shape());
    time("exp, c128", false, [&] { return evaluate_into(runtime_, "exp(x)", {{"x", x}}, y); });
    time("The same, into a new array", false, [&] {
      return evaluate(runtime_, "exp(x)", {{"x", x}}).report();
    });
    for (std::int64_t i = 0; i < x.size(); i += 997) {
      using Complex = std::complex<double>;
      require(abs(y.values<Complex>()[i] - exp(x.values<Complex>()[i])) < 1e-14, "exp");
    }
  }

  void chain(const char* name, Runtime& runtime) const {
    constexpr int calls = 1000;
    const Resident start = runtime.upload(random_array<double>(DType::f64, {100'000 / divisor_}));
    const double seconds = median_seconds(5, [&] {
      Resident x = start;
      for (int call = 0; call < calls; ++call) x = evaluate(runtime, x + 1);
      require(std::abs(x.values<double>()[7] - start.values<double>()[7] - calls) < 1e-9, name);
      bench::Expected{backend_}.check(x.report());
    });
    std::printf("| %s | %.1f us each |\n", name, seconds * 1e6 / calls);
  }

  void all() {
    copy();
    product();
    sum();
    exponential();
    chain("Dependent expressions", runtime_);
    Runtime deferred({.strict = true}, Deferred());
    chain("The same, deferred", deferred);
  }

 private:
  void time(const char* name, bool suits_matrix_units, const std::function<Report()>& call) {
    const bench::Expected expected{backend_, "", suits_matrix_units};
    expected.check_type(runtime_, call());
    call();
    const double seconds = median_seconds(5, [&] { expected.check(call()); });
    std::printf("| %s | %.1f ms |\n", name, seconds * 1e3);
  }

  std::int64_t divisor_;
  std::string backend_ = std::getenv("LOCUM_BACKEND");
  Runtime runtime_{{.strict = true}};
  Runtime cpu_{{.backend = "cpu"}};
};

}  // namespace

int main(int count, char** words) try {
  if (std::getenv("LOCUM_BACKEND") == nullptr) throw bench::Wrong("set LOCUM_BACKEND");
  Rows(count > 1 ? std::max(1, std::stoi(words[1])) : 1).all();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
