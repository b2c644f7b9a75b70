// Streams, against brute force in extended precision.
#include "locum/stream.hpp"

#include <random>

#include "locum/text.hpp"
#include "support/harness.hpp"
#include "support/series.hpp"

namespace locum::test {
namespace streams {
namespace {

/// Checks each window in the history against all that were ever in it at the same time.
/// `series` holds the samples from the index `start` on.
void expect_right(Stream& stream, const StreamOptions& options, const std::vector<double>& series,
                  std::int64_t start = 0) {
  const auto shapes = Windows(series, options.window, options.raw).shapes();
  const std::int64_t exclusion = (options.window + 3) / 4;
  const std::int64_t reach = options.history.value_or(INT32_MAX) - options.window;
  const Neighbors nearest = stream.nearest();
  const Neighbors left = stream.left();
  const std::int64_t first = stream.first() - start;
  ASSERT_EQ(std::ssize(left.distance), std::ssize(shapes) - first);
  for (std::int64_t row = first; row < std::ssize(shapes); ++row) {
    const auto expect_rank = [&](std::vector<double> squares, std::int64_t rank,
                                 const Neighbors& found, std::int64_t cell) {
      squares.resize(squares.size() + options.neighbors, inf);
      std::nth_element(squares.begin(), squares.begin() + rank, squares.end());
      ASSERT_EQ(found.neighbor[cell] < 0, squares[rank] == inf) << row;
      if (found.neighbor[cell] < 0) return;
      const double square = squared_distance(shapes[row], shapes.at(found.neighbor[cell] - start));
      ASSERT_GT(std::abs(found.neighbor[cell] - start - row), exclusion);
      ASSERT_NEAR(found.distance[cell], std::sqrt(square),
                  1e-9 * std::sqrt(square) + (options.raw ? 0 : 1e-12));
      ASSERT_LE(square,
                squares[rank] + allowed_excess(squares[rank], shapes[row], false, options.raw))
          << row;
    };
    std::vector<double> squares;
    for (std::int64_t other = std::max<std::int64_t>(row - reach, 0); other < row - exclusion;
         ++other) {
      squares.push_back(squared_distance(shapes[row], shapes[other]));
    }
    expect_rank(squares, 0, left, row - first);
    for (std::int64_t other = row + exclusion + 1; other < std::ssize(shapes); ++other) {
      squares.push_back(squared_distance(shapes[row], shapes[other]));
    }
    for (std::int64_t rank = 0; rank < options.neighbors; ++rank) {
      expect_rank(squares, rank, nearest, (row - first) * options.neighbors + rank);
    }
    if (testing::Test::HasFailure()) return;
  }
}

TEST(Stream, IsRightOnEveryKindOfSeries) {
  for (const std::string_view kind : series_kinds) {
    for (const StreamOptions& options :
         {StreamOptions{.window = 16},
          {.window = 9, .history = 100, .neighbors = 3},
          {.window = 16, .history = 180, .neighbors = 2, .raw = true}}) {
      SCOPED_TRACE(detail::concat(kind, ", ", options.neighbors, " neighbours"));
      const std::vector<double> series = make_series(kind, 240, options.window);
      Stream stream(options);
      stream.push(series);
      expect_right(stream, options, series);
    }
  }
}

TEST(Stream, IsRightAtAnyOffsetAndScale) {
  for (const auto& [scale, offset, spike] : std::vector<std::array<double, 3>>{
           {1, 1e12, 1e12}, {1, 0, 1e9}, {1, 1e9, nan}, {1e300, 0, -1.7e308}, {1e-300, 0, 1e300}}) {
    std::vector<double> series = uniform(200);
    for (double& value : series) value = value * scale + offset;
    series[50] = spike;
    if (!std::isnormal(static_cast<long double>(scale) * scale)) continue;  // For the reference.
    Stream stream({.window = 16});
    stream.push(series);
    expect_right(stream, {.window = 16}, series);
  }
}

TEST(Stream, DoesNotDriftInTenMillionSamples) {
#ifdef LOCUM_SMALL_TESTS
  constexpr std::int64_t count = 200'000;
#else
  constexpr std::int64_t count = 10'000'000;
#endif
  const StreamOptions options{.window = 8, .history = 24};
  Stream stream(options);
  std::minstd_rand random(1);
  std::vector<double> tail;
  for (std::int64_t at = 0; at < count; ++at) {
    const double sample = 1e6 + static_cast<double>(random()) * (at % 100'000 == 5 ? 1 : 1e-9);
    stream.push(sample);
    if (at >= count - 100) tail.push_back(sample);
  }
  expect_right(stream, options, tail, count - 100);
}

TEST(Stream, GoesOnFromItsState) {
  const StreamOptions options{.window = 12, .history = 100, .neighbors = 2};
  const std::vector<double> series = make_series("gaps", 300, 12);
  Stream stream(options);
  stream.push(std::span(series).first(250));
  Stream resumed(options, {stream.first(), stream.samples(), stream.constant(), stream.nearest(),
                           stream.left()});
  resumed.push(std::span(series).subspan(250));
  expect_right(resumed, options, series);
}

TEST(Stream, PrefersTheLatestOfExactCopies) {
  Stream stream({.window = 6, .history = 60});
  for (int at = 0; at < 200; ++at) {
    const Finding latest = stream.push(at * at % 7 * 0.1);
    ASSERT_EQ(latest.index, at - 5);
    if (latest.index >= 7) {
      ASSERT_EQ(latest.neighbor, latest.index - 7);
    }
  }
}

TEST(Stream, RefusesBadArgumentsAndStaysUsable) {
  const auto expect_refused = [](const char* cause, const std::function<void()>& action) {
    EXPECT_THAT(error_of(action).what(), testing::HasSubstr(cause));
  };
  expect_refused("at least 3", [] { Stream({.window = 2}); });
  expect_refused("shorter than", [] { Stream({.window = 8, .history = 7}); });
  expect_refused("0 neighbours", [] { Stream({.window = 8, .neighbors = 0}); });
  expect_refused("only a raw", [] { Stream({.window = 8, .p = 1}); });
  expect_refused("needs 2 distances", [] { Stream({.window = 3}, {.samples = {1, 2, 3, 4}}); });
  expect_refused("neighbour 1 is not", [] {
    Stream({.window = 3}, {.samples = {1, 2, 3}, .nearest = {{1}, {1}}, .left = {{}, {-1}}});
  });
  Stream stream({.window = 3, .raw = true});
  expect_refused("rescale", [&] { stream.push(1e200); });
  expect_refused("after 0 of 9",
                 [&] { stream.push(uniform(9), {.deadline = std::chrono::steady_clock::now()}); });
  EXPECT_EQ(stream.push(1).index, -2);
}

}  // namespace
}  // namespace streams
}  // namespace locum::test
