// Settings, loading, LOCUM_BACKEND, `auto`, the cache of proofs, and the doctor.
#include <fstream>

#include "core/toy.hpp"
#include "locum/doctor.hpp"

namespace locum::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Selection = Scripted;

TEST_F(Selection, EntriesNameDevicesByIndexTypeOrName) {
  const std::pair<const char*, const char*> cases[] = {
      {"remote", "remote:0"},         {"remote:1", "remote:1"},
      {" REMOTE : Cpu ", "remote:1"}, {"remote:gpu", "remote:0"},
      {"remote:ted TWO", "remote:1"}, {",local,,remote", "local:0"},
      {"steady,local", "steady:0"},   {"", "steady:0"}};
  for (const auto& [backend, device] : cases) {
    Runtime runtime(options(backend));
    const Report report = run(runtime);
    EXPECT_EQ(report.device, device) << backend;
    EXPECT_EQ(report.attempts.size(), 1) << backend;
  }
}

TEST_F(Selection, AnAbsentDeviceIsARecordedSkip) {
  Runtime runtime(options("remote:2,local:accelerator,local:4090"));
  EXPECT_THAT(story(run(runtime)),
              ElementsAre("remote:2 unsupported", "local:accelerator unsupported",
                          "local:4090 unsupported", "steady:0 plain ok"));
}

TEST_F(Selection, AnUnknownBackendListsTheKnownOnes) {
  const Error error = error_of([&] { Runtime(options("local,cuda:0")); });
  EXPECT_EQ(error.outcome(), Outcome::bad_argument);
  EXPECT_THAT(error.what(), AllOf(HasSubstr("'cuda'"), HasSubstr("local, remote, steady")));
}

TEST_F(Selection, AnOwnPluginThatIsNotShippedIsASkipThatSaysWhereItWasSought) {
  Runtime runtime(options("opencl:gpu,local"));
  const Report report = run(runtime);
  EXPECT_THAT(story(report), ElementsAre("opencl unsupported", "local:0 fast ok"));
  EXPECT_THAT(report.attempts.at(0).message,
              AllOf(HasSubstr("locum-plugin-opencl" + library_ending), HasSubstr("test-plugins"),
                    HasSubstr("LOCUM_PLUGIN_PATH")));
}

TEST_F(Selection, ADriverThatListsNothingSaysWhyAndIsNotStartedAgain) {
  script.add(failing("devices", LOCUM_UNSUPPORTED));
  for (const std::string backend : {"local", "remote"}) {
    RuntimeOptions chosen = options(backend + ":gpu");
    chosen.rest = 0;
    Runtime runtime(chosen);
    const std::int64_t starts = script.count("create");
    EXPECT_EQ(run(runtime).attempts.at(0).message, "no such device; scripted");
    EXPECT_EQ(run(runtime).attempts.size(), 2);
    EXPECT_EQ(script.count("create"), starts + 1);
    EXPECT_THAT(story({.attempts = runtime.devices().skipped}), Contains(backend + " unsupported"));
  }
  Runtime automatic(options("auto"));
  EXPECT_THAT(story(run(automatic, Toy(4000, 1e6))), ElementsAre("steady:0 plain ok"));
}

TEST_F(Selection, AnotherCpuServesWhenTheLastResortIsMissing) {
  const fs::path folder = scratch_folder("no last resort");
  fs::copy(fs::path(LOCUM_TEST_PLUGINS) / ("locum-plugin-remote" + library_ending), folder);
  script.add(failing("variants", LOCUM_UNSUPPORTED));  // The GPU's.
  RuntimeOptions chosen = options("auto");
  chosen.plugin_path = {folder};
  for (const char* backend : {"auto", "remote:gpu", "cpu"}) {
    chosen.backend = backend;
    Runtime runtime(chosen);
    const Report report = run(runtime);
    EXPECT_EQ(report.device, "remote:1") << backend;
    EXPECT_THAT(story(report), Contains("cpu unsupported")) << backend;
  }
  chosen.strict = true;
  Runtime strict(chosen);
  EXPECT_EQ(error_of([&] { Toy().run(strict); }).outcome(), Outcome::unsupported);
}

TEST_F(Selection, AKernelsOwnCpuPluginServesWheneverTheCpuIsListed) {
  RuntimeOptions chosen = options("steady,local");
  chosen.strict = true;
  Runtime runtime(chosen);
  EXPECT_THAT(story(Toy().run(runtime, {}, toy_program("not at home"))),
              ElementsAre("steady:0 unsupported", "remote:1 fast ok"));
}

TEST_F(Selection, TheReportNamesTheVariantWhoseCodeRan) {
  for (const std::string backend : {"local:0", "remote:0"}) {
    Runtime runtime(options(backend));
    const Report report = Toy().run(runtime, {}, toy_program("passed on"));
    EXPECT_THAT(story(report), ElementsAre(backend + " safe ok"));
    EXPECT_EQ(report.variant, "safe");
    EXPECT_EQ(run(runtime).variant, "fast");
  }
}

TEST_F(Selection, AnOptionWinsOverTheEnvironmentWhichCanBeIgnored) {
  const ScopedVariable backend("LOCUM_BACKEND", "local");
  RuntimeOptions chosen = options("remote:1");
  const auto device = [&] {
    Runtime runtime(chosen);
    return run(runtime).device;
  };
  EXPECT_EQ(device(), "remote:1");
  chosen.backend.reset();
  EXPECT_EQ(device(), "local:0");
  chosen.use_environment = false;
  EXPECT_EQ(device(), "steady:0");
}

TEST_F(Selection, AMalformedVariableIsNamed) {
  for (const std::string setting :
       {"LOCUM_STRICT=maybe", "LOCUM_THREADS=2x", "LOCUM_THREADS=-1", "LOCUM_TIMEOUT=1,5",
        "LOCUM_TIMEOUT=0", "LOCUM_TIMEOUT=nan", "LOCUM_ISOLATION=2", "LOCUM_LOG=loud"}) {
    const ScopedVariable variable(setting);
    EXPECT_THAT(error_of([] { Runtime(); }).what(),
                HasSubstr(setting.substr(0, setting.find('='))));
  }
}

TEST_F(Selection, AFileThatDoesNotLoadIsASkipWithTheReason) {
  const fs::path folder = scratch_folder("broken");
  std::ofstream(folder / ("libtext" + library_ending)) << std::string(200, 'x');
  fs::copy_file(fs::path(LOCUM_TEST_PLUGINS) / ("locum-plugin-local" + library_ending),
                folder / ("cut" + library_ending));
  fs::resize_file(folder / ("cut" + library_ending), 5000);
  RuntimeOptions chosen = options("text,cut,future,empty");
  chosen.plugin_path->insert(chosen.plugin_path->end(),
                             {folder, LOCUM_TEST_PLUGINS "/odd", "", "/absent"});
  Runtime runtime(chosen);
  Strings messages;
  for (const Attempt& attempt : run(runtime).attempts) messages.push_back(attempt.message);
  EXPECT_THAT(messages, ElementsAre(HasSubstr(words_for_no_library), HasSubstr("truncated"),
                                    HasSubstr("ABI version 2"), HasSubstr("lacks a required"), ""));
  EXPECT_EQ(runtime.devices().skipped.size(), 4 + 2);  // And locum's own two, which are not here.
}

TEST_F(Selection, ADriverUnderTwoNamesIsListedOnce) {
  Runtime runtime(options("auto"));
  Strings ids;
  for (const DeviceInfo& device : runtime.devices().devices) ids.push_back(device.id);
  EXPECT_THAT(ids, ElementsAre("local:0", "remote:0", "remote:1", "steady:0"));
  EXPECT_EQ(children().size(), 2);
}

TEST_F(Selection, AutoKeepsSmallCallsAtHomeAndStartsNothing) {
  Runtime runtime(options("auto"));
  for (int call = 0; call < 1000; ++call) ASSERT_EQ(run(runtime).device, "steady:0");
  EXPECT_THAT(children(), IsEmpty());
  EXPECT_EQ(script.count("create"), 0);
}

TEST_F(Selection, AutoSendsALargeCallToAGpuAndNeverToADriversCpu) {
  Runtime runtime(options("auto"));
  EXPECT_EQ(run(runtime, Toy(4000, 1e6)).attempts.at(0).device, "local:0");
  EXPECT_EQ(run(runtime).device, "steady:0");
  script.add(failing("variants", LOCUM_UNSUPPORTED));
  Runtime other(options("auto"));
  EXPECT_THAT(story(run(other, Toy(4000, 1e6))),
              ElementsAre("local:0 unsupported", "remote:0 unsupported", "steady:0 plain ok"));
}

TEST_F(Selection, AutoStartsAGpuOnceItWouldHavePaid) {
  script.add({.point = "steady", .action = Action::delay, .code = 30});
  Runtime runtime(options("auto"));
  int calls_at_home = 0;
  while (calls_at_home < 200 && run(runtime, Toy(100, 3e5)).device == "steady:0") ++calls_at_home;
  EXPECT_GT(calls_at_home, 3);
  EXPECT_LT(calls_at_home, 60);
}

TEST_F(Selection, AutoLeavesAGpuThatProvesSlower) {
  script.add({.point = "run", .action = Action::delay, .code = 100, .above = 0});
  Runtime runtime(options("auto"));
  Toy(100).run(runtime);
  const Report report = run(runtime, Toy(4000, 1e6));
  EXPECT_THAT(story(report), Contains("local:0 fast ok"));
  script.reset();
  script.add({.point = "run", .action = Action::delay, .code = 100});
  EXPECT_TRUE(eventually([&] { return run(runtime, Toy(100, 1e5)).device == "steady:0"; }));
}

TEST_F(Selection, AutoMeasuresAGpuRatherThanBelieveItSlow) {
  const auto first_device = [&](const char* program, double seconds_at_home) {
    Runtime runtime(options("auto"));
    return Toy(4000, seconds_at_home * 1e9 / 4000)
        .run(runtime, {}, toy_program(program))
        .attempts.at(0)
        .device;
  };
  EXPECT_EQ(first_device("unknown speed", 2), "local:0");
  EXPECT_EQ(first_device("said to be slow", 2), "steady:0");
  EXPECT_EQ(first_device("said to be slow", 10), "local:0");
}

TEST_F(Selection, AutoFindsAProgramThatTheLastResortLacks) {
  Runtime runtime(options("auto"));
  EXPECT_EQ(Toy().run(runtime, {}, toy_program("not at home")).device, "local:0");
}

class Proofs : public Scripted {
 protected:
  /// Runs a toy on a new runtime, and returns how many proofs that took.
  std::int64_t proofs_with(const fs::path& cache) {
    RuntimeOptions chosen = options("remote:0");
    chosen.cache = true;
    chosen.cache_dir = cache;
    Runtime runtime(chosen);
    const std::int64_t before = script.count("prove");
    run(runtime);
    run(runtime);
    return script.count("prove") - before;
  }
};

TEST_F(Proofs, AreKeptOnDiskUntilTheVariantFails) {
  const fs::path cache = scratch_folder("proofs") / "made" / "on demand";
  EXPECT_EQ(proofs_with(cache), 1);
  EXPECT_EQ(proofs_with(cache), 0);
  script.add({.point = "run", .action = Action::garble, .times = 1});
  EXPECT_EQ(proofs_with(cache), 1);  // The next variant's.
  EXPECT_EQ(proofs_with(cache), 1);
  EXPECT_EQ(proofs_with(cache), 0);
}

TEST_F(Proofs, AProgramWithoutKnownAnswersRunsButIsNeverCalledProved) {
  const fs::path cache = scratch_folder("no cases");
  RuntimeOptions chosen = options("remote:0");
  chosen.cache = true;
  chosen.cache_dir = cache;
  for (const Program& program :
       {Program{"toy", "f64"}, Program{"toy", "f64", [] { return std::vector<Case>(); }}}) {
    Runtime runtime(chosen);
    const Report report = Toy().run(runtime, {}, program);
    EXPECT_EQ(report.device, "remote:0");
    EXPECT_THAT(report.attempts.at(0).message, HasSubstr("not proved"));
  }
  EXPECT_EQ(proofs_with(cache), 1);
}

TEST_F(Proofs, ADamagedOrUnwritableCacheCostsOnlyTime) {
  const fs::path cache = scratch_folder("damaged");
  proofs_with(cache);
  const fs::path entry = *fs::directory_iterator(cache);
  for (const auto size : {fs::file_size(entry) - 1, std::uintmax_t{0}}) {
    fs::resize_file(entry, size);
    EXPECT_EQ(proofs_with(cache), 1);
  }
  std::fstream(entry).seekp(-17, std::ios::end) << 'x';
  EXPECT_EQ(proofs_with(cache), 1);
  EXPECT_EQ(proofs_with(cache), 0);
  EXPECT_EQ(proofs_with(entry / "below a file"), 1);
#ifdef __linux__
  EXPECT_EQ(proofs_with("/proc/self"), 1);
#endif
}

using Doctor = Scripted;

TEST_F(Doctor, ExaminesEveryVariantAndSaysWhatWillBeUsed) {
  Runtime runtime(options("remote"));
  EXPECT_TRUE(doctor(runtime).healthy);
  script.add({.point = "prove", .action = Action::garble, .variant = "fast"});
  const Diagnosis diagnosis = doctor(runtime);
  EXPECT_FALSE(diagnosis.healthy);
  const Diagnosis::Program& toy = diagnosis.programs.at(0);
  EXPECT_THAT(
      story({.attempts = toy.attempts}),
      ElementsAre("local:0 fast wrong_result", "local:0 safe ok", "remote:0 fast wrong_result",
                  "remote:0 safe ok", "remote:1 fast ok", "remote:1 safe ok", "steady:0 plain ok"));
  EXPECT_EQ(toy.device + ' ' + toy.variant, "remote:0 safe");
  EXPECT_TRUE(run(runtime).attempts.at(0).remembered);
}

TEST_F(Doctor, APluginOrAWorkerThatDoesNotStartIsAFault) {
  RuntimeOptions chosen = options("steady");
  chosen.plugin_path->emplace_back(LOCUM_TEST_PLUGINS "/odd");
  const auto healthy = [&] {
    Runtime runtime(chosen);
    return doctor(runtime).healthy;
  };
  EXPECT_FALSE(healthy());
  chosen.strict = true;
  EXPECT_TRUE(healthy());
  chosen.backend = "future,steady";
  EXPECT_FALSE(healthy());
  chosen.backend = "remote,steady";
  chosen.worker_path = "/absent";
  EXPECT_FALSE(healthy());
}

TEST_F(Doctor, GoesOnAfterACrashAndKeepsToAStrictList) {
  RuntimeOptions chosen = options("remote:0");
  chosen.strict = true;
  Runtime runtime(chosen);
  script.add({.point = "prove", .action = Action::segfault, .variant = "fast"});
  EXPECT_THAT(story({.attempts = doctor(runtime).programs.at(0).attempts}),
              ElementsAre("remote:0 fast crashed", "remote:0 safe ok"));
}

}  // namespace
}  // namespace locum::test
