// What Netlib's testers miss. The library reads its settings once, so each test is in a child.

#include <atomic>
#include <cfenv>
#include <cmath>
#include <complex>
#include <fstream>
#include <limits>
#include <thread>

#include "support/harness.hpp"

extern "C" {
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void cblas_zgemm(int, int, int, int, int, int, const void*, const void*, int, const void*, int,
                 const void*, void*, int);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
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
const std::string anywhere = "LOCUM_BACKEND=auto";

/// C = op(A) op(B), all square, through the Fortran name and with no lengths of strings.
void square(const char* trans_a, const char* trans_b, int n, const double* a, const double* b,
            double* c) {
  const double one = 1, zero = 0;
  dgemm_(trans_a, trans_b, &n, &n, &n, &one, a, &n, b, &n, &zero, c, &n);
}

bool squares_ones(int n) {
  const std::vector<double> ones(static_cast<std::size_t>(n) * n, 1);
  std::vector<double> c(ones.size(), NAN);
  square("N", "N", n, ones.data(), ones.data(), c.data());
  return c == std::vector<double>(c.size(), n);
}

void expect_on_both_paths(const std::function<bool()>& action) {
  EXPECT_THAT(log_of(on_cpu, action), IsEmpty());
  EXPECT_THAT(log_of(anywhere, action), IsEmpty());
}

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
  expect_on_both_paths(rules);
}

TEST(Cblas, ConjugatesWithoutTransposingAsOpenBlasDoes) {
  const auto conjugates = [] {
    const std::complex<double> one = 1, zero = 0, a[] = {{1, 1}, {0, 2}}, b[] = {3, 4};
    std::complex<double> c;
    cblas_zgemm(row_major, conj_no_trans, no_trans, 1, 1, 2, &one, a, 2, b, 1, &zero, &c, 1);
    return c == std::complex<double>(3, -11);
  };
  expect_on_both_paths(conjugates);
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

TEST(Cblas, FortransLettersHaveEitherCase) {
  expect_on_both_paths([] {
    const double a[] = {1, 2, 3, 4};
    std::vector<double> first(4), second(4);
    square("transpose", "no", 2, a, a, first.data());
    square("N", "c", 2, a, a, second.data());
    return first == std::vector<double>{5, 11, 11, 25} &&
           second == std::vector<double>{10, 14, 14, 20};
  });
}

TEST(Cblas, WithoutAHandlerFortransBadArgumentIsLogged) {
  const auto refused = [] {
    double c = 7;
    square("N", "R", 1, &c, &c, &c);
    return c == 7;
  };
  EXPECT_THAT(log_of(anywhere, refused), HasSubstr("parameter 2 to DGEMM"));
}

TEST(Cblas, TheResultMayOverlapAnOperand) {
  expect_on_both_paths([] {
    std::vector<double> ones(81, 1);
    square("N", "N", 9, ones.data(), ones.data(), ones.data());
    return ones == std::vector<double>(81, 9);
  });
}

TEST(Cblas, SmallProductsKeepInfinitiesNansAndSigns) {
  const auto kept = [] {
    const std::complex<double> one = 1;
    std::complex<double> c(INFINITY, 2);
    cblas_zgemm(row_major, no_trans, no_trans, 1, 1, 1, &one, &one, 1, &one, 1, &one, &c, 1);
    return c == std::complex<double>(INFINITY, 2) && std::isnan(product(1, INFINITY, 0, 0, 0)) &&
           std::signbit(product(0, 1, 1, -1, 0)) && !std::signbit(product(0, 1, 1, 0, -1)) &&
           product(NAN, 1, 1, 2, 3, 0) == 6;
  };
  EXPECT_THAT(log_of(anywhere, kept), IsEmpty());
}

TEST(Cblas, IgnoresAndKeepsTheHostsFloatMode) {
  expect_on_both_paths([] {
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    trap_float_errors(true);
    const double rounded = product(1, 1, 1, 1, 0x1p-60);
    const double overflowed = product(1, 0x1p1000, 0x1p1000, 0, 0);
    return std::fetestexcept(FE_ALL_EXCEPT) == 0 && std::fegetround() == FE_UPWARD &&
           rounded == 1 && overflowed == std::numeric_limits<double>::infinity();
  });
}

TEST(Cblas, OnlyASettingOrALargeProductStartsTheRuntime) {
  const ScopedVariable witness("LOCUM_TIMEOUT=never");  // A runtime complains of this.
  const auto small = [] { return squares_ones(4); };
  for (const char* setting : {"LOCUM_BACKEND= Auto", "LOCUM_STRICT=0", "LOCUM_LOG=error"})
    EXPECT_THAT(log_of(setting, small), IsEmpty()) << setting;
  for (const char* setting : {"LOCUM_BACKEND=cpu", "LOCUM_STRICT=1", "LOCUM_LOG=debug"})
    EXPECT_THAT(log_of(setting, small), HasSubstr("LOCUM_TIMEOUT")) << setting;
  EXPECT_THAT(log_of(anywhere, [] { return squares_ones(64); }), HasSubstr("LOCUM_TIMEOUT"));
}

#ifndef _WIN32
TEST(Cblas, AChildMultipliesWhileItsParentDoes) {
  const auto forks = [] {
    const auto both_sizes = [] { return squares_ones(4) && squares_ones(200); };
    if (!both_sizes()) return false;
    std::atomic<bool> done = false;
    const std::jthread busy([&] {
      while (!done) both_sizes();
    });
    for (int i = 0; i < 5; ++i) expect_in_child(both_sizes);
    done = true;
    return !testing::Test::HasFailure();
  };
  EXPECT_THAT(log_of(anywhere, forks), IsEmpty());
}
#endif

}  // namespace
}  // namespace locum::test
