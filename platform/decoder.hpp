// Turns text in a named encoding into UTF-8. Link locum_decoder for it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace locum::os {

struct Converted {
  std::size_t read = 0;
  std::size_t written = 0;
};

class Decoder {
 public:
  /// Null if the system does not know the encoding.
  static std::unique_ptr<Decoder> open(const std::string& encoding);
  virtual ~Decoder() = default;

  /// Converts whole characters from the start of `in`. Nothing if they are not in the encoding.
  virtual std::optional<Converted> convert(std::string_view in, std::span<char> out) = 0;
};

}  // namespace locum::os
