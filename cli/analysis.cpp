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

Series read_second(Context& context, const std::string& path, const std::string& flag,
                   const std::optional<std::string>& column,
                   const std::optional<std::string>& first_column) {
  constexpr std::string_view advice = "with --column";
  try {
    return context.read_series(path, column);
  } catch (const Error& error) {
    std::string message = error.what();
    const std::size_t at = message.rfind(advice);
    if (at == std::string::npos) throw;
    std::error_code ignored;
    if (column || !first_column || !fs::is_regular_file(path, ignored)) {
      refuse(message.replace(at, advice.size(), "with " + flag));
    }
  }
  try {
    return context.read_series(path, first_column);
  } catch (const Error& error) {
    throw Error(error.outcome(), error.what() + ("; to read another column, give " + flag));
  }
}

}  // namespace locum::cli
