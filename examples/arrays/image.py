"""An 8-bit image is smoothed, brightened and searched for edges, without leaving the device."""

from typing import Any

import locum
import numpy as np

SMOOTH = "u8((u16(a[:-2, 1:-1]) + u16(a[2:, 1:-1]) + u16(a[1:-1, :-2]) + u16(a[1:-1, 2:])) // 4)"
BRIGHTEN = "u8(clip(where(a > floor, f32(a) * gain, 0), 0, 255))"
EDGES = "abs(i16(a[1:, 1:]) - i16(a[:-1, :-1])) > 40"


def process(image: Any) -> tuple[Any, int]:
    """The enhanced image, and how many of its pixels lie on an edge."""
    smooth = locum.evaluate(SMOOTH, a=image)
    gain = 255 / max(int(smooth.max()), 1)
    bright = locum.evaluate(BRIGHTEN, a=smooth, floor=16, gain=gain)
    return bright, int(locum.reduce_expression("sum", EDGES, a=bright))


if __name__ == "__main__":
    y, x = np.ogrid[-540:540, -960:960]
    disc = np.where(x * x + y * y < 400**2, 120, 8).astype(np.uint8)
    result, edges = process(locum.upload(disc))
    print(f"{edges} edge pixels in {result.shape} of {result.dtype}, on {result.report.device}")
