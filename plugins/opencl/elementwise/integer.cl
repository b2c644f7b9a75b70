// Integer operations that wrap and never trap. A program has this text once for each type that
// needs it: T, whose unsigned twin of 32 bits or more is U. N(name) ends a name in that type's.

static T N(floordiv)(T a, T b) {
  const bool negates = (T)-1 < 0 ? b == (T)-1 : false;
  const T divisor = b == 0 || negates ? 1 : b;
  const T count = a / divisor;
  const bool crosses = (T)(count * divisor) != a && (a < 0) != (b < 0);
  return (T)(b == 0 ? 0 : negates ? 0 - (U)a : (U)count - (crosses ? 1 : 0));
}

static T N(mod)(T a, T b) { return (T)(b == 0 ? 0 : (U)a - (U)N(floordiv)(a, b) * (U)b); }

static T N(pow)(T base, T exponent) {
  if (exponent < 0) return base == 1 || base == (T)-1 ? ((exponent & 1) != 0 ? base : 1) : 0;
  U result = 1;
  U square = (U)base;
  for (U left = (U)exponent; left != 0; left >>= 1, square *= square) {
    if ((left & 1) != 0) result *= square;
  }
  return (T)result;
}

#undef T
#undef U
#undef N
