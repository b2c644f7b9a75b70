// Finds what either of Linux's ICD loaders would, and the GPU drivers that nothing has registered.
//
// ocl-icd reads OCL_ICD_VENDORS as a folder, an .icd file or a library, and OPENCL_VENDOR_PATH as
// the default folder. Khronos's loader takes only a folder there, and OCL_ICD_FILENAMES as well.
#include "platform/opencl_drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

#include "platform/environment.hpp"

namespace locum::os {
namespace opencl_search {
namespace {

namespace fs = std::filesystem;

// A container is often given a GPU's libraries, and not the .icd file that names them.
constexpr const char* well_known_libraries[] = {
    "libnvidia-opencl.so.1",
    "libamdocl64.so",
    "/opt/rocm/lib/libamdocl64.so",
    "/opt/rocm/opencl/lib/libamdocl64.so",
    "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
    "/usr/lib64/intel-opencl/libigdrcl.so",
    "/usr/lib/intel-opencl/libigdrcl.so",
    "/usr/local/lib/intel-opencl/libigdrcl.so",
    "libMaliOpenCL.so.1",
};

std::string setting(const char* name) {
  const char* value = variable(name);
  return value == nullptr ? "" : value;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// Whether a new process could load the library.
bool is_installed(const fs::path& library) {
  if (library.has_parent_path()) return is_file(library);
  // This process's linker read the variable when it started, and the host may have set it since.
  for (const fs::path& folder : split_paths(setting("LD_LIBRARY_PATH"))) {
    if (is_file(folder / library)) return true;
  }
  // With RTLD_NOLOAD, glibc searches as usual and maps nothing. Only a vain search is an error.
  void* const loaded = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (loaded != nullptr) dlclose(loaded);
  return dlerror() == nullptr;
}

/// A library's file name without its version.
std::string unversioned(const fs::path& library) {
  const std::string name = library.filename().string();
  return name.substr(0, name.find(".so"));
}

std::string library_named_in(const fs::path& icd_file) {
  std::string line;
  if (is_file(icd_file)) std::getline(std::ifstream(icd_file), line);
  return line.erase(line.find_last_not_of(" \t\r") + 1);
}

/// The vendors folder of the installation that has `file` in its bin or lib folder.
fs::path vendors_beside(const fs::path& file) {
  std::error_code ignored;
  return fs::canonical(file, ignored).parent_path().parent_path() / "etc/OpenCL/vendors";
}

class Search {
 public:
  void add_library(const fs::path& library) { add(library, library.string()); }

  void add_folder(const fs::path& folder) {
    std::error_code error;
    const fs::path absolute = fs::absolute(folder, error).lexically_normal();
    if (std::ranges::count(drivers_.searched, absolute.string()) > 0) return;
    drivers_.searched.push_back(absolute.string());
    std::set<fs::path> files;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      std::error_code ignored;
      if (entry->path().extension() == ".icd") files.insert(fs::absolute(entry->path(), ignored));
    }
    for (const fs::path& file : files) add(file, library_named_in(file));
  }

  /// One .icd file or library. As for ocl-icd, a file's bare name is first tried in `folder`.
  void add_choice(const fs::path& choice, const fs::path& folder) {
    drivers_.searched.push_back(choice.string());
    if (choice.extension() != ".icd") return add_library(choice);
    const bool in_folder = !choice.has_parent_path() && is_file(folder / choice);
    add(choice, library_named_in(in_folder ? folder / choice : choice));
  }

  void add_listed_libraries() {
    drivers_.searched.emplace_back("OCL_ICD_FILENAMES");
    for (const fs::path& library : split_paths(setting("OCL_ICD_FILENAMES"))) add_library(library);
  }

  /// conda's loader reads its own prefix's folder, and an environment need not have been activated.
  void add_prefixes(const void* loader) {
    if (const fs::path conda = setting("CONDA_PREFIX"); !conda.empty()) {
      add_folder(conda / "etc/OpenCL/vendors");
    }
    Dl_info info{};
    const char* loader_file = dladdr(loader, &info) != 0 ? info.dli_fname : "";
    for (const char* file : {loader_file, "/proc/self/exe"}) {
      const fs::path folder = vendors_beside(file);
      if (folder.is_absolute() && is_folder(folder) && folder != "/etc/OpenCL/vendors") {
        add_folder(folder);
      }
    }
  }

  void add_well_known_libraries() {
    drivers_.searched.emplace_back("the usual libraries of NVIDIA, AMD, Intel and Arm");
    for (const fs::path library : well_known_libraries) {
      const auto is_it = [&](const OpenClDriver& driver) {
        return unversioned(driver.library) == unversioned(library) && is_installed(driver.library);
      };
      if (std::ranges::none_of(drivers_.found, is_it) && is_installed(library))
        add_library(library);
    }
  }

  bool found_installed() const {
    return std::ranges::any_of(drivers_.found, is_installed, &OpenClDriver::library);
  }

  OpenClDrivers finish(std::string advice) {
    drivers_.advice = std::move(advice);
    return std::move(drivers_);
  }

 private:
  /// `origin` is the .icd file that names the library, or else the library.
  void add(const fs::path& origin, const std::string& library) {
    std::error_code error;
    const fs::path real = library.starts_with('/') ? fs::canonical(library, error) : fs::path();
    if (library.empty() || !libraries_.insert(real.empty() ? library : real.string()).second)
      return;
    drivers_.found.push_back(
        {origin.filename().string(),
         library,
         {"OCL_ICD_VENDORS=" + origin.string(), "OCL_ICD_FILENAMES=" + library}});
  }

  OpenClDrivers drivers_;
  std::set<std::string> libraries_;
};

}  // namespace
}  // namespace opencl_search

// The system's folder comes first, so that a driver found elsewhere changes no device's index.
OpenClDrivers find_opencl_drivers(const void* loader) {
  using namespace opencl_search;
  const fs::path moved = setting("OPENCL_VENDOR_PATH");
  const fs::path system_folder = moved.empty() ? "/etc/OpenCL/vendors" : moved;
  const fs::path chosen = setting("OCL_ICD_VENDORS");
  Search search;
  if (chosen.empty()) {
    search.add_folder(system_folder);
    search.add_prefixes(loader);
    search.add_listed_libraries();
    search.add_well_known_libraries();
    return search.finish(
        "install the GPU's OpenCL driver, or name its library in OCL_ICD_FILENAMES");
  }
  if (is_folder(chosen)) {
    search.add_folder(chosen);
    search.add_listed_libraries();
  } else {
    search.add_choice(chosen, system_folder);
    // A path that leads nowhere is how users hide the default folder from Khronos's loader.
    if (!search.found_installed()) search.add_listed_libraries();
  }
  return search.finish("OCL_ICD_VENDORS limits the search, so correct it or unset it");
}

void* load_opencl_driver(const OpenClDriver& driver) {
  const bool had_it = dlopen(driver.library.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  void* const library = dlopen(driver.library.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) throw std::runtime_error(dlerror());
  void* const entry = dlsym(library, "clGetExtensionFunctionAddress");
  if (entry == nullptr) throw std::runtime_error(driver.library + " is not an OpenCL driver");
  return had_it ? nullptr : entry;
}

void* opencl_library_function(const char* name) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
  return loader == nullptr ? nullptr : dlsym(loader, name);
}

}  // namespace locum::os
