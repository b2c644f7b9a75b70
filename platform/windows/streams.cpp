// Streams as handles, which carry bytes unchanged. Only a console's text is converted.
#include "platform/streams.hpp"

#include <algorithm>
#include <array>

#include "platform/files.hpp"
#include "platform/windows/interruption.hpp"
#include "platform/windows/system.hpp"
// It needs windows.h first.
#include <shellapi.h>

namespace locum::os {
namespace {

constexpr std::size_t largest_transfer = std::size_t{1} << 24;

HANDLE handle_of_stream(StandardStream stream) {
  constexpr std::array names{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return GetStdHandle(names.at(static_cast<std::size_t>(stream)));
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) != 0;
}

/// While it lives, cancels this thread's blocked read or write whenever a period ends and `due()`.
/// An inherited pipe offers no other way to bound a wait.
class Unblocker {
 public:
  Unblocker(DWORD period_milliseconds, bool (*due)()) : due_(due) {
    if (!CreateTimerQueueTimer(&timer_, nullptr, on_period, this, period_milliseconds,
                               period_milliseconds, WT_EXECUTEINTIMERTHREAD)) {
      throw_error();
    }
  }
  Unblocker(const Unblocker&) = delete;
  Unblocker& operator=(const Unblocker&) = delete;
  /// Waits for a callback that has begun.
  ~Unblocker() { static_cast<void>(DeleteTimerQueueTimer(nullptr, timer_, INVALID_HANDLE_VALUE)); }

 private:
  static void CALLBACK on_period(void* context, BOOLEAN) {
    const auto& self = *static_cast<Unblocker*>(context);
    if (self.due_()) CancelSynchronousIo(handle_of(self.thread_));
  }

  bool (*due_)();
  Descriptor thread_ = duplicate(GetCurrentThread(), false);
  HANDLE timer_ = nullptr;
};

/// Cancelling would lose a half-typed line, and Ctrl-C ends this wait by itself.
std::optional<std::size_t> read_console(HANDLE console, std::span<char> room) {
  constexpr wchar_t control_z = 26;
  static std::string unread;
  if (unread.empty()) {
    std::array<wchar_t, 4096> line{};
    DWORD length = 0;
    if (!ReadConsoleW(console, line.data(), static_cast<DWORD>(line.size()), &length, nullptr) &&
        GetLastError() != ERROR_OPERATION_ABORTED) {
      throw_error();
    }
    if (length == 0) return std::nullopt;
    if (line[0] == control_z) return 0;
    unread = narrow({line.data(), length});
  }
  const std::size_t count = unread.copy(room.data(), room.size());
  unread.erase(0, count);
  return count;
}

void write_console(HANDLE console, std::string_view bytes) {
  const std::wstring text = widen(bytes);
  for (std::wstring_view rest = text; !rest.empty();) {
    DWORD written = 0;
    const auto length = static_cast<DWORD>(std::min(rest.size(), largest_transfer));
    if (!WriteConsoleW(console, rest.data(), length, &written, nullptr)) throw_error();
    rest.remove_prefix(written);
  }
}

void write_to_handle(HANDLE file, std::string_view bytes) {
  if (bytes.empty()) return;
  if (file == nullptr || file == INVALID_HANDLE_VALUE) throw_error(ERROR_INVALID_HANDLE);
  if (is_console(file)) return write_console(file, bytes);
  std::optional<Unblocker> unblocker;
  if (GetFileType(file) != FILE_TYPE_DISK) unblocker.emplace(100, was_interrupted);
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto size = static_cast<DWORD>(std::min(bytes.size(), largest_transfer));
    if (!WriteFile(file, bytes.data(), size, &written, nullptr)) throw_error();
    bytes.remove_prefix(written);
  }
}

}  // namespace

// Here a new file never takes a missing stream's place, so the streams need no care.
std::vector<std::string> start_program(int, char**) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
  SetDllDirectoryW(L"");  // Which takes the working directory out of the search for DLLs.
  int count = 0;
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  if (wide == nullptr) throw_error();
  std::vector<std::string> words(count);
  std::transform(wide, wide + count, words.begin(), narrow);
  LocalFree(wide);
  return words;
}

// A console counts only if it obeys the escape sequences that terminals do.
bool is_terminal(StandardStream stream) {
  const HANDLE handle = handle_of_stream(stream);
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) &&
         (stream == StandardStream::input ||
          SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING));
}

std::filesystem::path path_of(StandardStream stream) {
  const std::filesystem::path file = path_of_handle(handle_of_stream(stream));
  return file.empty() ? LR"(\\.\NUL)" : file;
}

Descriptor share(StandardStream stream) {
  const HANDLE handle = handle_of_stream(stream);
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) throw_error(ERROR_INVALID_HANDLE);
  Descriptor copy = duplicate(handle, false);
  if (!copy.is_open()) throw_error();
  return copy;
}

Descriptor open_for_reading(const std::filesystem::path& path) {
  Descriptor file = open_file(path, GENERIC_READ);
  if (file.is_open()) return file;
  const DWORD error = GetLastError();
  const bool is_folder =
      error == ERROR_ACCESS_DENIED &&
      open_file(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS).is_open() &&
      !is_plain_file(path);
  throw_error(is_folder ? ERROR_DIRECTORY_NOT_SUPPORTED : error);
}

std::optional<std::int64_t> bytes_left(const Descriptor& file) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return std::nullopt;
  LARGE_INTEGER size{};
  LARGE_INTEGER position{};
  if (!GetFileSizeEx(handle_of(file), &size) ||
      !SetFilePointerEx(handle_of(file), {}, &position, FILE_CURRENT)) {
    throw_error();
  }
  return size.QuadPart - position.QuadPart;
}

std::optional<std::size_t> read_some(const Descriptor& file, std::span<char> room,
                                     std::chrono::milliseconds wait) {
  const HANDLE handle = handle_of(file);
  if (is_console(handle)) return read_console(handle, room);
  const DWORD type = GetFileType(handle);
  std::optional<Unblocker> unblocker;
  if (type != FILE_TYPE_DISK) {
    unblocker.emplace(std::max<DWORD>(1, static_cast<DWORD>(wait.count())), [] { return true; });
  }
  DWORD got = 0;
  const auto size = static_cast<DWORD>(std::min(room.size(), largest_transfer));
  if (ReadFile(handle, room.data(), size, &got, nullptr)) {
    // From a pipe, no bytes are only an empty write. Its end is an error.
    return got == 0 && type == FILE_TYPE_PIPE ? std::nullopt : std::optional<std::size_t>(got);
  }
  const DWORD error = GetLastError();
  if (error == ERROR_OPERATION_ABORTED) return std::nullopt;
  if (error == ERROR_MORE_DATA) return got;
  if (error != ERROR_BROKEN_PIPE && error != ERROR_HANDLE_EOF) throw_error(error);
  return 0;
}

void write_all(const Descriptor& file, std::string_view bytes) {
  write_to_handle(handle_of(file), bytes);
}

void write_all(StandardStream stream, std::string_view bytes) {
  write_to_handle(handle_of_stream(stream), bytes);
}

}  // namespace locum::os
