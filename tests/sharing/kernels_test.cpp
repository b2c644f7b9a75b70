// Each built-in kernel, shared among the devices that LOCUM_BACKEND joins.
#include <cmath>
#include <random>

#include "locum/locum.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

using Values = std::vector<double>;

/// Small whole numbers, so that any order of adding them is exact.
Values whole_numbers(std::size_t count, unsigned seed) {
  Values values(count);
  std::minstd_rand random(seed);
  for (double& value : values) value = static_cast<double>(random() % 17) - 8;
  return values;
}

Values random_walk(std::size_t count) {
  Values values(count);
  std::minstd_rand random(1);
  double sum = 0;
  for (double& value : values) value = sum += std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

class Shared : public testing::Test {
 protected:
  /// Repeats the call, which checks its own result, until it has thrice been shared.
  static void until_shared(const std::function<Report()>& call) {
    int shared = 0;
    for (int calls = 0; shared < 3 && !HasFailure(); ++calls) {
      ASSERT_LT(calls, 40);
      const Report report = call();
      for (const Attempt& attempt : report.attempts) {
        EXPECT_THAT(attempt.outcome,
                    testing::AnyOf(Outcome::ok, Outcome::out_of_memory, Outcome::timed_out))
            << attempt.message;
      }
      auto share = shares(report);
      EXPECT_EQ(share.count("cpu:0"), 0);
      for (const auto& entry : share) EXPECT_LE(entry.second, share[report.device] + 1e-6);
      shared += share.size() > 1;
    }
  }

  static Runtime& runtime() {
    static Runtime shared(
        {.strict = true, .plugin_path = {{LOCUM_TEST_PLUGINS}}, .log_level = LogLevel::error});
    return shared;
  }

  Runtime alone{{.backend = "cpu", .strict = true}};
};

TEST_F(Shared, ASumKeepsItsBits) {
  const Values x = random_walk(6'000'011);
  const double expected = reduce(alone, Reduction::sum, x).item<double>();
  until_shared([&] {
    const Resident sum = reduce(runtime(), Reduction::sum, x);
    EXPECT_EQ(sum.item<double>(), expected);
    return sum.report();
  });
}

TEST_F(Shared, SumsAlongEachAxis) {
  const Values x = whole_numbers(std::size_t{7} * 3001 * 211, 1);
  const std::pair<ArrayView, int> cases[] = {{{x.data(), {7, 3001, 211}}, 0},
                                             {{x.data(), {7, 3001, 211}}, 2},
                                             {{x.data(), {7, 633'211}}, 1},
                                             {{x.data(), {633'211, 7}}, 0}};
  for (const auto& one : cases) {
    const Resident expected = reduce(alone, Reduction::sum, one.first, {.axis = one.second});
    until_shared([&] {
      const Resident sums = reduce(runtime(), Reduction::sum, one.first, {.axis = one.second});
      EXPECT_TRUE(std::ranges::equal(sums.values<double>(), expected.values<double>()));
      return sums.report();
    });
  }
}

TEST_F(Shared, AnExpressionInPlaceChangesEachElementOnce) {
  constexpr std::int64_t rows = 1500, columns = 1001;
  const Values before = whole_numbers(rows * columns, 2);
  until_shared([&] {
    Values x = before;
    const MutableView all_but_a_column(x.data(), {rows, columns - 1}, {columns, 1});
    Report report =
        evaluate_into(runtime(), "x + 1", {{"x", ArrayView(all_but_a_column)}}, all_but_a_column);
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < rows * columns; ++i)
      wrong += x[i] != before[i] + (i % columns == columns - 1 ? 0 : 1);
    EXPECT_EQ(wrong, 0);
    return report;
  });
}

TEST_F(Shared, AProductAddsEachTermOnce) {
  for (const Dims& sizes : {Dims{700, 530, 300}, Dims{40, 90, 30'000}}) {
    const std::int64_t m = sizes[0], n = sizes[1], k = sizes[2];
    const Values a = whole_numbers(m * k, 3), b = whole_numbers(k * n, 4),
                 old = whole_numbers(m * n, 5);
    const auto product = [&](Runtime& on, Values& c) {
      return gemm_into(on, ArrayView(a.data(), {m, k}), ArrayView(b.data(), {k, n}),
                       MutableView(c.data(), {m, n}), {.beta = 3});
    };
    Values expected = old;
    product(alone, expected);
    until_shared([&] {
      Values c = old;
      Report report = product(runtime(), c);
      EXPECT_TRUE(c == expected);
      return report;
    });
  }
}

void expect_near(const Values& found, const Values& expected) {
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-6; };
  EXPECT_TRUE(std::ranges::equal(found, expected, near));
}

TEST_F(Shared, AMatrixProfileVisitsEveryCell) {
  const Values series = random_walk(8000);
  const Profile expected = matrix_profile(alone, series, {.window = 50});
  until_shared([&] {
    const Profile profile = matrix_profile(runtime(), series, {.window = 50});
    expect_near(profile.distance, expected.distance);
    return profile.report;
  });
}

}  // namespace
}  // namespace locum::test
