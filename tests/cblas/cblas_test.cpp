// What Netlib's testers miss. The library reads its settings once, so each test is in a child.

#include <cmath>
#include <complex>
#include <fstream>
#include <thread>

#include "support/harness.hpp"

extern "C" {
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void cblas_zgemm(int, int, int, int, int, int, const void*, const void*, int, const void*, int,
                 const void*, void*, int);
}

namespace locum::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

enum { row_major = 101, column_major, no_trans = 111, trans, conj_trans, conj_no_trans };

double product(double alpha, double a, double b, double beta, double c, int k = 1) {
  cblas_dgemm(column_major, no_trans, no_trans, 1, 1, k, alpha, &a, 1, &b, 1, beta, &c, 1);
  return c;
}

/// What `action` logs, with this setting.
std::string log_of(const std::string& setting, const std::function<bool()>& action) {
  const auto path = scratch_folder("cblas") / "log";
  expect_in_child([&] {
    const ScopedVariable variable(setting);
    return std::freopen(path.string().c_str(), "w", stderr) != nullptr && action() &&
           std::fflush(stderr) == 0;
  });
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

const std::string on_cpu = "LOCUM_BACKEND=cpu";

TEST(Cblas, ReadsOnlyWhatBlasReads) {
  const auto rules = [] {
    const double column[] = {1, 2, 3};
    const double two = 2;
    std::vector<double> c(3, NAN);
    cblas_dgemm(row_major, no_trans, no_trans, 3, 1, 1, 1, column, 1, &two, 1, 0, c.data(), 1);
    cblas_dgemm(row_major, no_trans, no_trans, 3, 1, 1, 0, nullptr, 1, nullptr, 1, 2, c.data(), 1);
    return product(1, 2, 3, 0, NAN) == 6 && product(1, NAN, NAN, 2, 3, 0) == 6 &&
           product(0, NAN, 1, 1, 3) == 3 && c == std::vector<double>{4, 8, 12};
  };
  EXPECT_THAT(log_of(on_cpu, rules), IsEmpty());
}

TEST(Cblas, ConjugatesWithoutTransposingAsOpenBlasDoes) {
  const auto conjugates = [] {
    const std::complex<double> one = 1, zero = 0, a[] = {{1, 1}, {0, 2}}, b[] = {3, 4};
    std::complex<double> c;
    cblas_zgemm(row_major, conj_no_trans, no_trans, 1, 1, 2, &one, a, 2, b, 1, &zero, &c, 1);
    return c == std::complex<double>(3, -11);
  };
  EXPECT_THAT(log_of(on_cpu, conjugates), IsEmpty());
}

TEST(Cblas, WithoutAHandlerABadArgumentIsLogged) {
  const auto refused = [] {
    std::vector<double> c(4, 7);
    cblas_dgemm(row_major, no_trans, no_trans, 2, 2, 2, 1, c.data(), 1, c.data(), 2, 0, c.data(),
                2);
    return c == std::vector<double>(4, 7);
  };
  EXPECT_THAT(log_of(on_cpu, refused), HasSubstr("parameter 9 to cblas_dgemm, lda"));
}

TEST(Cblas, FinishesWhateverTheSettings) {
  const auto right = [] { return product(2, 3, 4, 5, 6) == 54; };
  const ScopedVariable strict("LOCUM_STRICT=1");
  EXPECT_THAT(log_of("LOCUM_BACKEND=nonesuch", right), HasSubstr("nonesuch"));
  EXPECT_THAT(log_of("LOCUM_BACKEND=cpu:7", right), HasSubstr("cpu:7"));
}

TEST(Cblas, ManyThreadsMayCallFirst) {
  const auto together = [] {
    std::vector<double> results(8);
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (double& result : results) threads.emplace_back([&] { result = product(1, 2, 3, 0, 0); });
    threads.clear();
    return results == std::vector<double>(8, 6);
  };
  EXPECT_THAT(log_of(on_cpu, together), IsEmpty());
}

}  // namespace
}  // namespace locum::test
