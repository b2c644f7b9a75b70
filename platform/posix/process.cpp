// Workers as POSIX child processes.
#include "platform/process.hpp"

#include <fcntl.h>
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
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "platform/posix/extensions.hpp"

namespace locum::os {
namespace {

using namespace std::chrono_literals;

constexpr WorkerDescriptors in_worker{STDOUT_FILENO, {3, 4, 5}, 6};

void check_spawn(int error, const std::filesystem::path& program) {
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

const char* signal_abbreviation(int number) {
  constexpr std::pair<int, const char*> names[] = {
      {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},   {SIGHUP, "HUP"},
      {SIGILL, "ILL"},   {SIGKILL, "KILL"}, {SIGSEGV, "SEGV"}, {SIGSYS, "SYS"},
      {SIGTERM, "TERM"}, {SIGTRAP, "TRAP"}, {SIGXCPU, "XCPU"}, {SIGXFSZ, "XFSZ"}};
  for (const auto& [known, name] : names) {
    if (number == known) return name;
  }
  return nullptr;
}

// glibc has closefrom only since 2.34.
void close_from(int first) {
  std::vector<int> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(descriptor_folder(), error), end; entry != end;
       entry.increment(error)) {
    numbers.push_back(std::atoi(entry->path().filename().c_str()));
  }
  for (const int number : numbers) {
    if (number >= first) close(number);
  }
}

std::atomic<std::uint64_t> forks{0};

}  // namespace

Process::Process(const std::filesystem::path& program, const std::vector<std::string>& environment,
                 const WorkerDescriptors& descriptors) {
  // Some systems' posix_spawn would succeed, and leave the child to exit with status 127.
  if (access(program.c_str(), X_OK) != 0) check_spawn(errno, program);
  SpawnPlan plan;
  check_spawn(posix_spawn_file_actions_addopen(&plan.actions, 0, "/dev/null", O_RDONLY, 0),
              program);
  for (const auto& [ours, theirs] : {std::pair(descriptors.output, STDOUT_FILENO),
                                     {descriptors.output, STDERR_FILENO},
                                     {descriptors.sockets[0], in_worker.sockets[0]},
                                     {descriptors.sockets[1], in_worker.sockets[1]},
                                     {descriptors.sockets[2], in_worker.sockets[2]},
                                     {descriptors.memory, in_worker.memory}}) {
    check_spawn(posix_spawn_file_actions_adddup2(&plan.actions, ours, theirs), program);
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
  check_spawn(posix_spawn(&id_, program.c_str(), &plan.actions, &plan.attributes, arguments.data(),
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

int Process::signal() const {
  const auto status = static_cast<int>(status_);
  return status >= 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

std::string Process::fate() const {
  const auto status = static_cast<int>(status_);
  if (status < 0) return "ended";
  if (signal() == 0) return "exited with status " + std::to_string(WEXITSTATUS(status));
  const char* name = signal_abbreviation(signal());
  return name == nullptr ? "was ended by signal " + std::to_string(signal())
                         : std::string("was ended by SIG") + name;
}

std::uint64_t fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

WorkerDescriptors inherited_descriptors() { return in_worker; }

void become_dependent_child() {
  close_from(in_worker.memory);
  for (const int socket : in_worker.sockets) fcntl(socket, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a driver's last words reach the log.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);

  // PR_SET_PDEATHSIG would fire when the spawning thread ends, and the socket alone stays open in
  // the host's forked children. So watch both the socket and the parent.
  std::thread([parent = getppid()] {
    while (!await_hang_up(in_worker.sockets[0], 200) && getppid() == parent) {
    }
    end_dependent_child();
  }).detach();
}

void end_dependent_child() {
  if (getpgrp() == getpid()) ::kill(0, SIGKILL);
  _exit(0);
}

}  // namespace locum::os
