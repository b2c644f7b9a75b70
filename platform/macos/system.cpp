// All that only macOS has. The rest is in posix/, where Linux can test it.
#include <crt_externs.h>
#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "platform/library.hpp"
#include "platform/posix/extensions.hpp"
#include "platform/processor.hpp"

namespace locum::os {
namespace {

/// 0 if it is unknown. Some have four bytes and some eight, and the low ones come first.
std::int64_t system_number(const char* name) {
  std::int64_t number = 0;
  std::size_t bytes = sizeof number;
  return sysctlbyname(name, &number, &bytes, nullptr, 0) == 0 ? number : 0;
}

}  // namespace

bool is_privileged() { return issetugid() != 0; }

// A shared library cannot name `environ` here.
char** environment_block() { return *_NSGetEnviron(); }

const char* cache_folder_in_home() { return "Library/Caches"; }

// dyld checks this itself, and says so.
bool is_truncated_library(const std::filesystem::path&) { return false; }

int load_order(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  std::uint32_t index = 0;
  while (index < _dyld_image_count() && _dyld_get_image_header(index) != info.dli_fbase) ++index;
  return static_cast<int>(index);
}

int usable_cores() { return std::max(1, static_cast<int>(system_number("hw.activecpu"))); }

std::optional<double> processor_quota(const std::filesystem::path&) { return std::nullopt; }

std::string processor_name() {
  std::array<char, 256> name{};
  std::size_t bytes = name.size() - 1;
  const bool known = sysctlbyname("machdep.cpu.brand_string", name.data(), &bytes, nullptr, 0) == 0;
  return known ? name.data() : "CPU";
}

// Level 0 is the fastest kind of core. Several share one cache.
std::size_t level2_cache_bytes() {
  return system_number("hw.perflevel0.l2cachesize") /
         std::max<std::int64_t>(1, system_number("hw.perflevel0.cpusperl2"));
}

int sve_vector_bytes() { return 0; }

}  // namespace locum::os
