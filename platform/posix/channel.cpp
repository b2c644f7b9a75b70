// Unix sockets and mapped memory.
#include "platform/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <thread>

#include "platform/posix/extensions.hpp"
#include "platform/processor.hpp"

namespace locum::os {
namespace {

int check(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

Descriptor renumbered(const Descriptor& descriptor) {
  constexpr int lowest = 8;
  return Descriptor(check(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, lowest), "fcntl"));
}

/// The flags of `send` would do on Linux, but macOS heeds only these.
void never_block_or_signal(const Descriptor& socket) {
  check(fcntl(socket.get(), F_SETFL, O_NONBLOCK), "fcntl");
#ifdef SO_NOSIGPIPE
  const int on = 1;
  check(setsockopt(socket.get(), SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on), "setsockopt");
#endif
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

SocketPair::SocketPair(Purpose purpose) {
  std::array<int, 2> ends{};
  check(open_socket_pair(ends.data()), "socketpair");
  const Descriptor first(ends[0]);
  const Descriptor second(ends[1]);
  ours = renumbered(first);
  theirs = renumbered(second);
  never_block_or_signal(ours);
  if (purpose == Purpose::messages) never_block_or_signal(theirs);
}

std::ptrdiff_t send_some(int socket, std::string_view bytes) {
  const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  return sent < 0 && would_block() ? 0 : sent;
}

bool receive_some(int socket, std::string& bytes) {
  std::array<char, 16384> chunk;
  const ssize_t received = recv(socket, chunk.data(), chunk.size(), 0);
  if (received <= 0) return received < 0 && would_block();
  bytes.append(chunk.data(), static_cast<std::size_t>(received));
  return true;
}

void wait_for(std::span<Interest> interests, std::chrono::milliseconds time,
              std::chrono::microseconds awake) {
  std::array<pollfd, 4> entries{};
  for (std::size_t i = 0; i < interests.size(); ++i) {
    entries.at(i).fd = interests[i].descriptor;
    entries.at(i).events = interests[i].sending ? POLLOUT : POLLIN;
  }
  static const bool has_spare_cores = usable_cores() >= 4;
  const auto sleep_at = std::chrono::steady_clock::now() + awake;
  for (bool last = false; !last;) {
    last = !has_spare_cores || std::chrono::steady_clock::now() >= sleep_at;
    if (poll(entries.data(), interests.size(), last ? static_cast<int>(time.count()) : 0) != 0)
      break;
    std::this_thread::yield();
  }
  for (std::size_t i = 0; i < interests.size(); ++i) interests[i].ready = entries[i].revents != 0;
}

Descriptor SharedMemory::create(std::size_t bytes) {
  // Growing a file past this limit raises SIGXFSZ, which would end the host.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < bytes) {
    throw std::system_error(EFBIG, std::generic_category(), "shared memory");
  }
  const Descriptor file(check(open_nameless_memory(), "shared memory"));
  check(ftruncate(file.get(), static_cast<off_t>(bytes)), "ftruncate");
  return renumbered(file);
}

SharedMemory::SharedMemory(int descriptor, std::size_t bytes)
    : data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)),
      bytes_(bytes) {
  if (data_ == MAP_FAILED) check(-1, "mmap");
  keep_from_forks(data_, bytes);
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_); }

}  // namespace locum::os
