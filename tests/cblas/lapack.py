"""Solves a system with LAPACK's dgesv and liblocum_cblas preloaded: lapack.py TESTERS LIBRARY."""

import ctypes
import random
import subprocess
import sys
from pathlib import Path

from netlib import environment, ran_on

SIZE = 200  # LAPACK's recursion makes about one product for each column, of many sizes.


def solve() -> str | None:
    draw = random.Random(1).randint
    rows = [[draw(-9, 9) for _ in range(SIZE)] for _ in range(SIZE)]
    answer = [draw(-9, 9) for _ in range(SIZE)]
    a = (ctypes.c_double * SIZE**2)(*(row[j] for j in range(SIZE) for row in rows))
    b = (ctypes.c_double * SIZE)(*(sum(map(int.__mul__, row, answer)) for row in rows))
    size, one, info = (ctypes.pointer(ctypes.c_int(value)) for value in (SIZE, 1, -1))
    pivots = (ctypes.c_int * SIZE)()
    ctypes.CDLL("liblapack.so.3").dgesv_(size, one, a, size, pivots, b, size, info)
    right = all(abs(got - want) < 1e-9 for got, want in zip(b, answer, strict=True))
    return None if right and info[0] == 0 else f"info is {info[0]}, and x is {list(b)}"


def main(testers: str, library: str) -> str | None:
    for device in ("cpu:0", "defaults"):
        result = subprocess.run(
            [sys.executable, "-B", __file__],
            capture_output=True,
            text=True,
            env=environment(Path(testers), library, device),
            check=False,
        )
        if result.returncode != 0 or not ran_on(device, "dgemm_", SIZE, result.stderr):
            return f"dgesv failed on {device}\n{result.stderr[-2000:]}"
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else solve())
