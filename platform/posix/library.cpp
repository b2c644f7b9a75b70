// Shared libraries through dlfcn.h.
#include "platform/library.hpp"

#include <dlfcn.h>

namespace locum::os {

std::string_view library_suffix() { return ".so"; }
std::string_view program_suffix() { return ""; }

const std::filesystem::path& module_folder() {
  static const char in_this_module = 0;
  static const auto* const folder = [] {  // Never destroyed: a host may call from its exit.
    Dl_info info{};
    dladdr(&in_this_module, &info);
    std::error_code ignored;
    return new std::filesystem::path(
        std::filesystem::canonical(info.dli_fname, ignored).parent_path());
  }();
  return *folder;
}

void pin_library(const std::filesystem::path& file) {
  dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace locum::os
