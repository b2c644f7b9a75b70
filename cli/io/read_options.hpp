// What the user says about a text table, where the reader should not judge for itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace locum::cli {

struct ReadOptions {
  std::int64_t skip = 0;               ///< Lines to pass over at the top.
  std::vector<std::string> missing{};  ///< More cells that are gaps. A number matches by its value.
  char separator = 0;                  ///< A space stands for any run of spaces and tabs.
  char decimal = 0;                    ///< With it, thousands may be separated.
  std::optional<std::string> encoding{};
};

}  // namespace locum::cli
