// Starts and stops the fork server.
#include "drivers/modules.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace locum::test {

ForkServer::ForkServer() {
  sockaddr_un address{AF_UNIX, {}};
  socket_.string().copy(address.sun_path, sizeof address.sun_path - 1);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, 8) != 0) {
    throw std::system_error(errno, std::generic_category(), socket_);
  }
  const ScopedVariable role("LOCUM_TEST_FORK_SERVER=serve");
  std::string worker = beside_tests("../lib/locum-worker");
  const std::array<char*, 2> words{worker.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, listener, STDIN_FILENO);
  const int error =
      posix_spawn(&process_, worker.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(listener);
  if (error != 0) throw std::system_error(error, std::generic_category(), worker);
}

ForkServer::~ForkServer() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
  unlink(socket_.c_str());
}

}  // namespace locum::test
