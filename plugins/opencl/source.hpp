// Puts together a program's source.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace locum::opencl {

/// The text of a program, with one kernel named `run`. Numbers are written whatever the locale.
class Source {
 public:
  /// Starts with prelude.cl, in which `real` is double if `f64` and otherwise float.
  explicit Source(bool f64);

  Source& define(std::string_view name, std::int64_t value) {
    text_.append("#define ").append(name).append(" ").append(std::to_string(value)).append("\n");
    return *this;
  }
  Source& add(std::string_view text) {
    text_.append(text);
    return *this;
  }

  const std::string& text() const { return text_; }
  std::string fingerprint() const { return std::to_string(std::hash<std::string>()(text_)); }

 private:
  std::string text_;
};

}  // namespace locum::opencl
