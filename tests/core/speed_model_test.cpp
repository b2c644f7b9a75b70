// Simulated devices: each task takes a latency, and then its operations at a speed.
#include "devices/speed_model.hpp"

#include <gtest/gtest.h>

#include <random>

namespace locum::test {
namespace {

TEST(SpeedModel, TasksSettleNearTheTargetWhateverTheGuessOrLatency) {
  for (const double speed : {1e5, 1e9, 1e13}) {
    for (const double latency : {0.0, 1e-3, 0.5}) {
      detail::SpeedModel model({.guess = 1e10, .task_seconds = 0.3});
      for (int task = 0; task < 30; ++task) {
        model.record(model.task_operations(false), latency + model.task_operations(false) / speed,
                     0);
      }
      const double seconds = model.task_operations(false) / speed;
      EXPECT_GT(seconds, 0.05) << speed << ' ' << latency;
      EXPECT_LT(seconds, 0.5) << speed << ' ' << latency;
    }
  }
}

TEST(SpeedModel, TheFirstSmallTasksDoNotMakeAFastDeviceSeemSlow) {
  constexpr double speed = 1e13;
  constexpr double job = 5e10;
  detail::SpeedModel model({.guess = 1.6e13, .task_seconds = 0.3});
  for (int task = 0; task < 8; ++task) {
    const double latency = task == 0 ? 0.5 : task == 2 ? 0.02 : 2e-3;
    model.record(model.task_operations(false), latency + model.task_operations(false) / speed,
                 2e-4);
    EXPECT_LT(model.seconds_for(job), 3 * job / speed) << task;
  }
}

// These were an H200's first tasks of a product from the host.
TEST(SpeedModel, StallsInAStagesFirstTasksAreForgivenButNotForEver) {
  detail::SpeedModel model({.guess = 3e13, .task_seconds = 0.3});
  const std::pair<double, double> tasks[] = {{4e7, 0.136}, {7e7, 5e-4},  {6e8, 0.01},
                                             {6e8, 0.02},  {6e8, 0.021}, {3e8, 0.032}};
  for (const auto& [operations, seconds] : tasks) {
    model.record(operations, seconds, 2e-4, false);
    EXPECT_LT(model.seconds_for(1.4e11), 0.01) << operations;
  }
  for (int task = 0; task < 8; ++task) model.record(3e8, 0.03, 2e-4, false);
  EXPECT_NEAR(model.seconds_for(3e10), 3, 0.1);
}

TEST(SpeedModel, LearnsWhatARepeatedCallTakesWhetherBriefOrLong) {
  for (const double seconds : {1e-3, 5e-3, 0.05, 1.0}) {
    detail::SpeedModel model({.guess = 1e13, .task_seconds = 0.3});
    for (int call = 0; call < 3; ++call) model.record(1e9, seconds, 0);
    EXPECT_NEAR(model.seconds_for(1e9), seconds, seconds / 10);
  }
}

// The cost of an operation varies four times over with the data, and as much again between calls.
TEST(SpeedModel, NoTaskOutlastsTheShortestWatchdog) {
  constexpr double intels_reset = 0.64;
  std::mt19937 random(1);
  const auto one_of = [&](double a, double b) { return random() % 2 == 0 ? a : b; };
  for (const double speed : {1e10, 1e13}) {
    detail::SpeedModel model({.guess = 1e13, .task_seconds = 0.3, .watchdog = true});
    double longest = 0;
    for (int call = 0; call < 200; ++call) {
      const double shape = one_of(1, 4);
      for (int task = 0; task < 10; ++task) {
        const double operations = model.task_operations(task == 0);
        const double seconds = 1e-3 + operations / speed * shape * one_of(1, 4);
        model.record(operations, seconds, 0);
        longest = std::max(longest, seconds);
      }
    }
    EXPECT_LT(longest, intels_reset) << speed;
    EXPECT_GT(longest, 0.1) << speed;
  }
}

}  // namespace
}  // namespace locum::test
