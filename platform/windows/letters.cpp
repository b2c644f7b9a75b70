// Letter case from Windows's invariant locale, for the letters that fit in 16 bits.
#include "platform/letters.hpp"

#include "platform/windows/system.hpp"

namespace locum::os {

char32_t to_upper(char32_t letter) {
  const auto given = static_cast<wchar_t>(letter);
  wchar_t upper = 0;
  const bool mapped =
      given == letter && LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, &given, 1, &upper, 1,
                                       nullptr, nullptr, 0) == 1;
  return mapped ? upper : letter;
}

}  // namespace locum::os
