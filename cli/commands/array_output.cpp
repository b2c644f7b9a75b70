// Saves or prints an array.
#include "commands/array_output.hpp"

#include <cmath>

#include "io/npy.hpp"
#include "locum/text.hpp"

namespace locum::cli {
namespace {

template <class T>
void append_value(std::string& text, T value) {
  if constexpr (std::is_class_v<T>) {
    append_value(text, value.real());
    if (std::isnan(value.imag()) || !std::signbit(value.imag())) text += '+';
    append_value(text, value.imag());
    text += 'j';
  } else if (std::isnan(value)) {
    text += "nan";  // Its sign means nothing, and differs between devices.
  } else {
    detail::append(text, value);
  }
}

}  // namespace

void write_or_print(const Context& context, const ArrayView& array, OutputFile* file) {
  if (file != nullptr) return write_npy(*file, array);
  const std::size_t rank = array.rank();
  const std::int64_t row = rank < 2 ? 1 : array.shape()[rank - 1];
  const std::int64_t matrix = rank < 3 ? array.size() : row * array.shape()[rank - 2];
  std::string text;
  for (std::int64_t at = 0; at < array.size(); ++at) {
    if (at > 0 && at % matrix == 0) text += '\n';
    with_type(array.dtype(), [&]<class T>(T) { append_value(text, array.data<T>()[at]); });
    text += (at + 1) % row == 0 ? '\n' : ' ';
    if (text.size() < 1 << 16) continue;
    context.throw_if_interrupted();
    print(text);
    text.clear();
  }
  print(text);
}

}  // namespace locum::cli
