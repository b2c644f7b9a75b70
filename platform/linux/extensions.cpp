// Linux's answers to what POSIX leaves out.
#include "platform/posix/extensions.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace locum::os {

int open_socket_pair(int ends[2]) {
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
}

int open_nameless_memory() { return memfd_create("locum-ring", MFD_CLOEXEC); }

void keep_from_forks(void* data, std::size_t bytes) { madvise(data, bytes, MADV_DONTFORK); }

const char* descriptor_folder() { return "/proc/self/fd"; }

bool await_hang_up(int socket, int milliseconds) {
  pollfd hang_up{socket, POLLRDHUP, 0};
  return poll(&hang_up, 1, milliseconds) > 0;
}

}  // namespace locum::os
