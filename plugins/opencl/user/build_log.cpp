// Follows a source's #line directives, for a compiler that does not.
#include "user/build_log.hpp"

#include <charconv>

#include "locum/text.hpp"

namespace locum::opencl::users {
namespace {

/// Takes the digits that `text` starts with, if any.
int take_number(std::string_view& text) {
  int number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr -
                     text.data());
  return number;
}

std::string place_of(int wanted, std::string_view source) {
  std::string_view file = "<kernel>";
  int line = 1;
  for (int count = 1; count < wanted && !source.empty(); ++count) {
    std::string_view text = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(text.size() + 1, source.size()));
    ++line;
    if (!text.starts_with("#line ")) continue;
    text.remove_prefix(text.find(' ') + 1);
    line = take_number(text);
    if (text.starts_with(" \"")) file = text.substr(2, text.size() - 3);
  }
  return detail::concat(file, ':', line);
}

}  // namespace

std::string with_users_lines(std::string_view log, std::string_view source) {
  constexpr std::string_view mark = "<kernel>:";
  constexpr std::size_t most_shown = 8192;
  std::string result;
  for (std::size_t at = 0;
       result.size() < most_shown && (at = log.find(mark)) != std::string_view::npos;) {
    result += log.substr(0, at);
    log.remove_prefix(at + mark.size());
    const int line = take_number(log);
    result += line > 0 ? place_of(line, source) : std::string(mark);
  }
  return result.append(log);
}

}  // namespace locum::opencl::users
