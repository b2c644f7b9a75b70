// Puts together a program's source.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace locum::opencl {

/// The text of a program, with one kernel. Numbers are written whatever the locale.
class Source {
 public:
  /// Starts with prelude.cl, in which `real` is double if `f64` and otherwise float. Its
  /// kernel is named `run`.
  explicit Source(bool f64);
  /// Starts empty.
  static Source bare(const char* kernel) { return {kernel, {}}; }

  Source& define(std::string_view name, std::int64_t value) {
    text_.append("#define ").append(name).append(" ").append(std::to_string(value)).append("\n");
    return *this;
  }
  Source& add(std::string_view text) {
    text_.append(text);
    return *this;
  }

  const char* kernel() const { return kernel_; }
  const std::string& text() const { return text_; }
  std::string fingerprint() const { return std::to_string(std::hash<std::string>()(text_)); }

 private:
  Source(const char* kernel, std::string text) : kernel_(kernel), text_(std::move(text)) {}

  const char* kernel_ = "run";
  std::string text_;
};

}  // namespace locum::opencl
