// Shared libraries as ELF files.
#include "platform/library.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "platform/descriptor.hpp"

namespace locum::os {

bool is_truncated_library(const std::filesystem::path& file) {
  const Descriptor library(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  ElfW(Ehdr) header{};
  if (fstat(library.get(), &status) != 0 ||
      pread(library.get(), &header, sizeof header, 0) != sizeof header ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr))) {
    return false;  // The loader has a better message for these.
  }
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    const auto position = static_cast<off_t>(header.e_phoff + i * sizeof segment);
    if (pread(library.get(), &segment, sizeof segment, position) != sizeof segment ||
        segment.p_offset + segment.p_filesz > static_cast<std::size_t>(status.st_size)) {
      return true;
    }
  }
  return false;
}

int load_order(const void* address) {
  struct Search {
    ElfW(Addr) address;
    int passed = 0;
  } search{reinterpret_cast<ElfW(Addr)>(address)};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* context) {
    Search& it = *static_cast<Search*>(context);
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const ElfW(Addr) offset = it.address - library->dlpi_addr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && offset < segment.p_memsz) return 1;
    }
    ++it.passed;
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.passed;
}

}  // namespace locum::os
