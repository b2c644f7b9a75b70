// What Linux has calls of its own for, done with POSIX alone.
#include "platform/posix/extensions.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string>
#include <thread>

namespace locum::os {

// A child that another thread starts just now may get copies. A worker's watch allows for that.
int open_socket_pair(int ends[2]) { return socketpair(AF_UNIX, SOCK_STREAM, 0, ends); }

// macOS allows a name 31 characters.
int open_nameless_memory() {
  static std::atomic<unsigned> made = 0;
  for (;;) {
    const std::string name = "/locum-" + std::to_string(getpid()) + '-' + std::to_string(made++);
    const int memory = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
    if (memory >= 0) shm_unlink(name.c_str());
    if (memory >= 0 || errno != EEXIST) return memory;
  }
}

// POSIX has no way. The child never touches the mapping, and only keeps it from being freed.
void keep_from_forks(void*, std::size_t) {}

const char* descriptor_folder() { return "/dev/fd"; }

// macOS tells of a hang-up only to one who asks for input too, and then input would end each wait.
bool await_hang_up(int socket, int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  pollfd request{socket, POLLIN, 0};
  return poll(&request, 1, 0) > 0 && (request.revents & POLLHUP) != 0;
}

}  // namespace locum::os
