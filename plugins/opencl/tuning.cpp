// Writes and reads the shapes that `locum tune` tries.
#include "tuning.hpp"

#include <charconv>

#include "locum/text.hpp"

namespace locum::opencl {
namespace {

void append_shape(std::string& text, const Sizes& sizes) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (i > 0) text += ',';
    detail::append(text, sizes[i]);
  }
}

}  // namespace

std::string shapes_to_try(const Sizes& usual, const std::vector<Sizes>& choices,
                          const std::function<bool(Sizes&)>& accept) {
  std::size_t combinations = 1;
  for (const Sizes& axis : choices) combinations *= axis.size();
  std::string text;
  append_shape(text, usual);
  Sizes sizes(choices.size());
  for (std::size_t number = 0; number < combinations; ++number) {
    for (std::size_t axis = 0, rest = number; axis < choices.size(); ++axis) {
      sizes[axis] = choices[axis][rest % choices[axis].size()];
      rest /= choices[axis].size();
    }
    if (accept(sizes) && sizes != usual) append_shape(text += ' ', sizes);
  }
  return text;
}

Sizes sizes_in(std::string_view variant) {
  Sizes sizes;
  const char* end = variant.data() + variant.size();
  for (const char* at = std::find(variant.data(), end, ':'); at != end;) {
    at = std::from_chars(at + 1, end, sizes.emplace_back()).ptr;
  }
  return sizes;
}

}  // namespace locum::opencl
