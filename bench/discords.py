"""The top 3 discords alone, beside the whole profile, on the device that LOCUM_BACKEND names.

python bench/discords.py [RECORDING.npy ...]

Each column of a recording is a series. With no file, it takes seeded beats, a walk and noise.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import locum
import numpy as np
from numpy.typing import NDArray

WINDOW, COUNT, TURNS = 256, 3, 3


def all_series(paths: list[str]) -> Iterator[tuple[str, NDArray[np.float64]]]:
    for path in paths:
        table = np.load(path)
        for number, column in enumerate(table.reshape(len(table), -1).T, 1):
            yield f"{Path(path).name}, column {number}", column
    if paths:
        return
    noise = np.random.default_rng(1).normal(size=2**17)
    beats = np.sin(np.arange(2**17) / 40) ** 5 + noise / 20
    for start in 20_000, 70_000, 110_000:
        beats[start : start + 30] += start / 50_000
    yield from [("Beats", beats), ("Walk", noise.cumsum()), ("Noise", noise)]


def race(series: NDArray[np.float64], runtime: locum.Runtime) -> str:
    alone, whole = [], []
    for _ in range(TURNS):
        start = time.perf_counter()
        found = locum.find_discords(series, WINDOW, count=COUNT, runtime=runtime)
        middle = time.perf_counter()
        expected = locum.matrix_profile(series, WINDOW, runtime=runtime).discords(COUNT)
        alone.append(middle - start)
        whole.append(time.perf_counter() - middle)
        np.testing.assert_allclose(np.array(found.discords), np.array(expected), rtol=1e-9)
    ours, theirs = np.median(alone), np.median(whole)
    ran = f"{found.report.device} {found.report.variant}"
    return f"{ran} | {ours:.3f} s | {theirs:.3f} s | {theirs / ours:.2f}"


def main() -> None:
    runtime = locum.Runtime(strict=True)
    print("| Series | Ran on | Alone | Whole | Ratio |\n|---|---|---|---|---|")
    for name, series in all_series(sys.argv[1:]):
        print(f"| {name} | {race(series, runtime)} |", flush=True)


if __name__ == "__main__":
    main()
