// Matrix profiles of easy and hard series, and their kin: extending, batches and search.
#include "locum/tasks/matrix_profile.h"

#include <numeric>

#include "bench.hpp"
#include "locum/text.hpp"
#include "support/series.hpp"

namespace locum::bench {
namespace {

using detail::concat;
using Values = std::vector<double>;

bool is_near(double distance, double squared) {
  return distance == std::sqrt(squared) ||
         std::abs(distance - std::sqrt(squared)) < 1e-7 * (1 + distance);
}

/// Checks two rows against every window, or as many as a moment allows.
void check_rows(const Values& series, const Profile& profile, bool f32) {
  const test::Windows windows(series, profile.window, profile.raw);
  const std::int64_t stride = 1 + windows.count() * profile.window / 5'000'000;
  for (const std::int64_t row : {windows.count() / 3, windows.count() - 1}) {
    const auto shape = windows.shape(row);
    const std::int64_t neighbor = profile.neighbor[row];
    const double found =
        neighbor < 0 ? test::inf : test::squared_distance(shape, windows.shape(neighbor));
    bool right = is_near(profile.distance[row], found);
    for (std::int64_t j = 0; j < windows.count() && right && !shape.empty(); j += stride) {
      if (std::abs(j - row) <= profile.exclusion) continue;
      const double other = test::squared_distance(shape, windows.shape(j));
      right = found <= other + test::allowed_excess(other, shape, f32, profile.raw);
    }
    if (!right) throw Wrong{concat("row ", row, " is wrong")};
  }
}

template <class T>
void add_profile(std::string_view form, std::string_view kind, int power, std::int64_t window) {
  add(concat(form, '/', kind, '/', to_string(dtype_of<T>), "/n=2^", power, "/m=", window), [=] {
    const auto made = test::make_series(kind, std::int64_t{1} << power, window);
    const auto series = std::make_shared<std::vector<T>>(made.begin(), made.end());
    const auto profile = std::make_shared<Profile>();
    const auto call = [=] {
      *profile = matrix_profile(
          runtime(), *series,
          {.window = window, .raw = form == "raw", .left_right = form == "left-right"});
      return profile->report;
    };
    const auto check = [=] {
      check_rows({series->begin(), series->end()}, *profile, sizeof(T) == 4);
    };
    constexpr double flops_per_cell = 6;
    return Subject{call, check, flops_per_cell * std::ldexp(0.5, 2 * power),
                   form != "raw" && window >= LOCUM_MP_LONG_WINDOW};
  });
}

/// The last `more` samples are new.
void add_extend(int power, std::int64_t more) {
  add(concat("extend/n=2^", power, "/new=", more), [=] {
    const auto series =
        std::make_shared<Values>(test::make_series("walk", std::int64_t{1} << power, 256));
    const auto earlier = std::make_shared<Profile>(matrix_profile(
        runtime(), std::span(*series).first(series->size() - more), {.window = 256}));
    const auto profile = std::make_shared<Profile>();
    const auto call = [=] { return (*profile = extend(runtime(), *earlier, *series)).report; };
    return Subject{call, [=] { check_rows(*series, *profile, false); }, 0, true};
  });
}

void add_many(std::int64_t count, std::int64_t length) {
  add(concat("profiles/", count, "x", length), [=] {
    const auto series = std::make_shared<Values>(test::make_series("walk", count * length, 32));
    const auto profiles = std::make_shared<std::vector<Profile>>();
    const auto call = [=] {
      *profiles =
          matrix_profiles(runtime(), ArrayView(series->data(), {count, length}), {.window = 32});
      return profiles->front().report;
    };
    return Subject{call, [=] {
                     check_rows({series->end() - length, series->end()}, profiles->back(), false);
                   }};
  });
}

/// Checks one row of each layer. `distances(i, j)` gives a pair's distance in each of them.
template <class Distances>
void check_layers(const LayeredProfile& profile, bool ranked, const Distances& distances) {
  const std::int64_t count = std::ssize(profile.distance);
  const std::int64_t row = count / 3;
  std::vector<std::size_t> nearer(profile.layers());
  for (std::int64_t j = 0; j < count; j += 1 + count / 8192) {
    if (std::abs(j - row) <= profile.exclusion) continue;
    const Values rival = distances(row, j);
    for (std::size_t k = 0; k < nearer.size(); ++k) {
      nearer[k] += rival[k] < profile.layer(k).distance[row] - 1e-4 ? 1 : 0;
    }
  }
  for (std::size_t k = 0; k < nearer.size(); ++k) {
    const Neighbors& layer = profile.layer(k);
    if (nearer[k] > (ranked ? k : 0) || layer.neighbor[row] < 0 ||
        !is_near(layer.distance[row], std::pow(distances(row, layer.neighbor[row])[k], 2))) {
      throw Wrong{concat("layer ", k, " is wrong")};
    }
  }
}

double distance_between(const Values& series, std::int64_t window, std::int64_t i, std::int64_t j) {
  const auto shape = [&](std::int64_t at) {
    return test::Windows(Values(series.begin() + at, series.begin() + at + window), window)
        .shape(0);
  };
  return std::sqrt(test::squared_distance(shape(i), shape(j)));
}

void add_neighbors(int power, std::int64_t count) {
  add(concat("neighbors/k=", count, "/n=2^", power, "/m=256"), [=] {
    const auto series =
        std::make_shared<Values>(test::make_series("walk", std::int64_t{1} << power, 256));
    const auto found = std::make_shared<LayeredProfile>();
    const auto call = [=] {
      return (*found = nearest_neighbors(runtime(), *series, {256, count})).report;
    };
    const auto check = [=] {
      check_layers(*found, true, [&](std::int64_t i, std::int64_t j) {
        return Values(found->layers(), distance_between(*series, 256, i, j));
      });
    };
    return Subject{call, check, 0, true};
  });
}

void add_columns(int power, std::int64_t columns) {
  add(concat("columns/d=", columns, "/n=2^", power, "/m=128"), [=] {
    const std::int64_t length = std::int64_t{1} << power;
    const auto table = std::make_shared<Values>(test::make_series("walk", columns * length, 128));
    const auto found = std::make_shared<LayeredProfile>();
    const auto call = [=] {
      const ArrayView rows(table->data(), {columns, length});
      return (*found = multi_profile(runtime(), rows, {.window = 128})).report;
    };
    const auto means = [=](std::int64_t i, std::int64_t j) {
      Values all;
      for (std::int64_t first = 0; first < columns * length; first += length) {
        all.push_back(distance_between(*table, 128, first + i, first + j));
      }
      std::ranges::sort(all);
      std::partial_sum(all.begin(), all.end(), all.begin());
      for (std::size_t k = 0; k < all.size(); ++k) all[k] /= static_cast<double>(k + 1);
      return all;
    };
    return Subject{call, [=] { check_layers(*found, false, means); }};
  });
}

void add_search(std::int64_t window) {
  add(concat("search/n=10^7/m=", window), [=] {
    constexpr std::int64_t length = 10'000'000;
    const auto series = std::make_shared<Values>(test::make_series("walk", length, window));
    const Values query = test::make_series("walk", window, window, 2);
    const auto found = std::make_shared<Search>();
    const auto call = [=] {
      return (*found = search(runtime(), *series, query, {.top = 10})).report;
    };
    const auto check = [=] {
      const test::Windows windows(*series, window);
      const auto pattern = test::Windows(query, window).shape(0);
      for (std::int64_t i = 0; i < windows.count(); i += 9973) {
        if (!is_near(found->distance[i], test::squared_distance(windows.shape(i), pattern)) ||
            found->distance[i] < found->matches.at(0).distance) {
          throw Wrong{concat("window ", i, " is wrong")};
        }
      }
    };
    return Subject{call, check, 2 * static_cast<double>(length * window)};
  });
}

}  // namespace

void add_matrix_profile() {
  for (const int power : {10, 14, 16, 17, 19, 20, 22}) {
    for (const std::int64_t window : {8, 32, 64, 128, 256, 4096}) {
      if (window > std::int64_t{1} << power) continue;
      for (const std::string_view kind : test::series_kinds) {
        for (const std::string_view form : {"profile", "left-right", "raw"}) {
          add_profile<double>(form, kind, power, window);
          add_profile<float>(form, kind, power, window);
        }
      }
    }
  }
  for (const std::int64_t more : {1, 1000, 10'000}) add_extend(17, more);
  add_many(4096, 512);
  for (const int power : {16, 20}) {
    for (const std::int64_t count : {1, 5}) add_neighbors(power, count);
  }
  for (const int power : {14, 17}) add_columns(power, 8);
  add_search(64);
  add_search(1024);
}

}  // namespace locum::bench
