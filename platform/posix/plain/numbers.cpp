// Reads floating-point numbers with the C library.
#include "platform/numbers.hpp"

#include <locale.h>
#include <stdlib.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>

#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace locum::os {

std::from_chars_result from_chars(const char* first, const char* last, double& value) {
  const auto may_be_part = [](unsigned char letter) {
    return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') ||
           std::string_view("+-._()").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  std::string text(first, std::find_if_not(first, last, may_be_part));
  // strtod would also take a plus sign, and hexadecimal.
  if (text.starts_with('+')) text.clear();
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  if (text.compare(start, 2, "0x") == 0 || text.compare(start, 2, "0X") == 0)
    text.resize(start + 1);

  static const locale_t with_points = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  errno = 0;
  const double number = strtod_l(text.c_str(), &end, with_points);
  const char* const after = first + (end - text.c_str());
  if (after == first) return {first, std::errc::invalid_argument};
  // A subnormal number sets ERANGE too.
  if (errno == ERANGE && (number == 0 || std::isinf(number))) {
    return {after, std::errc::result_out_of_range};
  }
  value = number;
  return {after, std::errc()};
}

}  // namespace locum::os
