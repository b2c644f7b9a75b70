// Finds OpenCL drivers where Windows registers them (cl_khr_icd).
//
// Windows's loader, OpenCL.dll, cannot be held to one driver, so one that crashes would hide the
// rest. Each is therefore called directly. The loader counts as one more driver if no display
// adapter names any, since it alone finds those of a virtual GPU or of the Microsoft Store.
#include "platform/opencl_drivers.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "platform/environment.hpp"
#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/windows/modules.hpp"
// It needs windows.h first.
#include <cfgmgr32.h>

namespace locum::os {
namespace opencl_search {
namespace {

using Libraries = std::vector<std::filesystem::path>;
using Key = std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)>;

constexpr const char* choice_variable = "LOCUM_OPENCL_DRIVER";
constexpr const wchar_t* vendors_key = LR"(SOFTWARE\Khronos\OpenCL\Vendors)";

bool is_same_name(const std::filesystem::path& a, const std::filesystem::path& b) {
  return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_EQUAL;
}

bool is_loader(const OpenClDriver& driver) {
  return is_same_name(to_path(driver.name), L"OpenCL.dll");
}

/// Each value's name is a library, and its number is 0 unless it is switched off.
Libraries registered_vendors() {
  HKEY opened = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, vendors_key, 0, KEY_READ, &opened) != ERROR_SUCCESS)
    return {};
  const Key key(opened, RegCloseKey);
  Libraries libraries;
  std::wstring name(16384, L'\0');  // The longest that the registry allows.
  for (DWORD index = 0;; ++index) {
    auto length = static_cast<DWORD>(name.size());
    DWORD type = 0;
    DWORD off = 0;
    DWORD bytes = sizeof off;
    const LSTATUS status = RegEnumValueW(key.get(), index, name.data(), &length, nullptr, &type,
                                         reinterpret_cast<BYTE*>(&off), &bytes);
    if (status == ERROR_MORE_DATA) continue;
    if (status != ERROR_SUCCESS) return libraries;
    if (type == REG_DWORD && off == 0) libraries.emplace_back(name.substr(0, length));
  }
}

/// Until a restart, a device's new driver may not match the part of it that is running.
bool is_ready(DEVINST device) {
  ULONG status = 0;
  ULONG problem = 0;
  return CM_Get_DevNode_Status(&status, &problem, device, 0) == CR_SUCCESS &&
         (status & (DN_HAS_PROBLEM | DN_NEED_RESTART)) == 0;
}

void add_driver_of(DEVINST device, Libraries& libraries) {
  HKEY opened = nullptr;
  if (!is_ready(device) ||
      CM_Open_DevNode_Key(device, KEY_QUERY_VALUE, 0, RegDisposition_OpenExisting, &opened,
                          CM_REGISTRY_SOFTWARE) != CR_SUCCESS) {
    return;
  }
  const Key key(opened, RegCloseKey);
  std::array<wchar_t, 2048> library{};
  DWORD bytes = sizeof library;
  if (RegGetValueW(key.get(), nullptr, L"OpenCLDriverName", RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ,
                   nullptr, library.data(), &bytes) == ERROR_SUCCESS) {
    libraries.emplace_back(library.data());
  }
}

/// An adapter names its driver itself, or in a software component below it.
Libraries drivers_of_adapters() {
  constexpr const wchar_t* displays = L"{4d36e968-e325-11ce-bfc1-08002be10318}";
  constexpr ULONG present_of_class = 0x300;  // CM_GETIDLIST_FILTER_PRESENT and _CLASS
  std::wstring ids(65536, L'\0');
  if (CM_Get_Device_ID_ListW(displays, ids.data(), static_cast<ULONG>(ids.size()),
                             present_of_class) != CR_SUCCESS) {
    return {};
  }
  Libraries libraries;
  for (wchar_t* id = ids.data(); *id != L'\0'; id += lstrlenW(id) + 1) {
    DEVINST device = 0;
    if (CM_Locate_DevNodeW(&device, id, 0) != CR_SUCCESS || !is_ready(device)) continue;
    add_driver_of(device, libraries);
    for (CONFIGRET found = CM_Get_Child(&device, device, 0); found == CR_SUCCESS;
         found = CM_Get_Sibling(&device, device, 0)) {
      add_driver_of(device, libraries);
    }
  }
  return libraries;
}

void add_all(const Libraries& libraries, OpenClDrivers& drivers) {
  for (const std::filesystem::path& given : libraries) {
    // A worker has another working directory.
    const std::filesystem::path library = given.has_parent_path() ? absolute_path(given) : given;
    const auto is_it = [&](const OpenClDriver& one) {
      return is_same_name(to_path(one.library), library);
    };
    if (library.empty() || std::ranges::any_of(drivers.found, is_it)) continue;
    drivers.found.push_back({to_text(library.filename()),
                             to_text(library),
                             {choice_variable + ('=' + to_text(library))}});
  }
}

}  // namespace
}  // namespace opencl_search

OpenClDrivers find_opencl_drivers(const void*) {
  using namespace opencl_search;
  OpenClDrivers drivers;
  if (const char* chosen = variable(choice_variable); chosen != nullptr && *chosen != '\0') {
    add_all({to_path(chosen)}, drivers);
    return drivers;
  }
  drivers.searched = {"the display adapters", "HKLM\\" + narrow(vendors_key), "OCL_ICD_FILENAMES",
                      "the system's OpenCL.dll"};
  drivers.advice = "install the GPU's driver from its maker, or name its DLL in OCL_ICD_FILENAMES";
  const Libraries of_adapters = drivers_of_adapters();
  add_all(of_adapters, drivers);
  add_all(registered_vendors(), drivers);
  if (const char* listed = variable("OCL_ICD_FILENAMES")) add_all(split_paths(listed), drivers);
  const std::filesystem::path loader = text_from(GetSystemDirectoryW) + LR"(\OpenCL.dll)";
  if (of_adapters.empty() && is_plain_file(loader)) add_all({loader}, drivers);
  return drivers;
}

void* load_opencl_driver(const OpenClDriver& driver) try {
  const bool through_loader = opencl_library_function("clGetPlatformIDs") != nullptr &&
                              GetModuleHandleW(widen(driver.library).c_str()) != nullptr;
  if (through_loader) return nullptr;
  void* const entry =
      export_of(load_module(to_path(driver.library)), "clGetExtensionFunctionAddress");
  if (entry == nullptr) throw std::runtime_error(driver.library + " is not an OpenCL driver");
  return entry;
} catch (const std::system_error& error) {
  throw std::runtime_error(driver.library + ": " + error.what());
}

void* opencl_library_function(const char* name) {
  static const HMODULE loader = []() -> HMODULE {
    const OpenClDrivers drivers = find_opencl_drivers(nullptr);
    const auto found = std::ranges::find_if(drivers.found, opencl_search::is_loader);
    try {
      return found == drivers.found.end() ? nullptr : load_module(to_path(found->library));
    } catch (const std::system_error&) {
      return nullptr;  // `load_opencl_driver` will say why.
    }
  }();
  return loader == nullptr ? nullptr : export_of(loader, name);
}

}  // namespace locum::os
