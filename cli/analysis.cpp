#include "analysis.hpp"

#include <cmath>

namespace locum::cli {
namespace {

namespace fs = std::filesystem;

template <class T>
std::vector<FlatStretch> flat_stretches(std::span<const T> values, std::int64_t window) {
  std::vector<FlatStretch> found;
  std::int64_t first = 0;
  for (std::int64_t end = 1; end <= std::ssize(values); ++end) {
    if (end < std::ssize(values) && values[end] == values[first]) continue;
    if (end - first >= window && std::isfinite(std::real(values[first])))
      found.push_back({first, end - 1});
    first = end;
  }
  return found;
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (fs::exists(b, error)) return fs::is_regular_file(b, error) && fs::equivalent(a, b, error);
  return fs::path(a).lexically_normal() == fs::path(b).lexically_normal();
}

}  // namespace

Subject::Subject(const Series& read, std::int64_t length)
    : series(read), window(length), flat(with_type(read.values.dtype(), [&]<class T>(T) {
        return flat_stretches(read.values.values<T>(), length);
      })) {}

double Subject::value(std::int64_t index) const {
  return with_type(series.values.dtype(), [&]<class T>(T) {
    return static_cast<double>(
        std::real(static_cast<const T*>(series.values.view().data())[index]));
  });
}

bool Subject::touches_flat(std::int64_t index) const {
  const auto next = std::ranges::lower_bound(flat, index, {}, &FlatStretch::last);
  return next != flat.end() && next->first < index + window;
}

Series read_second(Context& context, const std::string& path,
                   const std::optional<std::string>& column,
                   const std::optional<std::string>& first_column) {
  try {
    return context.read_series(path, column);
  } catch (const Error& error) {
    std::error_code ignored;
    const bool ambiguous = std::string_view(error.what()).find("--column") != std::string::npos;
    if (column || !first_column || !ambiguous || !fs::is_regular_file(path, ignored)) throw;
  }
  return context.read_series(path, first_column);
}

void check_paths(const std::vector<std::optional<std::string>>& inputs,
                 const std::vector<std::optional<std::string>>& outputs) {
  if (std::ranges::count(inputs, std::optional<std::string>("-")) > 1) {
    refuse("standard input can give only one of the two series");
  }
  std::vector<std::optional<std::string>> taken = inputs;
  for (const auto& output : outputs) {
    for (const auto& other : taken) {
      if (output && other && other != "-" && is_same_file(*other, *output)) {
        refuse(*output + " is already an input or an output of this command; choose another name");
      }
    }
    taken.push_back(output);
  }
}

}  // namespace locum::cli
