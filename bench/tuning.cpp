// Tunes the device that LOCUM_BACKEND names from the smallest shapes, in a cache of its own. It
// then times other calls than the search did, in turns with the shipped shapes.
//
//   locum_tuning [SECONDS] [VARIANT]
//
// With the variant `tuned`, a GPU with matrix units runs the code that other GPUs do.
#include <cstdio>
#include <future>

#include "gemm_problem.hpp"
#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "median.hpp"
#include "support/series.hpp"

namespace locum::bench {
namespace {

/// Each call checks nothing, and returns its report. Making one checks its result once.
using Call = std::function<Report()>;

struct Row {
  std::string name;
  std::function<Call(Runtime&)> make;
};

void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

Row product(DType type, std::int64_t n) {
  return {detail::concat("GEMM, ", to_string(type), ", n = ", n), [=](Runtime& runtime) -> Call {
            const GemmProblem problem{type, n, n, n};
            const Resident a = runtime.upload(problem.make_a());
            const Resident b = runtime.upload(problem.make_b());
            require(problem.is_product(a.view(), b.view(), gemm(runtime, a, b).view()),
                    "the product is wrong");
            return [=, &runtime] { return gemm(runtime, a, b).report(); };
          }};
}

/// A batch is swept, and never screened.
template <class T>
Row sweep(std::int64_t n) {
  constexpr std::int64_t window = 64;
  return {detail::concat("Two walks' profiles, f", 8 * sizeof(T), ", m = ", window, ", n = ", n),
          [=](Runtime& runtime) -> Call {
            const std::vector<double> wide = test::make_series("walk", 2 * n, window);
            std::vector<T> series(wide.begin(), wide.end());
            std::copy_n(series.begin() + n, window, series.end() - window);
            const auto call = [=, &runtime] {
              return matrix_profiles(runtime, ArrayView(series.data(), {2, n}), {window}).back();
            };
            require(call().neighbor.back() == 0, "the profile is wrong");
            return [=] { return call().report; };
          }};
}

Row reduction(const char* name, Reduction which, std::optional<std::int64_t> axis, std::int64_t n) {
  return {detail::concat(name, ", f32, ", n, " x ", n), [=](Runtime& runtime) -> Call {
            const std::vector<float> halves(n, 0.5F);
            const Resident row = runtime.upload(halves);
            const Resident ones = evaluate(runtime, row.reshape({n, 1}) + row);
            const auto call = [=, &runtime] { return reduce(runtime, which, ones, {axis}); };
            const auto terms = which == Reduction::max ? 1 : axis ? n : n * n;
            require(call().values<float>().back() == static_cast<float>(terms),
                    "the reduction is wrong");
            return [=] { return call().report(); };
          }};
}

std::vector<Row> rows_for(const DeviceInfo& device) {
  const std::int64_t less = device.type == DeviceType::cpu ? 8 : 1;
  std::vector<Row> rows{product(DType::f32, 4096 / less), sweep<float>((1 << 18) / less / less),
                        reduction("Sum", Reduction::sum, {}, 16384 / less),
                        reduction("Sum down columns", Reduction::sum, 0, 16384 / less),
                        reduction("Max along rows", Reduction::max, 1, 16384 / less)};
  if (device.f64) {
    rows.insert(rows.begin() + 1,
                {product(DType::f64, 4096 / less), sweep<double>((1 << 18) / less / less)});
  }
  return rows;
}

void compare(const Row& row, const std::string& device, Runtime& tuned, Runtime& shipped) {
  auto making = std::async(std::launch::async, row.make, std::ref(shipped));
  const std::array<Call, 2> calls{row.make(tuned), making.get()};
  std::array<std::vector<double>, 2> times;
  std::array<Report, 2> reports;
  for (int turn = 0; turn < 6; ++turn) {
    const std::size_t side = turn % 2;
    const auto call = [&] { reports[side] = calls[side](); };
    times[side].push_back(median_seconds(median_seconds(1, call) < 0.01 ? 15 : 1, call));
    require(reports[side].device == device && reports[side].attempts.size() == 1,
            "a call fell back: " + to_json(reports[side]));
  }
  for (auto& own : times) std::ranges::sort(own);
  std::printf("| %s | %s | %.3g ms | %s | %.3g ms | %.0f%% |\n", row.name.c_str(),
              reports[0].variant.c_str(), 1e3 * times[0][1], reports[1].variant.c_str(),
              1e3 * times[1][1], 100 * times[1][1] / times[0][1]);
  std::fflush(stdout);
}

void run(double seconds, const std::string& variant, const std::filesystem::path& cache) {
  Runtime tuned({.strict = true, .cache_dir = cache, .variant = variant});
  Runtime shipped({.strict = true, .cache = false, .variant = variant});
  Tuning tuning;
  const double taken = median_seconds(1, [&] { tuning = tune(tuned, {seconds, true}); });
  require(tuning.devices.devices.size() == 1 && !tuning.results.empty(),
          "LOCUM_BACKEND must name one device that has shapes");
  const DeviceInfo& device = tuning.devices.devices.front();
  std::printf("%s, tuned in %.1f s\n", device.name.c_str(), taken);
  for (const Tuning::Result& one : tuning.results) {
    std::puts(detail::concat(one.kernel, ' ', one.program, ": from ", one.before, " to ", one.after,
                             ", ", std::round(10 * one.speed_up) / 10, " times as fast; ",
                             one.tried, " tried, ", one.failed, " failed ", one.problem)
                  .c_str());
  }
  std::puts("\n| Work | Found | Time | Shipped | Time | Share of the shipped speed (90% wanted) |");
  std::puts("|---|---|---|---|---|---|");
  for (const Row& row : rows_for(device)) compare(row, device.id, tuned, shipped);
}

}  // namespace
}  // namespace locum::bench

int main(int argc, char** argv) {
  const auto cache = std::filesystem::temp_directory_path() /
                     locum::detail::concat("locum-tuning-", std::random_device()());
  int status = 0;
  try {
    locum::bench::run(argc > 1 ? std::stod(argv[1]) : 60, argc > 2 ? argv[2] : "", cache);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  std::filesystem::remove_all(cache);
  return status;
}
