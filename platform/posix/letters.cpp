// Letter case from a locale that the system has, under one name or the other.
#include "platform/letters.hpp"

#include <locale.h>
#include <wctype.h>

#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace locum::os {

char32_t to_upper(char32_t letter) {
  static const locale_t unicode = [] {
    const locale_t usual = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return usual != nullptr ? usual : newlocale(LC_CTYPE_MASK, "UTF-8", nullptr);
  }();
  const auto wide = static_cast<wint_t>(letter);
  return unicode != nullptr ? towupper_l(wide, unicode) : towupper(wide);
}

}  // namespace locum::os
