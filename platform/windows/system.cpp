// Handles, text, paths and errors, between Windows's forms and ours.
#include "platform/windows/system.hpp"

#include <array>
#include <utility>

#include "platform/paths.hpp"

namespace locum::os {
namespace {

constexpr std::wstring_view long_mark = LR"(\\?\)";
constexpr std::wstring_view long_network_mark = LR"(\\?\UNC\)";

/// The standard category's messages are in the user's code page, and ours must be UTF-8.
class WindowsErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "windows"; }
  std::string message(int error) const override {
    std::array<wchar_t, 512> text{};
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error, 0,
                   text.data(), static_cast<DWORD>(text.size()), nullptr);
    std::string words = narrow(text.data());
    words.erase(words.find_last_not_of(". \r\n") + 1);
    return words + " (Windows error " + std::to_string(error) + ')';
  }
};

std::wstring full_path(const std::filesystem::path& path) {
  if (path.empty() || path.native().starts_with(long_mark)) return path.native();
  return text_from([&](wchar_t* text, DWORD size) {
    return GetFullPathNameW(path.c_str(), size, text, nullptr);
  });
}

}  // namespace

Descriptor::~Descriptor() {
  if (is_open()) CloseHandle(handle_of(number_));
}

Descriptor duplicate(HANDLE handle, bool inheritable) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, inheritable,
                  DUPLICATE_SAME_ACCESS);
  return owned(copy);
}

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                  wide.data(), static_cast<int>(wide.size())));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                   bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::filesystem::path to_path(std::string_view text) { return widen(text); }
std::string to_text(const std::filesystem::path& path) { return narrow(path.native()); }

// MinGW's std::filesystem::absolute turns \\server\share into a folder of the current drive.
std::filesystem::path absolute_path(const std::filesystem::path& path) { return full_path(path); }

std::wstring system_path(const std::filesystem::path& path) {
  constexpr std::size_t longest_unmarked = MAX_PATH - 13;  // A folder's, which is the least.
  std::wstring full = full_path(path);
  if (full.size() <= longest_unmarked || full.starts_with(long_mark)) return full;
  if (full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? full.replace(0, 2, long_network_mark)
                                    : full.insert(0, long_mark);
}

std::filesystem::path unmarked(std::wstring path) {
  if (path.starts_with(long_network_mark))
    return path.replace(0, long_network_mark.size(), LR"(\\)");
  const bool on_a_drive = path.starts_with(long_mark) && path.find(L':') == long_mark.size() + 1;
  return on_a_drive ? path.substr(long_mark.size()) : path;
}

Descriptor open_file(const std::filesystem::path& path, DWORD access, DWORD creation, DWORD flags,
                     SECURITY_ATTRIBUTES* security) {
  const std::wstring name = system_path(path);
  return owned(CreateFileW(name.c_str(), access,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, security,
                           creation, flags, nullptr));
}

std::filesystem::path path_of_handle(HANDLE file) {
  if (GetFileType(file) != FILE_TYPE_DISK) return {};
  return unmarked(text_from(
      [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); }));
}

std::error_code code_of(DWORD error) {
  constexpr std::pair<DWORD, std::errc> shared[] = {
      {ERROR_FILE_NOT_FOUND, std::errc::no_such_file_or_directory},
      {ERROR_PATH_NOT_FOUND, std::errc::no_such_file_or_directory},
      {ERROR_ACCESS_DENIED, std::errc::permission_denied},
      {ERROR_INVALID_HANDLE, std::errc::bad_file_descriptor},
      {ERROR_DISK_FULL, std::errc::no_space_on_device},
      {ERROR_DIRECTORY_NOT_SUPPORTED, std::errc::is_a_directory},
      {ERROR_OPERATION_ABORTED, std::errc::interrupted},
      {ERROR_BROKEN_PIPE, std::errc::broken_pipe},
      {ERROR_NO_DATA, std::errc::broken_pipe},
      {ERROR_PIPE_NOT_CONNECTED, std::errc::broken_pipe}};
  for (const auto& [theirs, ours] : shared) {
    if (error == theirs) return std::make_error_code(ours);
  }
  static const auto& category = *new WindowsErrors;  // A host may call from its exit.
  return {static_cast<int>(error), category};
}

void throw_error(DWORD error, const std::string& what) {
  if (what.empty()) throw std::system_error(code_of(error));
  throw std::system_error(code_of(error), what);
}

}  // namespace locum::os
