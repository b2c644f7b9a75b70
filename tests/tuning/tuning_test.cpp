// The search, and what later runs make of its winners, on a device with scripted shapes.
#include <fstream>

#include "internal/shapes.hpp"
#include "locum/locum.hpp"
#include "locum/plugin.h"
#include "support/harness.hpp"
#include "support/matrices.hpp"
#include "support/script.hpp"

namespace locum::test::searches {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Tune : public testing::Test {
 protected:
  Tune() { script.reset(); }

  RuntimeOptions options() {
    return {.backend = "shaped",
            .strict = true,
            .plugin_path = {{LOCUM_TEST_PLUGINS}},
            .timeout = timeout,
            .cache_dir = cache,
            .log_level = LogLevel::info,
            .log_sink = log.sink(),
            .rest = 3600};
  }

  void offer(const std::string& list) { shapes.emplace("LOCUM_TEST_SHAPES", list); }

  /// With time enough to try every shape.
  Tuning::Result search(bool from_scratch = false) {
    Runtime runtime(options());
    const Tuning tuning = tune(runtime, {.seconds = 600, .from_scratch = from_scratch});
    EXPECT_EQ(tuning.results.size(), 1);
    EXPECT_EQ(tuning.results.at(0).problem, "");
    return tuning.results.at(0);
  }

  void keep(const std::string& shape) {
    Runtime runtime(options());
    const Program program{"gemm", "f32"};
    detail::keep_shape(runtime, detail::find_tunables(runtime, {&program, 1}, {}).found.at(0),
                       shape);
  }

  /// The story of a product, which must be right.
  static Strings multiply(Runtime& runtime) {
    const Matrices a(DType::f32, {1, 9, 9}, 1), c(DType::f32, {1, 9, 9}, 2);
    const Resident product = gemm(runtime, runtime.upload(a.view()), a.view());
    EXPECT_EQ(mismatch(product.view(), product_of(a.view(), a.view(), c.view(), {})), "");
    return story(product.report());
  }

  Strings multiply_later() {
    Runtime runtime(options());
    return multiply(runtime);
  }

  Script& script = Script::shared();
  std::filesystem::path cache =
      scratch_folder(testing::UnitTest::GetInstance()->current_test_info()->name());
  double timeout = 60;
  LogBook log;
  std::optional<ScopedVariable> shapes;
};

TEST_F(Tune, KeepsTheFastestForThisRuntimeAndLaterOnes) {
  offer("100 200 11");
  Runtime runtime(options());
  EXPECT_THAT(multiply(runtime), ElementsAre("shaped:0 tiled ok"));
  double progress = 0;
  const Control control{.progress = [&](double share) { progress = share; }};
  const Tuning::Result result = tune(runtime, {.seconds = 600, .control = control}).results.at(0);
  EXPECT_EQ(std::tie(result.device, result.kernel, result.program, result.before, result.after),
            std::tuple("shaped:0", "gemm", "f32", "100", "11"));
  EXPECT_EQ(std::tie(result.tried, result.failed, progress), std::tuple(2, 0, 1));
  EXPECT_GT(result.speed_up, 1);
  EXPECT_THAT(multiply(runtime), ElementsAre("shaped:0 tiled:11 ok"));
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled:11 ok"));
}

TEST_F(Tune, AShapeThatIsHardlyFasterDoesNotWin) {
  offer("200 199");
  EXPECT_EQ(search().after, "200");
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
}

TEST_F(Tune, ShapesThatFailLoseHoweverFastTheyAre) {
  offer("100 1 2 3 4 5");
  timeout = 3;
  script.add({.point = "*", .action = Action::segfault, .variant = "tiled:1"});
  script.add({.point = "run", .action = Action::hang, .variant = "tiled:2"});
  script.add({.point = "prove", .action = Action::garble, .variant = "tiled:3"});
  script.add({.point = "run", .action = Action::garble, .variant = "tiled:4"});
  script.add({.point = "*", .outcome = LOCUM_LAUNCH_REFUSED, .variant = "tiled:5"});
  const Tuning::Result result = search();
  EXPECT_EQ(std::tie(result.after, result.tried, result.failed), std::tuple("100", 5, 5));
  EXPECT_THAT(log.with(": 3 loses"), ElementsAre(HasSubstr("known answer")));
  EXPECT_THAT(log.with(": 4 loses"), ElementsAre(HasSubstr("its answer differs")));
}

TEST_F(Tune, TheUsualShapeCanWinBack) {
  offer("11 100");
  keep("100");
  const Tuning::Result result = search();
  EXPECT_EQ(std::tie(result.before, result.after), std::tuple("100", "11"));
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
}

TEST_F(Tune, StartsFromTheUsualShapeIfTheKeptOneFails) {
  offer("11 12");
  keep("12");
  script.add({.point = "*", .action = Action::segfault, .variant = "tiled:12"});
  EXPECT_EQ(search().after, "11");
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
}

TEST_F(Tune, FromScratchStartsFromTheSmallest) {
  offer("100,2 100,3 11,1");
  const Tuning::Result result = search(true);
  EXPECT_EQ(std::tie(result.before, result.after), std::tuple("11,1", "11,1"));
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled:11,1 ok"));
}

TEST_F(Tune, TheBudgetEndsASearchThatHangs) {
  offer("11 12");
  timeout = 3600;
  script.add({.point = "*", .action = Action::hang});
  Runtime runtime(options());
  const Tuning::Result result = tune(runtime, {.seconds = 4}).results.at(0);
  EXPECT_EQ(std::tie(result.after, result.tried, result.problem), std::tuple("11", 0, ""));
}

TEST_F(Tune, SaysSoIfTheUsualShapeFails) {
  offer("11 12");
  script.add({.point = "*", .action = Action::segfault});
  Runtime runtime(options());
  EXPECT_THAT(tune(runtime, {.seconds = 600}).results.at(0).problem, HasSubstr("crashed"));
}

TEST_F(Tune, CanBeCancelled) {
  offer("11 12");
  script.add({.point = "*", .action = Action::hang});
  std::stop_source source;
  const auto stop_once_hung = [&](double) {
    if (script.fired > 0) source.request_stop();
  };
  Runtime runtime(options());
  const TuneOptions how{600, false, {.stop = source.get_token(), .progress = stop_once_hung}};
  EXPECT_EQ(error_of([&] { tune(runtime, how); }).outcome(), Outcome::cancelled);
}

TEST_F(Tune, AKeptShapeThatFailsLaterCostsOnlyItself) {
  offer("1 2");
  const std::pair<Rule, std::string> faults[] = {
      {{.point = "prove", .outcome = LOCUM_BUILD_FAILED, .variant = "tiled:2"}, "build_failed"},
      {{.point = "prove", .action = Action::garble, .variant = "tiled:2"}, "wrong_result"},
      {{.point = "run", .outcome = LOCUM_UNSUPPORTED, .variant = "tiled:2"}, "unsupported"},
      {{.point = "run", .action = Action::segfault, .variant = "tiled:2"}, "crashed"}};
  for (const auto& [rule, outcome] : faults) {
    keep("2");
    script.add(rule);
    Runtime runtime(options());
    for (int call = 0; call < 2; ++call) {
      EXPECT_THAT(multiply(runtime),
                  ElementsAre("shaped:0 tiled:2 " + outcome, "shaped:0 tiled ok"));
    }
    EXPECT_EQ(script.fired, 1);
    EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
    script.reset();
  }
}

TEST_F(Tune, AKeptShapeThatCrashesInAQueueIsFoundOut) {
  offer("1 2");
  keep("2");
  script.add({.point = "run", .action = Action::segfault, .variant = "tiled:2"});
  RuntimeOptions restless = options();
  restless.rest = 0;
  Runtime runtime(restless, Deferred());
  EXPECT_THAT(multiply(runtime), testing::Contains("shaped:0 tiled:2 crashed"));
  const std::int64_t crashes = script.fired;
  EXPECT_EQ(multiply(runtime).back(), "shaped:0 tiled ok");
  EXPECT_EQ(script.fired, crashes);
}

TEST_F(Tune, AnEntryThatIsStaleOrDamagedIsIgnored) {
  offer("1 2");
  keep("2");
  {
    const ScopedVariable driver("LOCUM_TEST_DRIVER", "newer");
    EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
  }
  offer("1 22 3");
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
  offer("1 2");
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled:2 ok"));
  for (const auto& file : std::filesystem::directory_iterator(cache)) {
    std::ofstream(file.path(), std::ios::app) << '2';
  }
  EXPECT_THAT(multiply_later(), ElementsAre("shaped:0 tiled ok"));
}

TEST_F(Tune, RefusesWhatCannotWork) {
  const auto refusal = [](const RuntimeOptions& with, double seconds) -> std::string {
    Runtime runtime(with);
    return error_of([&] { tune(runtime, {.seconds = seconds}); }).what();
  };
  for (const double seconds : {0.0, -1.0, 1e300, std::nan("")}) {
    EXPECT_THAT(refusal(options(), seconds), HasSubstr("must be above 0"));
  }
  EXPECT_THAT(refusal({.cache = false}, 60), HasSubstr("the cache, which is off"));
  std::ofstream(cache / "file") << "not a folder";
  EXPECT_THAT(refusal({.cache_dir = cache / "file"}, 60), HasSubstr("cannot be written"));
  EXPECT_THAT(refusal({.backend = "cpu:7"}, 60), HasSubstr("cpu:7: no such device"));
}

}  // namespace
}  // namespace locum::test::searches
