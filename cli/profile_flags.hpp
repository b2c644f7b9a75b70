// `locum profile` and `locum search`. main.cpp fills in the flags.
#pragma once

#include "context.hpp"

namespace locum::cli {

struct ProfileFlags {
  std::string file;
  std::int64_t window = 0;
  std::optional<std::string> column;
  std::optional<std::string> against;
  std::optional<std::string> against_column;
  std::optional<std::int64_t> exclusion;
  std::optional<std::string> dtype;
  bool raw = false;
  bool left_right = false;
  std::optional<std::int64_t> motifs;
  std::optional<std::int64_t> discords;
  bool chains = false;
  std::optional<std::int64_t> regimes;
  std::optional<std::string> out;
  std::optional<std::string> plot;
  bool json = false;
};

ExitStatus profile(Context& context, const ProfileFlags& flags);

struct SearchFlags {
  std::string file;
  std::optional<std::string> query;
  std::optional<std::int64_t> at;
  std::optional<std::int64_t> window;
  std::optional<std::string> column;
  std::optional<std::string> query_column;
  std::int64_t top = 5;
  bool raw = false;
  std::optional<std::string> out;
  bool json = false;
};

ExitStatus find_matches(Context& context, const SearchFlags& flags);

}  // namespace locum::cli
