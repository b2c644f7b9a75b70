/* glibc's functions of long double expect 80 bits. With -mlong-double-64, these take their place.
 */
#if __LDBL_MANT_DIG__ == 53
__asm__(
    ".irp name, acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, ceil, copysign, cos, cosh, erf,"
    " erfc, exp, exp2, expm1, fabs, floor, fma, fmax, fmin, fmod, frexp, hypot, ilogb, ldexp, log,"
    " log10, log1p, log2, logb, nearbyint, nextafter, pow, remainder, rint, round, scalbn, sin,"
    " sincos, sinh, sqrt, tan, tanh, trunc, cabs, cacos, cacosh, carg, casin, casinh, catan, "
    "catanh,"
    " ccos, ccosh, cexp, clog, cpow, csin, csinh, csqrt, ctan, ctanh\n"
    ".set \\name\\()l, \\name\n"
    ".endr");
#endif
