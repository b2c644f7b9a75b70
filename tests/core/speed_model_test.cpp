// Simulated devices: each task takes a latency, and then its operations at a speed.
#include "devices/speed_model.hpp"

#include <gtest/gtest.h>

namespace locum::test {
namespace {

TEST(SpeedModel, TasksSettleNearTheTargetWhateverTheGuessOrLatency) {
  for (const double speed : {1e5, 1e9, 1e13}) {
    for (const double latency : {0.0, 1e-3, 0.5}) {
      detail::SpeedModel model(1e10, false, 0.3);
      for (int task = 0; task < 30; ++task) {
        model.record(model.task_operations(), latency + model.task_operations() / speed, 0);
      }
      const double seconds = model.task_operations() / speed;
      EXPECT_GT(seconds, 0.05) << speed << ' ' << latency;
      EXPECT_LT(seconds, 0.5) << speed << ' ' << latency;
    }
  }
}

TEST(SpeedModel, TheFirstSmallTasksDoNotMakeAFastDeviceSeemSlow) {
  constexpr double speed = 1e13;
  constexpr double job = 5e10;
  detail::SpeedModel model(1.6e13, false, 0.3);
  for (int task = 0; task < 8; ++task) {
    const double latency = task == 0 ? 0.5 : task == 2 ? 0.02 : 2e-3;
    model.record(model.task_operations(), latency + model.task_operations() / speed, 2e-4);
    EXPECT_LT(model.seconds_for(job), 3 * job / speed) << task;
  }
}

TEST(SpeedModel, LearnsWhatARepeatedCallTakesWhetherBriefOrLong) {
  for (const double seconds : {1e-3, 5e-3, 0.05, 1.0}) {
    detail::SpeedModel model(1e13, false, 0.3);
    for (int call = 0; call < 3; ++call) model.record(1e9, seconds, 0);
    EXPECT_NEAR(model.seconds_for(1e9), seconds, seconds / 10);
  }
}

}  // namespace
}  // namespace locum::test
