// Output files, by Windows's rules for devices, links, sharing and access lists.
#include "platform/output_files.hpp"

#include <array>
#include <vector>

#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

/// Such as NUL, CON or \\.\pipe\name.
bool is_device(const std::filesystem::path& path) {
  return system_path(path).starts_with(LR"(\\.\)");
}

Descriptor open_to_ask(const std::filesystem::path& path) {
  return open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/// Empty where the file system has none.
std::vector<std::byte> access_list_of(const std::filesystem::path& file) {
  const std::wstring name = system_path(file);
  DWORD bytes = 0;
  GetFileSecurityW(name.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &bytes);
  std::vector<std::byte> list(bytes);
  if (!GetFileSecurityW(name.c_str(), DACL_SECURITY_INFORMATION, list.data(), bytes, &bytes)) {
    list.clear();
  }
  return list;
}

OpenOutput create_beside(const std::filesystem::path& target, std::vector<std::byte> access_list) {
  SECURITY_ATTRIBUTES security{sizeof security, access_list.empty() ? nullptr : access_list.data(),
                               FALSE};
  const std::string stem = ".locum-" + std::to_string(GetCurrentProcessId()) + '-';
  for (std::uint64_t attempt = 0;; ++attempt) {
    const auto path = target.parent_path() / (stem + std::to_string(attempt) + ".tmp");
    Descriptor file = open_file(path, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, &security);
    if (file.is_open()) return {std::move(file), path};
    if (GetLastError() != ERROR_FILE_EXISTS) throw_error();
  }
}

/// The path of a file that does not exist yet, with the links among its folders followed.
std::wstring place_for(const std::filesystem::path& path) {
  const std::filesystem::path full = absolute_path(path);
  const Descriptor folder = open_to_ask(full.parent_path());
  return folder.is_open() ? path_of_handle(handle_of(folder)) / full.filename() : full;
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  const auto identity = [](const std::filesystem::path& path) {
    BY_HANDLE_FILE_INFORMATION file{};
    GetFileInformationByHandle(handle_of(open_to_ask(path)), &file);
    return std::array{file.dwVolumeSerialNumber, file.nFileIndexHigh, file.nFileIndexLow};
  };
  return identity(a) == identity(b);
}

}  // namespace

std::filesystem::path follow_links(const std::filesystem::path& path) {
  if (is_device(path)) return path;
  const DWORD attributes = GetFileAttributesW(system_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) {
    return path;
  }
  const Descriptor file = open_to_ask(path);
  if (!file.is_open()) throw_error();
  return path_of_handle(handle_of(file));
}

OpenOutput open_output(const std::filesystem::path& target) {
  if (is_device(target)) {
    Descriptor file = open_file(target, GENERIC_WRITE);
    if (!file.is_open()) throw_error();
    return {std::move(file)};
  }
  const DWORD attributes = GetFileAttributesW(system_path(target).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) {
    if (GetLastError() != ERROR_FILE_NOT_FOUND || !target.has_filename()) throw_error();
    return create_beside(target, {});
  }
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) throw_error(ERROR_DIRECTORY_NOT_SUPPORTED);
  // A file that is read-only, or open in a spreadsheet, is refused before the work and not after.
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) throw_error(ERROR_ACCESS_DENIED);
  if (const Descriptor old = open_file(target, GENERIC_WRITE | DELETE); !old.is_open())
    throw_error();
  return create_beside(target, access_list_of(target));
}

void close_output(OpenOutput& output) {
  const Descriptor file = std::move(output.file);
  if (!file.is_open()) throw_error(ERROR_INVALID_HANDLE);
  if (!output.temporary.empty() && !FlushFileBuffers(handle_of(file))) throw_error();
}

bool would_replace(const std::filesystem::path& output, const std::filesystem::path& other) {
  if (output.empty() || is_device(output) || is_device(other)) return false;
  if (is_plain_file(output)) return is_plain_file(other) && is_same_file(output, other);
  return CompareStringOrdinal(place_for(output).c_str(), -1, place_for(other).c_str(), -1, TRUE) ==
         CSTR_EQUAL;
}

}  // namespace locum::os
