"""Prints bessel_values.txt, with mpmath.

A row is: function, order, the two parts of z, the two parts of the value, and the size that errors
are measured against. Each z is exact in single precision.
"""

import cmath
import math
import random
import struct
import sys
from collections.abc import Iterator

import mpmath  # type: ignore[import-untyped]

ORDERS = [0, 1, 2, 3, 7, 20, 45, 99, 100, -1, -2, -57, -100]
SIZES = [1e-20, 0.01, 1.9, 2.1, 6, 19.9, 20.1, 44, 99, 101, 400, 2500, 1e5, 1e9]


def single(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def points(chance: random.Random, size: float) -> Iterator[complex]:
    """On each axis, close to the real one, and anywhere, short of overflow."""
    angles = [chance.uniform(-math.pi, math.pi) for _ in range(4)]
    angles += [chance.choice([-1, 1]) * angle for angle in (0.02, math.pi - 0.02, 0.3)]
    axes = [complex(size), complex(-size), complex(0, chance.choice([-1, 1]) * size)]
    for z in axes + [cmath.rect(size, angle) for angle in angles]:
        height = z.imag if abs(z.imag) < 700 else math.copysign(chance.uniform(0, 80), z.imag)
        yield complex(single(z.real), single(height))


def row(function: str, order: int, z: complex) -> str:
    with mpmath.workdps(30):
        if function == "besselj":
            value = mpmath.besselj(order, z)
            has_zeros = abs(z) > abs(order) + 1
        else:
            # J + iY cancels above the axis, and K does not.
            upper = 2 / mpmath.pi * (-1j) ** (order + 1)
            value = (
                upper * mpmath.besselk(order, mpmath.mpc(z.imag, -z.real))
                if z.imag > 0
                else mpmath.hankel1(order, z)
            )
            has_zeros = z.imag < 0 and z.real < 0
        envelope = mpmath.sqrt(2 / (mpmath.pi * abs(z))) if has_zeros else 0
        scale = max(abs(value), envelope)
    result = complex(value)
    return (
        f"{function} {order} {z.real:.9g} {z.imag:.9g} "
        f"{result.real:.16g} {result.imag:.16g} {float(scale):.3g}"
    )


def main(repeats: int) -> None:
    chance = random.Random(1)
    for repeat in range(repeats):
        for size in SIZES:
            for z in points(chance, size * (chance.uniform(0.4, 1) if repeat else 1)):
                for order in chance.sample(ORDERS, 2):
                    print(row("besselj", order, z))
                print(row("hankel1", chance.randrange(2), z))
    for order, zero in [(0, 2.4048256), (1, 3.8317060), (0, 30.634607), (100, 108.83617)]:
        print(row("besselj", order, complex(single(zero))))
    print(row("hankel1", 0, complex(single(-2.4040911), single(-0.3405022))))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
