// Workers in hosts that fork, and that have signal handlers and habits of their own.
#include <sys/wait.h>
#include <unistd.h>

#include "core/toy.hpp"

namespace locum::test {
namespace {

using testing::ElementsAre;
using PosixHost = Scripted;

TEST_F(PosixHost, WithoutIsolationKeepsAHandlerThatTheHostSetsDuringACall) {
  const ScopedVariable off("LOCUM_ISOLATION", "off");
  Runtime runtime(options("remote"));
  script.add({.point = "run", .action = Action::slow, .code = 100, .times = 1});
  void (*const handler)(int) = [](int) {};
  const auto set_once = [&, done = false](double) mutable {
    if (script.fired == 1 && !std::exchange(done, true)) std::signal(SIGUSR1, handler);
  };
  Toy().run(runtime, {.progress = set_once});
  EXPECT_EQ(std::signal(SIGUSR1, SIG_DFL), handler);
}

TEST_F(PosixHost, AHungWorkerEndsWithAKilledHostEvenIfItsForkLives) {
  SKIP_IF_FORK_IS_UNSAFE();
  script.add({.point = "run", .action = Action::hang, .skip = 1});
  const pid_t host = fork();
  ASSERT_GE(host, 0);
  if (host == 0) {
    if (setpgid(0, 0) != 0) _exit(1);
    Runtime runtime(options("remote:0"));
    run(runtime);
    if (fork() == 0) {
      sleep(30);
    } else {
      run(runtime);
    }
    _exit(1);
  }
  ASSERT_TRUE(eventually([&] { return script.fired == 1; }));
  const pid_t worker = script.last_process;
  EXPECT_TRUE(is_alive(worker));
  kill(host, SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_alive(worker); }));
  kill(-host, SIGKILL);
  waitpid(host, nullptr, 0);
}

TEST_F(PosixHost, AForkedChildGetsItsOwnWorkerAndSparesItsParents) {
  SKIP_IF_FORK_IS_UNSAFE();
  std::optional<Runtime> runtime(options("remote:0"));
  run(*runtime);
  const pid_t worker = script.last_process;
  expect_in_child([&] {
    const bool ran = run(*runtime).device == "remote:0" && script.last_process != worker;
    runtime.reset();
    return ran;
  });
  expect_in_child([&] { return runtime.reset(), true; });
  EXPECT_THAT(story(run(*runtime)), ElementsAre("remote:0 fast ok"));
  EXPECT_EQ(script.last_process, worker);
}

TEST_F(PosixHost, WorksInAHostWithHabitsOfItsOwn) {
  SKIP_IF_FORK_IS_UNSAFE();
  const std::function<void()> habits[] = {
      [] { std::signal(SIGCHLD, SIG_IGN); },
      [] { std::signal(SIGCHLD, [](int) { waitpid(-1, nullptr, WNOHANG); }); },
      [] { trap_float_errors(true); }, [] { close(0), close(2); },
      [] { std::signal(SIGALRM, [](int) {}), ualarm(500, 500); }};
  for (const auto& habit : habits) {
    expect_in_child([&] {
      habit();
      script.reset();
      script.add({.point = "run", .action = Action::segfault, .skip = 1});
      Runtime runtime(options("remote"));
      EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast ok"));
      EXPECT_THAT(story(run(runtime)), ElementsAre("remote:0 fast crashed", "remote:1 fast ok"));
      return true;
    });
  }
}

TEST_F(PosixHost, CtrlCDoesNotEndAWorker) {
  SKIP_IF_FORK_IS_UNSAFE();
  expect_in_child([&] {
    if (setpgid(0, 0) != 0) return false;
    std::signal(SIGINT, [](int) {});
    Runtime runtime(options("remote:0"));
    run(runtime);
    if (children() != std::vector<int>{script.last_process}) return false;
    kill(-getpid(), SIGINT);
    kill(script.last_process, SIGINT);
    return story(run(runtime)) == Strings{"remote:0 fast ok"};
  });
}

}  // namespace
}  // namespace locum::test
