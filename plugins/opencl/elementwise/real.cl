// Floor division and its remainder, by NumPy's method. A program has this text once for each
// precision that needs it: T, for which N(name) makes a name.

static T N(mod)(T x, T y) {
  const T rest = fmod(x, y);
  return rest == 0 ? copysign((T)0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

static T N(floordiv)(T x, T y) {
  const T rest = fmod(x, y);
  const T count = rint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
  return y == 0 ? x / y : count == 0 ? copysign((T)0, x / y) : count;
}

#undef T
#undef U
#undef N
