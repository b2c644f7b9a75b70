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

struct ReduceFlags {
  std::string operation;
  std::string file;
  std::optional<std::string> second_file;
  std::optional<std::int64_t> axis;
  bool skip_nan = false;
  std::int64_t ddof = 0;
  std::optional<std::string> out;
};

ExitStatus reduce_files(Context& context, const ReduceFlags& flags);

}  // namespace locum::cli
