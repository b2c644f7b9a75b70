// Shared libraries through dlfcn.h.
#include "platform/library.hpp"

#include <dlfcn.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>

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

void* load_entry_point(const std::filesystem::path& file, const char* name) {
  namespace dll = boost::dll;
  dll::shared_library library(absolute(file),
                              dll::load_mode::rtld_now | dll::load_mode::rtld_local);
  dlopen(absolute(file).c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  return reinterpret_cast<void*>(&library.get<void()>(name));
}

void* find_loaded_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name); }

}  // namespace locum::os
