// Shared libraries as DLLs.
#include "platform/library.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "platform/paths.hpp"
#include "platform/windows/modules.hpp"
// It needs windows.h first.
#include <psapi.h>

namespace locum::os {
namespace {

HMODULE module_holding(const void* address, DWORD how) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

/// In the order of loading, the program first.
std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(),
                        static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  return modules;
}

template <class Header>
bool read_header(const Descriptor& file, std::size_t position, Header& header) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(position);
  DWORD got = 0;
  return ReadFile(handle_of(file), &header, sizeof header, &got, &place) && got == sizeof header;
}

}  // namespace

std::string_view library_suffix() { return ".dll"; }
std::string_view program_suffix() { return ".exe"; }

// This also keeps the library loaded for good, which elsewhere the linker arranges.
const std::filesystem::path& module_folder() {
  static const char in_this_module = 0;
  static const auto* const folder = [] {  // Never destroyed: a host may call from its exit.
    const HMODULE module = module_holding(&in_this_module, GET_MODULE_HANDLE_EX_FLAG_PIN);
    const std::filesystem::path loaded = unmarked(text_from(
        [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); }));
    const std::filesystem::path real = path_of_handle(handle_of(open_file(loaded, 0)));
    return new std::filesystem::path((real.empty() ? loaded : real).parent_path());
  }();
  return *folder;
}

bool is_truncated_library(const std::filesystem::path& file) {
  const Descriptor library = open_file(file, GENERIC_READ);
  IMAGE_DOS_HEADER start{};
  IMAGE_NT_HEADERS header{};
  if (!read_header(library, 0, start) || start.e_magic != IMAGE_DOS_SIGNATURE ||
      !read_header(library, start.e_lfanew, header) || header.Signature != IMAGE_NT_SIGNATURE) {
    return false;  // The loader has a better message for these.
  }
  const std::size_t table = start.e_lfanew + offsetof(IMAGE_NT_HEADERS, OptionalHeader) +
                            header.FileHeader.SizeOfOptionalHeader;
  const DWORD size = GetFileSize(handle_of(library), nullptr);
  for (std::size_t i = 0; i < header.FileHeader.NumberOfSections; ++i) {
    IMAGE_SECTION_HEADER section{};
    if (!read_header(library, table + i * sizeof section, section) ||
        std::uint64_t{section.PointerToRawData} + section.SizeOfRawData > size) {
      return true;
    }
  }
  return false;
}

int load_order(const void* address) {
  const std::vector<HMODULE> modules = loaded_modules();
  const HMODULE module = module_holding(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  return static_cast<int>(std::ranges::find(modules, module) - modules.begin());
}

HMODULE load_module(const std::filesystem::path& file) {
  const bool bare = !file.has_parent_path();
  const std::wstring name = bare ? file.native() : system_path(file);
  const DWORD search =
      LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (bare ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
  DWORD hosts_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX, &hosts_mode);
  const HMODULE module = LoadLibraryExW(name.c_str(), nullptr, search);
  const DWORD error = GetLastError();
  SetThreadErrorMode(hosts_mode, nullptr);
  if (module == nullptr) throw_error(error);
  return module;
}

void* load_entry_point(const std::filesystem::path& file, const char* name) {
  void* const entry = export_of(load_module(absolute_path(file)), name);
  if (entry == nullptr) throw std::runtime_error(std::string("it does not export ") + name);
  return entry;
}

void* find_loaded_symbol(const char* name) {
  for (const HMODULE module : loaded_modules()) {
    if (void* const symbol = export_of(module, name)) return symbol;
  }
  return nullptr;
}

}  // namespace locum::os
