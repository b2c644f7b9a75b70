// A host with its own spdlog and oneTBB. It prints the device, and fails if either is disturbed.
#include <spdlog/spdlog.h>
#include <tbb/global_control.h>

#include <cstdio>
#include <locum/locum.hpp>

int main() try {
  spdlog::set_level(spdlog::level::critical);
  const auto threads = [] {
    return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  };
  const std::size_t threads_before = threads();

  locum::Runtime runtime({.threads = 1, .log_level = locum::LogLevel::debug});
  const std::vector<double> series{0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7};
  const auto profile = locum::matrix_profile(runtime, series, {.window = 4});
  std::puts(profile.report.device.c_str());

  int loggers = 0;
  spdlog::apply_all([&](const auto&) { ++loggers; });
  const bool undisturbed =
      loggers == 1 && spdlog::get_level() == spdlog::level::critical && threads() == threads_before;
  return undisturbed && profile.neighbor[0] == 9 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
