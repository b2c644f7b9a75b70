#include "os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "locum/text.hpp"

namespace locum::os {
namespace {

using namespace std::chrono_literals;

void check(int error, const std::filesystem::path& program) {
  if (error != 0) throw std::system_error(error, std::generic_category(), program.string());
}

struct SpawnPlan {
  SpawnPlan() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnPlan(const SpawnPlan&) = delete;
  SpawnPlan& operator=(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

std::atomic<std::uint64_t> forks{0};

}  // namespace

Process::Process(const std::filesystem::path& program, const std::vector<std::string>& environment,
                 std::span<const int> descriptors) {
  SpawnPlan plan;
  check(posix_spawn_file_actions_addopen(&plan.actions, 0, "/dev/null", O_RDONLY, 0), program);
  for (int target = 1; const int descriptor : descriptors) {
    check(posix_spawn_file_actions_adddup2(&plan.actions, descriptor, target++), program);
  }
  // Blocked and ignored signals would otherwise be inherited.
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&plan.attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&plan.attributes, &signals);
  posix_spawnattr_setflags(&plan.attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> settings;
  settings.reserve(environment.size() + 1);
  for (const std::string& setting : environment) {
    settings.push_back(const_cast<char*>(setting.c_str()));
  }
  settings.push_back(nullptr);
  const std::array<char*, 2> arguments{const_cast<char*>(program.c_str()), nullptr};
  check(posix_spawn(&id_, program.c_str(), &plan.actions, &plan.attributes, arguments.data(),
                    settings.data()),
        program);
}

bool Process::running() noexcept {
  if (id_ == 0) return false;
  int status = 0;
  const pid_t result = waitpid(id_, &status, WNOHANG);
  if (result == 0) return true;
  // Otherwise the host ignores SIGCHLD or has reaped the child itself, and the status is gone.
  if (result == id_) status_ = status;
  id_ = 0;
  return false;
}

void Process::await_end() noexcept {
  const auto give_up = std::chrono::steady_clock::now() + 250ms;
  for (auto pause = 50us; running() && std::chrono::steady_clock::now() < give_up;) {
    std::this_thread::sleep_for(pause);
    pause = std::min<std::chrono::microseconds>(pause * 2, 2ms);
  }
}

void Process::kill() noexcept {
  // Only while it runs is the id sure to be ours. The group holds a driver's compilers too.
  if (!running()) return;
  ::kill(-id_, SIGKILL);
  await_end();
  if (id_ == 0) return;
  // A process inside a kernel driver can take any time to die, and the caller must not wait.
  try {
    std::thread([id = id_] {
      while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
      }
    }).detach();
  } catch (const std::exception&) {  // With no thread to spare, the zombie lasts until we exit.
  }
  id_ = 0;
}

int Process::signal() const { return status_ >= 0 && WIFSIGNALED(status_) ? WTERMSIG(status_) : 0; }

std::string Process::fate() const {
  using detail::concat;
  if (status_ < 0) return "ended";
  if (signal() == 0) return concat("exited with status ", WEXITSTATUS(status_));
  const char* name = sigabbrev_np(signal());
  return name == nullptr ? concat("was ended by signal ", signal())
                         : concat("was ended by SIG", name);
}

const char* variable(const char* name) { return secure_getenv(name); }

std::vector<std::string> environment() {
  std::vector<std::string> settings;
  for (char** setting = environ; setting != nullptr && *setting != nullptr; ++setting) {
    settings.emplace_back(*setting);
  }
  return settings;
}

const std::filesystem::path& module_folder() {
  static const std::filesystem::path folder = [] {
    Dl_info info{};
    dladdr(&forks, &info);
    std::error_code ignored;
    return std::filesystem::canonical(info.dli_fname, ignored).parent_path();
  }();
  return folder;
}

namespace {
// The loader's path may be relative, so resolve it before the host can change directory.
[[maybe_unused]] const std::filesystem::path& resolved_at_load = module_folder();
}  // namespace

std::filesystem::path user_cache_folder() {
  const char* xdg = variable("XDG_CACHE_HOME");
  if (xdg != nullptr && xdg[0] == '/') return xdg;
  const char* home = variable("HOME");
  if (home != nullptr && home[0] == '/') return std::filesystem::path(home) / ".cache";
  return {};
}

std::uint64_t fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

void become_dependent_child(int socket, int first_unused) {
  closefrom(first_unused);
  for (int descriptor = 3; descriptor < first_unused; ++descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);

  // PR_SET_PDEATHSIG would fire when the spawning thread ends, and the socket alone stays open in
  // the host's forked children. So watch both the socket and the parent.
  std::thread([socket, parent = getppid()] {
    pollfd hang_up{socket, POLLRDHUP, 0};
    while (poll(&hang_up, 1, 200) <= 0 && getppid() == parent) {
    }
    end_dependent_child();
  }).detach();
}

void end_dependent_child() {
  if (getpgrp() == getpid()) ::kill(0, SIGKILL);
  _exit(0);
}

}  // namespace locum::os
