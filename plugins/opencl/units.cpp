#include "units.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

namespace locum::opencl {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

std::string library_in(const fs::path& icd_file) {
  std::string line;
  std::getline(std::ifstream(icd_file), line);
  line.erase(line.find_last_not_of(" \t\r") + 1);
  std::error_code error;
  const fs::path real = line.starts_with('/') ? fs::canonical(line, error) : fs::path(line);
  return error ? line : real.string();
}

plugin::Unit unit_for(const fs::path& choice) {
  return {choice.filename().string(), {"OCL_ICD_VENDORS=" + choice.string()}};
}

}  // namespace

// ocl-icd reads OCL_ICD_VENDORS as a folder, an .icd file or a library. Khronos's own loader takes
// only a folder there, and OCL_ICD_FILENAMES for libraries, so a unit sets that too.
std::vector<plugin::Unit> installed_drivers() {
  const std::string chosen = variable("OCL_ICD_VENDORS");
  std::error_code error;
  if (!chosen.empty() && !fs::is_directory(chosen, error)) return {unit_for(chosen)};
  fs::path folder = chosen.empty() ? variable("OPENCL_VENDOR_PATH") : chosen;
  if (folder.empty()) folder = "/etc/OpenCL/vendors";

  std::set<fs::path> files;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().extension() == ".icd" && entry->is_regular_file(ignored)) {
      files.insert(fs::absolute(entry->path(), ignored));
    }
  }
  std::vector<plugin::Unit> units;
  std::set<std::string> libraries;
  for (const fs::path& file : files) {
    const std::string library = library_in(file);
    if (library.empty() || !libraries.insert(library).second) continue;
    units.emplace_back(unit_for(file)).environment.push_back("OCL_ICD_FILENAMES=" + library);
  }
  if (units.empty() && !variable("OCL_ICD_FILENAMES").empty()) units.push_back({"opencl", {}});
  return units;
}

}  // namespace locum::opencl
