// Takes the place of those of MinGW's real functions that lose digits: its sine knows only 66 bits
// of pi, and others cancel or overflow. Windows's own C library has accurate ones, in double.
#include <cmath>

#include "platform/windows/modules.hpp"

// Windows 10 and later always have this library.
#define LOCUM_FROM_WINDOWS(name, parameters, arguments)                        \
  extern "C" double name parameters {                                          \
    static const auto function = reinterpret_cast<double(*) parameters>(       \
        locum::os::export_of(locum::os::load_module(L"ucrtbase.dll"), #name)); \
    return function arguments;                                                 \
  }

LOCUM_FROM_WINDOWS(sin, (double x), (x))
LOCUM_FROM_WINDOWS(cos, (double x), (x))
LOCUM_FROM_WINDOWS(asinh, (double x), (x))
LOCUM_FROM_WINDOWS(acosh, (double x), (x))
LOCUM_FROM_WINDOWS(atanh, (double x), (x))
LOCUM_FROM_WINDOWS(pow, (double x, double y), (x, y))

// The angle is split into a double and a rest, which for any angle that has a meaning is tiny.
extern "C" long double sinl(long double x) {
  const auto high = static_cast<double>(x);
  const auto low = static_cast<double>(x - high);
  if (low == 0) return sin(high);
  return static_cast<long double>(sin(high)) * cos(low) +
         static_cast<long double>(cos(high)) * sin(low);
}

extern "C" long double cosl(long double x) {
  const auto high = static_cast<double>(x);
  const auto low = static_cast<double>(x - high);
  return static_cast<long double>(cos(high)) * cos(low) -
         static_cast<long double>(sin(high)) * sin(low);
}

extern "C" long double tanl(long double x) { return sinl(x) / cosl(x); }

extern "C" long double acoshl(long double x) {
  const long double excess = x - 1;
  return excess < 0 ? NAN : log1pl(excess + sqrtl(excess) * sqrtl(excess + 2));
}

extern "C" long double powl(long double x, long double y) {
  return pow(static_cast<double>(x), static_cast<double>(y));
}

extern "C" long double acosl(long double x) { return atan2l(sqrtl((1 - x) * (1 + x)), x); }

extern "C" long double asinl(long double x) { return atan2l(x, sqrtl((1 - x) * (1 + x))); }
