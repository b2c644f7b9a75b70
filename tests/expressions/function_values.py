"""Prints function_values.txt with mpmath, which shares no code with the C library.

A row is: function, 1 if its operands are complex, and the two parts of z, of w and of the value.
Each operand is exact in single precision. A Bessel function's order is 1.
"""

import mpmath  # type: ignore[import-untyped]

SAME_NAME = "sqrt exp log sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh arg conj"
FUNCTIONS = {
    **{name: lambda z, _, name=name: getattr(mpmath, name)(z) for name in SAME_NAME.split()},
    "add": lambda z, w: z + w,
    "sub": lambda z, w: z - w,
    "mul": lambda z, w: z * w,
    "div": lambda z, w: z / w,
    "pow": lambda z, w: z**w,
    "cast": lambda z, _: z,
    "neg": lambda z, _: -z,
    "real": lambda z, _: z.real,
    "imag": lambda z, _: z.imag,
    "abs": lambda z, _: abs(z),
    "besselj": lambda z, _: mpmath.besselj(1, z),
    "hankel1": lambda z, _: mpmath.hankel1(1, z),
}
OF_REALS = {
    **{
        name: lambda x, _, name=name: getattr(mpmath, name)(x)
        for name in ("floor", "ceil", "log1p", "expm1", "log10")
    },
    "minimum": min,
    "maximum": max,
    "floordiv": lambda x, y: mpmath.floor(x / y),
    "mod": lambda x, y: x % y,
    "round": lambda x, _: mpmath.nint(x),
    "trunc": lambda x, _: int(x),
    "atan2": mpmath.atan2,
    "hypot": mpmath.hypot,
    "log2": lambda x, _: mpmath.log(x, 2),
    "complex": mpmath.mpc,
}
POINTS = [(0.375, 1.75), (2.5, -0.625), (0.375 + 1.25j, 1.75 - 0.5j), (-2.5 - 0.75j, 0.25 + 2j)]


def main() -> None:
    mpmath.mp.dps = 40
    for name, function in (FUNCTIONS | OF_REALS).items():
        for z, w in POINTS[: 2 if name in OF_REALS else None]:
            value = complex(function(mpmath.mpmathify(z), mpmath.mpmathify(w)))
            is_complex = isinstance(z, complex)
            if is_complex or value.imag == 0 or name in OF_REALS:
                print(name, int(is_complex), z.real, z.imag, w.real, w.imag, value.real, value.imag)


if __name__ == "__main__":
    main()
