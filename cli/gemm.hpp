#pragma once

#include "context.hpp"

namespace locum::cli {

struct GemmFlags {
  std::string a;
  std::string b;
  std::optional<std::string> c;
  std::string trans_a = "n";
  std::string trans_b = "n";
  std::string alpha = "1";
  std::optional<std::string> beta;
  std::optional<std::string> out;
};

ExitStatus multiply(Context& context, const GemmFlags& flags);

}  // namespace locum::cli
