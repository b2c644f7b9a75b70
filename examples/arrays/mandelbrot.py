"""The Mandelbrot set, counted in integers on the device."""

from typing import Any

import locum
import numpy as np


def escape_times(xs: Any, ys: Any, steps: int) -> Any:
    """For each point x + iy, how many steps it stays within the circle of radius 2."""
    z = c = locum.evaluate("complex(x, y[:, None])", x=xs, y=ys)
    counts = locum.evaluate("u16(c != c)", c=c)
    for _ in range(steps):
        inside = locum.evaluate("real(z)**2 + imag(z)**2 <= 4", z=z)
        if not inside.any():
            break
        counts = locum.evaluate("u16(n) + u16(inside)", n=counts, inside=inside)
        z = locum.evaluate("where(inside, z*z + c, z)", inside=inside, z=z, c=c)
    return counts


if __name__ == "__main__":
    across = locum.upload(np.linspace(-2, 0.6, 780, dtype=np.float32))
    down = locum.upload(np.linspace(-1.2, 1.2, 720, dtype=np.float32))
    for row in escape_times(across, down, 50)[::24, ::10].numpy():
        print("".join(" .:-=+*#%@"[min(9, count // 5)] for count in row))
