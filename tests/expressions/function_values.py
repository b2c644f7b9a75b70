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
POINTS = [(0.375, 1.75), (2.5, -0.625), (0.375 + 1.25j, 1.75 - 0.5j), (-2.5 - 0.75j, 0.25 + 2j)]


def main() -> None:
    mpmath.mp.dps = 40
    for name, function in FUNCTIONS.items():
        for z, w in POINTS:
            value = complex(function(mpmath.mpmathify(z), mpmath.mpmathify(w)))
            is_complex = isinstance(z, complex)
            if is_complex or value.imag == 0:
                print(name, int(is_complex), z.real, z.imag, w.real, w.imag, value.real, value.imag)


if __name__ == "__main__":
    main()
