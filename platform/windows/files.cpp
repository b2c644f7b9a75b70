// Files through Windows's own calls, since the C++ libraries stop at paths of 260 characters.
#include "platform/files.hpp"

#include <memory>

#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

std::uint64_t joined_halves(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

void create_folders(const std::filesystem::path& folder) {
  if (CreateDirectoryW(system_path(folder).c_str(), nullptr)) return;
  if (GetLastError() != ERROR_PATH_NOT_FOUND || !folder.has_relative_path()) return;
  create_folders(folder.parent_path());
  CreateDirectoryW(system_path(folder).c_str(), nullptr);
}

bool write_new_file(const std::filesystem::path& path, std::string_view contents) {
  const Descriptor file = open_file(path, GENERIC_WRITE, CREATE_ALWAYS);
  DWORD written = 0;
  return file.is_open() &&
         WriteFile(handle_of(file), contents.data(), static_cast<DWORD>(contents.size()), &written,
                   nullptr) &&
         written == contents.size();
}

}  // namespace

std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file = open_file(path, GENERIC_READ);
  LARGE_INTEGER size{};
  if (!file.is_open() || GetFileType(handle_of(file)) != FILE_TYPE_DISK ||
      !GetFileSizeEx(handle_of(file), &size) || size.HighPart != 0 || size.LowPart > limit) {
    return std::nullopt;
  }
  std::string contents(size.LowPart, '\0');
  DWORD got = 0;
  ReadFile(handle_of(file), contents.data(), size.LowPart, &got, nullptr);
  return got == size.LowPart ? std::optional(std::move(contents)) : std::nullopt;
}

// The file is as private as its folder, which by default is in the user's profile.
bool replace_file(const std::filesystem::path& path, std::string_view contents) {
  create_folders(path.parent_path());
  const std::wstring temporary = path.native() + L'.' + std::to_wstring(GetCurrentThreadId());
  const bool whole = write_new_file(temporary, contents) && !rename_file(temporary, path);
  if (!whole) remove_file(temporary);
  return whole;
}

std::vector<ListedFile> list_files(const std::filesystem::path& folder,
                                   const std::function<bool(const std::string&)>& wanted) {
  WIN32_FIND_DATAW entry{};
  const HANDLE first = FindFirstFileW(system_path(folder / L"*").c_str(), &entry);
  if (first == INVALID_HANDLE_VALUE) return {};
  const std::unique_ptr<void, decltype(&FindClose)> search(first, FindClose);
  std::vector<ListedFile> files;
  do {
    if ((entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) continue;
    if (!wanted(narrow(entry.cFileName))) continue;
    const FILETIME& time = entry.ftLastWriteTime;
    files.push_back(
        {folder / entry.cFileName,
         static_cast<std::int64_t>(joined_halves(time.dwHighDateTime, time.dwLowDateTime)),
         joined_halves(entry.nFileSizeHigh, entry.nFileSizeLow)});
  } while (FindNextFileW(search.get(), &entry));
  return files;
}

bool is_plain_file(const std::filesystem::path& path) {
  const std::wstring name = system_path(path);
  // Even to ask about a pipe would use up its connection.
  if (name.starts_with(LR"(\\.\)")) return false;
  const DWORD attributes = GetFileAttributesW(name.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

void touch_file(const std::filesystem::path& path) {
  const Descriptor file = open_file(path, FILE_WRITE_ATTRIBUTES);
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  if (file.is_open()) SetFileTime(handle_of(file), nullptr, nullptr, &now);
}

std::error_code remove_file(const std::filesystem::path& path) {
  if (DeleteFileW(system_path(path).c_str())) return {};
  const DWORD error = GetLastError();
  return error == ERROR_FILE_NOT_FOUND ? std::error_code() : code_of(error);
}

std::error_code rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  const std::wstring old_name = system_path(from);
  const std::wstring new_name = system_path(to);
  // A virus scanner or an indexer opens each new file for a moment, and blocks this meanwhile.
  for (DWORD pause = 1;; pause *= 2) {
    if (MoveFileExW(old_name.c_str(), new_name.c_str(), MOVEFILE_REPLACE_EXISTING)) return {};
    const DWORD error = GetLastError();
    const bool in_use = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED;
    if (!in_use || pause > 256) return code_of(error);
    Sleep(pause);
  }
}

std::error_code link_file(const std::filesystem::path& file, const std::filesystem::path& name) {
  if (CreateHardLinkW(system_path(name).c_str(), system_path(file).c_str(), nullptr)) return {};
  return code_of(GetLastError());
}

}  // namespace locum::os
