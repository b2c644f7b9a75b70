// Workers, plugins and paths, by Windows's rules.
#include <thread>

#include "core/toy.hpp"
#include "platform/environment.hpp"
#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/signal_handlers.hpp"
#include "platform/windows/system.hpp"

namespace locum::test::on_windows {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using WindowsHost = Scripted;

const fs::path plugins = LOCUM_TEST_PLUGINS;

void copy_into(const fs::path& folder, const fs::path& file) {
  ASSERT_TRUE(os::replace_file(folder / file.filename(), os::read_file(file, 1 << 30).value()));
}

TEST_F(WindowsHost, AHungWorkerEndsWithAKilledHost) {
  script.add({.point = "run", .action = Action::hang});
  const auto be_killed = [&] {
    std::thread([&] {
      Runtime runtime(options("remote:0"));
      run(runtime);
    }).detach();
    if (eventually([&] { return script.fired == 1; }) && is_alive(script.last_process)) {
      kill_process(process_id());
    }
  };
  EXPECT_EXIT(be_killed(), testing::ExitedWithCode(9), "");
  EXPECT_TRUE(eventually([&] { return !is_alive(script.last_process); }));
}

TEST_F(WindowsHost, FoldersMayBeLongAndInAnyScript) {
  const fs::path top = scratch_folder("") / L"\u6570\u636e \u00e9\U0001F600";
  const fs::path folder = top / std::wstring(150, L'a') / std::wstring(100, L'\u0436');
  copy_into(folder, plugins / "locum-plugin-remote.dll");
  const ScopedVariable path("LOCUM_PLUGIN_PATH", "C:\\absent;;" + os::to_text(folder));
  const ScopedVariable cache("LOCUM_CACHE_DIR", os::to_text(folder / "cache"));
  copy_into(top, LOCUM_TEST_WORKER);
  for (int time = 0; time < 2; ++time) {
    Runtime runtime(
        {.backend = "remote:0", .strict = true, .worker_path = top / "locum-worker.exe"});
    EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast ok"));
    EXPECT_EQ(script.count("prove"), 1);  // The second time, the proof is in the cache.
  }
  for (const fs::path& place : {folder / "cache", folder}) {
    for (const auto& file : os::list_files(place, [](const std::string&) { return true; })) {
      EXPECT_TRUE(!os::remove_file(file.path) || file.path.extension() == ".dll");
    }
  }
}

TEST_F(WindowsHost, ListsOfPathsUseSemicolons) {
  EXPECT_THAT(os::split_paths(R"(C:\a;;"D:\b;c";\\server\share)"),
              ElementsAre(R"(C:\a)", R"(D:\b;c)", R"(\\server\share)"));
  EXPECT_EQ(os::absolute_path(R"(\\server\share\a\..\b)").native(), LR"(\\server\share\b)");
  const std::wstring name(300, L'x');
  EXPECT_EQ(os::system_path(LR"(\\server\share\)" + name), LR"(\\?\UNC\server\share\)" + name);
}

TEST_F(WindowsHost, WhatAPluginNeedsLoadsFromBesideItAndNeverFromTheWorkingDirectory) {
  const fs::path folder = scratch_folder("needy");
  copy_into(folder, plugins / "needy/locum-plugin-needy.dll");
  const fs::path usual = fs::current_path();
  fs::current_path(plugins / "needy");
  const auto first_attempt = [&] {
    RuntimeOptions chosen = options("needy");
    chosen.plugin_path->push_back(folder);
    Runtime runtime(chosen);
    return run(runtime).attempts.at(0);
  };
  EXPECT_THAT(first_attempt().message, HasSubstr("(Windows error 126)"));
  copy_into(folder, plugins / "needy/needed.dll");
  EXPECT_EQ(first_attempt().outcome, Outcome::ok);
  fs::current_path(usual);
}

TEST_F(WindowsHost, CtrlCDoesNotReachAWorker) {
  Runtime runtime(options("remote:0"));
  run(runtime);
  std::array<DWORD, 256> on_our_console{};
  GetConsoleProcessList(on_our_console.data(), static_cast<DWORD>(on_our_console.size()));
  EXPECT_THAT(on_our_console,
              testing::Not(testing::Contains(static_cast<DWORD>(script.last_process))));
}

TEST_F(WindowsHost, KeepsItsErrorModeAndItsFilterForExceptions) {
  const DWORD mode = GetThreadErrorMode();
  Runtime runtime(options("remote:0"));
  run(runtime);
  EXPECT_EQ(GetThreadErrorMode(), mode);

  const LPTOP_LEVEL_EXCEPTION_FILTER of_a_driver = [](EXCEPTION_POINTERS*) -> LONG { return 0; };
  const LPTOP_LEVEL_EXCEPTION_FILTER usual = SetUnhandledExceptionFilter(nullptr);
  {
    const os::KeepSignalHandlers guard(reinterpret_cast<const void*>(of_a_driver));
    SetUnhandledExceptionFilter(of_a_driver);
  }
  EXPECT_EQ(SetUnhandledExceptionFilter(usual), nullptr);
}

}  // namespace
}  // namespace locum::test::on_windows
