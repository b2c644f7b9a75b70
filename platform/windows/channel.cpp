// Named pipes in place of sockets, and file mappings as shared memory.
//
// Windows cannot ask whether a pipe is ready. So each transfer is started, and cancelled if it has
// to wait. The pipes carry messages that a reader takes whole, so a cancelled one has moved
// nothing.
#include "platform/channel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <thread>

#include "platform/processor.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

constexpr DWORD longest_message = 16384;
constexpr DWORD pipe_bytes = 1 << 20;

/// One read or write that goes on in the background, until it is finished or destroyed.
class PipeTransfer {
 public:
  explicit PipeTransfer(int pipe)
      : pipe_(handle_of(pipe)), event_(owned(CreateEventW(nullptr, TRUE, FALSE, nullptr))) {
    if (!event_.is_open()) throw std::bad_alloc();
    state_.hEvent = event();
  }
  PipeTransfer(const PipeTransfer&) = delete;
  PipeTransfer& operator=(const PipeTransfer&) = delete;
  ~PipeTransfer() { finish(); }

  void read(char* to, DWORD size) { started(ReadFile(pipe_, to, size, nullptr, &state_)); }
  void write(const char* from, DWORD size) {
    started(WriteFile(pipe_, from, size, nullptr, &state_));
  }

  HANDLE event() const { return handle_of(event_); }
  bool waiting() const { return error_ == ERROR_IO_PENDING && !HasOverlappedIoCompleted(&state_); }

  /// Returns the count of bytes moved, or -1 if the peer is gone.
  std::ptrdiff_t finish() {
    if (waiting()) CancelIoEx(pipe_, &state_);
    if (error_ == ERROR_IO_PENDING || error_ == ERROR_MORE_DATA) {
      error_ = GetOverlappedResult(pipe_, &state_, &moved_, TRUE) ? NO_ERROR : GetLastError();
    }
    const bool connected =
        error_ == NO_ERROR || error_ == ERROR_MORE_DATA || error_ == ERROR_OPERATION_ABORTED;
    return connected ? static_cast<std::ptrdiff_t>(moved_) : -1;
  }

 private:
  void started(BOOL at_once) { error_ = at_once ? ERROR_IO_PENDING : GetLastError(); }

  HANDLE pipe_;
  Descriptor event_;
  OVERLAPPED state_{};
  DWORD error_ = NO_ERROR;
  DWORD moved_ = 0;
};

/// Also true once the peer is gone.
bool has_input(const Interest& interest) {
  DWORD bytes = 0;
  return interest.descriptor >= 0 && !interest.sending &&
         (!PeekNamedPipe(handle_of(interest.descriptor), nullptr, 0, nullptr, &bytes, nullptr) ||
          bytes > 0);
}

/// A read of no bytes ends when there is something to read, and takes nothing.
void sleep_until_input(std::span<Interest> interests, DWORD milliseconds) {
  std::array<std::optional<PipeTransfer>, 4> reads;
  std::array<HANDLE, 4> events{};
  DWORD count = 0;
  char nothing = 0;
  for (const Interest& interest : interests) {
    if (interest.descriptor < 0 || interest.sending) continue;
    PipeTransfer& read = reads.at(count).emplace(interest.descriptor);
    read.read(&nothing, 0);
    if (!read.waiting()) return;
    events[count++] = read.event();
  }
  if (count == 0) return Sleep(milliseconds);
  WaitForMultipleObjects(count, events.data(), FALSE, milliseconds);
}

std::wstring new_pipe_name() {
  static std::atomic<unsigned> made = 0;
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return LR"(\\.\pipe\locum-)" + std::to_wstring(GetCurrentProcessId()) + L'-' +
         std::to_wstring(now) + L'-' + std::to_wstring(made++);
}

}  // namespace

// The pipe allows one connection. If another process took it, ours would fail.
SocketPair::SocketPair(Purpose purpose) {
  const std::wstring name = new_pipe_name();
  ours = owned(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes,
      pipe_bytes, 0, nullptr));
  if (!ours.is_open()) throw_error(GetLastError(), "CreateNamedPipe");
  const DWORD flags = purpose == Purpose::messages ? FILE_FLAG_OVERLAPPED : 0;
  theirs = owned(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                             flags, nullptr));
  DWORD mode = PIPE_READMODE_MESSAGE;
  if (!theirs.is_open() || !SetNamedPipeHandleState(handle_of(theirs), &mode, nullptr, nullptr)) {
    throw_error(GetLastError(), "opening a pipe");
  }
}

std::ptrdiff_t send_some(int socket, std::string_view bytes) {
  std::size_t sent = 0;
  while (sent < bytes.size()) {
    const std::string_view message = bytes.substr(sent, longest_message);
    PipeTransfer transfer(socket);
    transfer.write(message.data(), static_cast<DWORD>(message.size()));
    const std::ptrdiff_t moved = transfer.finish();
    if (moved < 0) return -1;
    if (moved == 0) break;
    sent += moved;
  }
  return static_cast<std::ptrdiff_t>(sent);
}

// What a driver prints comes in a message for each call, often of one letter.
bool receive_some(int socket, std::string& bytes) {
  std::array<char, longest_message> message;
  const std::size_t before = bytes.size();
  for (DWORD reads = 0; reads < 1024 && bytes.size() - before < longest_message; ++reads) {
    if (!has_input({socket})) break;
    PipeTransfer transfer(socket);
    transfer.read(message.data(), longest_message);
    const std::ptrdiff_t moved = transfer.finish();
    if (moved < 0) return bytes.size() > before;
    bytes.append(message.data(), moved);
  }
  return true;
}

void wait_for(std::span<Interest> interests, std::chrono::milliseconds time,
              std::chrono::microseconds awake) {
  static const bool has_spare_cores = usable_cores() >= 4;
  const auto sleep_at = std::chrono::steady_clock::now() + awake;
  while (has_spare_cores && std::chrono::steady_clock::now() < sleep_at &&
         std::ranges::none_of(interests, has_input)) {
    std::this_thread::yield();
  }
  // Nothing tells of room in a pipe, so a sender tries again after a moment.
  const auto sends = [](const Interest& one) { return one.descriptor >= 0 && one.sending; };
  const DWORD limit = time.count() < 0 ? INFINITE : static_cast<DWORD>(time.count());
  sleep_until_input(interests, std::ranges::any_of(interests, sends) ? 1 : limit);
  for (Interest& interest : interests) interest.ready = sends(interest) || has_input(interest);
}

Descriptor SharedMemory::create(std::size_t bytes) {
  Descriptor memory = owned(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                                               static_cast<DWORD>(bytes >> 32),
                                               static_cast<DWORD>(bytes), nullptr));
  if (!memory.is_open()) throw_error(GetLastError(), "shared memory");
  return memory;
}

SharedMemory::SharedMemory(int descriptor, std::size_t bytes)
    : data_(MapViewOfFile(handle_of(descriptor), FILE_MAP_WRITE, 0, 0, bytes)), bytes_(bytes) {
  if (data_ == nullptr) throw_error(GetLastError(), "MapViewOfFile");
}

SharedMemory::~SharedMemory() { UnmapViewOfFile(data_); }

}  // namespace locum::os
