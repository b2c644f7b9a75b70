#include "bench.hpp"
#include "locum/text.hpp"
#include "support/series.hpp"

namespace locum::bench {
namespace {

using detail::concat;

/// Checks two rows against every window, or as many as a second allows.
template <class T>
void check_rows(const std::vector<T>& series, const Profile& profile) {
  const test::Windows windows(series, profile.window);
  const std::int64_t stride = 1 + windows.count() * profile.window / 50'000'000;
  for (const std::int64_t row : {windows.count() / 3, windows.count() - 1}) {
    const auto shape = windows.shape(row);
    const std::int64_t neighbor = profile.neighbor[row];
    const double found =
        neighbor < 0 ? test::inf : test::squared_distance(shape, windows.shape(neighbor));
    const double claimed = profile.distance[row];
    bool right = claimed == std::sqrt(found) || std::abs(claimed - std::sqrt(found)) < 1e-7;
    for (std::int64_t j = 0; j < windows.count() && right; j += stride) {
      if (std::abs(j - row) <= (profile.window + 3) / 4) continue;
      const double other = test::squared_distance(shape, windows.shape(j));
      right = found <= other + test::allowed_excess(other, profile.window, sizeof(T) == 4);
    }
    if (!right) throw Wrong{concat("row ", row, " is wrong")};
  }
}

template <class T>
void add_profile(std::string_view kind, int power, std::int64_t window) {
  add(concat("profile/", kind, '/', to_string(dtype_of<T>), "/n=2^", power, "/m=", window), [=] {
    const auto made = test::make_series(kind, std::int64_t{1} << power, window);
    const auto series = std::make_shared<std::vector<T>>(made.begin(), made.end());
    const auto profile = std::make_shared<Profile>();
    const auto call = [=] {
      *profile = matrix_profile(runtime(), *series, {.window = window});
      return profile->report;
    };
    return Subject{call, [=] { check_rows(*series, *profile); }, std::ldexp(0.5, 2 * power)};
  });
}

}  // namespace

void add_matrix_profile() {
  for (const int power : {10, 14, 16, 17, 20, 22}) {
    for (const std::int64_t window : {8, 256, 4096}) {
      if (window > std::int64_t{1} << power) continue;
      for (const std::string_view kind : std::span(test::series_kinds).first(7)) {
        add_profile<double>(kind, power, window);
        add_profile<float>(kind, power, window);
      }
    }
  }
}

}  // namespace locum::bench
