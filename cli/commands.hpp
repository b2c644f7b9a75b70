// Each command's flags and function. main.cpp fills in the flags.
#pragma once

#include "context.hpp"

namespace locum::cli {

ExitStatus list_devices(Context& context, bool json);
ExitStatus examine_devices(Context& context, bool json);

struct ProfileFlags {
  std::string file;
  std::int64_t window = 0;
  std::optional<std::string> column;
  std::optional<std::string> against;
  std::optional<std::string> against_column;
  std::optional<std::int64_t> exclusion;
  std::optional<std::string> dtype;
  std::optional<std::int64_t> motifs;
  std::optional<std::int64_t> discords;
  std::optional<std::string> out;
  bool json = false;
};

ExitStatus profile(Context& context, const ProfileFlags& flags);

}  // namespace locum::cli
