// What the files in this folder share: Windows's header, and conversions to and from its types.
#pragma once

#include <windows.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "platform/descriptor.hpp"

#ifndef ERROR_DIRECTORY_NOT_SUPPORTED  // MinGW lacks it.
#define ERROR_DIRECTORY_NOT_SUPPORTED 336
#endif

namespace locum::os {

// Windows keeps handles to 32 bits, so a descriptor's number can be one. Both use -1 for none.
inline HANDLE handle_of(int number) { return LongToHandle(number); }
inline HANDLE handle_of(const Descriptor& descriptor) { return handle_of(descriptor.get()); }
inline Descriptor owned(HANDLE handle) {
  return Descriptor(handle == nullptr ? -1 : static_cast<int>(HandleToLong(handle)));
}

/// A second handle to the same object, or none.
Descriptor duplicate(HANDLE handle, bool inheritable);

/// UTF-8 to UTF-16 and back. What is malformed becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// The path as Windows's calls need it: absolute, and marked with \\?\ if it is long.
std::wstring system_path(const std::filesystem::path& path);

/// The path without that mark.
std::filesystem::path unmarked(std::wstring path);

/// Opens a file, and lets others read, write, rename and delete it meanwhile.
Descriptor open_file(const std::filesystem::path& path, DWORD access,
                     DWORD creation = OPEN_EXISTING, DWORD flags = FILE_ATTRIBUTE_NORMAL,
                     SECURITY_ATTRIBUTES* security = nullptr);

/// Where an open file is, with links followed; empty if it is no file.
std::filesystem::path path_of_handle(HANDLE file);

/// Errors that POSIX has too get its codes, so that messages read alike.
std::error_code code_of(DWORD error);

/// Throws `std::system_error`.
[[noreturn]] void throw_error(DWORD error = GetLastError(), const std::string& what = {});

/// The text from `call(buffer, size)`, which returns the length if the buffer was large enough,
/// and otherwise `size` or more.
template <class Call>
std::wstring text_from(const Call& call) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = call(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

}  // namespace locum::os
