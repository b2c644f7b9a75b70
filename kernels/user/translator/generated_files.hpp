// Writes the header and the C++ file that locum_add_kernels makes of a source.
#pragma once

#include "user/language/source.hpp"

namespace locum::user {

struct GeneratedOptions {
  std::string name_space = "locum_kernels";
  std::string tolerance{};  ///< A number, or empty for the default.
  /// With the source, it keeps these symbols apart from those of other files and targets.
  std::string owner{};
};

struct GeneratedFiles {
  std::string header;
  std::string code;
};

/// Throws `SourceError`.
GeneratedFiles generate_files(const Source& source, const GeneratedOptions& options);

}  // namespace locum::user
