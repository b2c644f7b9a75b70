// Preloaded into locum-worker, this starts workers by forking a process that has loaded PoCL
// already.
//
// Loading PoCL's compiler takes most of a short worker's life, and the sweep starts many thousands.
// With LOCUM_TEST_FORK_SERVER=serve the process is the server, and listens on its standard input.
// With the socket's path instead, it is a proxy: it hands its descriptors to a fork of the server,
// which goes on into the worker's `main`, and then it ends in the way that the fork does.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

/// A worker's standard three, its sockets and its shared memory.
using Descriptors = std::array<int, 7>;

void require(bool condition, const char* what) {
  if (condition) return;
  std::perror(what);
  _exit(99);
}

/// One byte, with descriptors attached.
struct Handover {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  msghdr message{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

[[noreturn]] void act_as_proxy(std::string_view path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  require(connect(server, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0, "connect");
  Handover handover;
  cmsghdr* header = CMSG_FIRSTHDR(&handover.message);
  header->cmsg_len = CMSG_LEN(sizeof(Descriptors));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const Descriptors ours{0, 1, 2, 3, 4, 5, 6};
  std::memcpy(CMSG_DATA(header), ours.data(), sizeof ours);
  require(sendmsg(server, &handover.message, 0) == 1, "sendmsg");

  int status = 0;
  require(read(server, &status, sizeof status) == sizeof status, "the fork server is gone");
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);
    std::raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

/// False if the proxy was killed before it sent them.
bool receive(int proxy, Descriptors& descriptors) {
  Handover handover;
  if (recvmsg(proxy, &handover.message, MSG_CMSG_CLOEXEC) != 1) return false;
  std::memcpy(descriptors.data(), CMSG_DATA(CMSG_FIRSTHDR(&handover.message)), sizeof descriptors);
  return true;
}

void become_worker(Descriptors descriptors) {
  setsid();
  // Out of the way first, since some of them have the numbers that others are to get.
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 20);
  for (int number = 0; const int descriptor : descriptors) dup2(descriptor, number++);
}

/// Waits for the worker to end, and tells the proxy how. A killed proxy takes its worker with it.
void supervise(pid_t worker, int proxy, int child_signals) {
  std::array<pollfd, 2> events{{{proxy, POLLIN, 0}, {child_signals, POLLIN, 0}}};
  poll(events.data(), events.size(), -1);
  kill(worker, SIGKILL);
  int status = 0;
  waitpid(worker, &status, 0);
  signalfd_siginfo taken{};
  require(read(child_signals, &taken, sizeof taken) > 0, "signalfd");
  send(proxy, &status, sizeof status, MSG_NOSIGNAL);
}

/// Serves one worker at a time, and returns only in that worker.
void serve() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Loading it starts nothing. If it has another name, workers are only slower.
  dlopen("libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, nullptr);
  const int child_signals = signalfd(-1, &child_ended, SFD_CLOEXEC);
  for (;;) {
    const int proxy = accept4(STDIN_FILENO, nullptr, nullptr, SOCK_CLOEXEC);
    require(proxy >= 0, "accept");
    if (Descriptors descriptors{}; receive(proxy, descriptors)) {
      const pid_t worker = fork();
      require(worker >= 0, "fork");
      if (worker == 0) {
        sigprocmask(SIG_UNBLOCK, &child_ended, nullptr);
        return become_worker(descriptors);
      }
      for (const int descriptor : descriptors) close(descriptor);
      supervise(worker, proxy, child_signals);
    }
    close(proxy);
  }
}

__attribute__((constructor)) void before_main() {
  unsetenv("LD_PRELOAD");  // PoCL runs the linker.
  const char* role = std::getenv("LOCUM_TEST_FORK_SERVER");
  if (role == nullptr) return;
  if (std::string_view(role) != "serve") act_as_proxy(role);
  serve();
}

}  // namespace
