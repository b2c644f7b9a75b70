// Each command's flags and function. main.cpp fills in the flags.
#pragma once

#include "context.hpp"
#include "profile_flags.hpp"

namespace locum::cli {

ExitStatus list_devices(Context& context, bool json);
ExitStatus examine_devices(Context& context, bool json);

struct EvalFlags {
  std::vector<std::string> words;  ///< The expression, and then each NAME=FILE.
  std::optional<std::string> out;
};

ExitStatus eval(Context& context, const EvalFlags& flags);

}  // namespace locum::cli
