// What the matrix profile's joint sweeps share: their programs' keys, and how they sort.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace locum::plugin {

struct JointProgram {
  /// Reads "joint_sweep/KIND/d/T". Nothing for any other key.
  static std::optional<JointProgram> named(std::string_view key) {
    for (const std::string_view kind : {"z", "raw", "power"}) {
      const std::string head = "joint_sweep/" + std::string(kind) + '/';
      if (!key.starts_with(head)) continue;
      JointProgram program{kind != "z", kind == "power", key.ends_with("/f64")};
      const char* end = key.data() + key.size();
      const char* rest = std::from_chars(key.data() + head.size(), end, program.members).ptr;
      const std::string_view type(rest, static_cast<std::size_t>(end - rest));
      if (program.members > 0 && (type == "/f64" || (type == "/f32" && !program.power))) {
        return program;
      }
    }
    return std::nullopt;
  }

  bool raw = false;
  bool power = false;
  bool f64 = false;
  int members = 0;
};

/// Puts the lesser of two places first.
struct Exchange {
  int first;
  int second;
};

/// Batcher's odd-even merge sort of `count` places. Leaving out every exchange that has one of the
/// first few places sorts the rest.
inline std::vector<Exchange> sorting_network(int count) {
  std::vector<Exchange> network;
  for (int run = 1; run < count; run *= 2) {
    for (int step = run; step > 0; step /= 2) {
      for (int start = step % run; start + step < count; start += 2 * step) {
        for (int at = start; at < std::min(start + step, count - step); ++at) {
          if (at / (2 * run) == (at + step) / (2 * run)) network.push_back({at, at + step});
        }
      }
    }
  }
  return network;
}

}  // namespace locum::plugin
