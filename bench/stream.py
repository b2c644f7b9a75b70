"""One sample into a history of 10^4, from Python, beside stumpy.stumpi.

python bench/stream.py
"""

import statistics
import time
from collections.abc import Callable

import locum
import numpy as np
import stumpy

HISTORY, WINDOW, TURNS, SAMPLES_A_TURN = 10_000, 100, 9, 500


def seconds_a_sample(take: Callable[[float], object], samples: list[float]) -> float:
    start = time.perf_counter()
    for sample in samples:
        take(sample)
    return (time.perf_counter() - start) / len(samples)


def race(raw: bool) -> tuple[float, float]:
    series = np.random.default_rng(1).normal(size=HISTORY + TURNS * SAMPLES_A_TURN).cumsum()
    ours = locum.Stream(WINDOW, HISTORY, raw=raw)
    ours.extend(series[:HISTORY])
    theirs = stumpy.stumpi(series[:HISTORY], WINDOW, normalize=not raw)
    turns = [
        (seconds_a_sample(ours.push, samples), seconds_a_sample(theirs.update, samples))
        for samples in series[HISTORY:].reshape(TURNS, -1).tolist()
    ]
    np.testing.assert_allclose(ours.distance, theirs.P_, rtol=1e-5)
    np.testing.assert_array_equal(ours.left_neighbor, theirs.left_I_)
    mine, peer = zip(*turns[1:], strict=True)  # The first turn compiles the peer.
    return statistics.median(mine), statistics.median(peer)


def main() -> None:
    print("| Distance | locum | stumpi | Ratio |\n|---|---|---|---|")
    for name, raw in [("z-normalised", False), ("raw", True)]:
        mine, peer = race(raw)
        print(f"| {name} | {mine * 1e6:.1f} us | {peer * 1e6:.1f} us | {peer / mine:.1f} |")


if __name__ == "__main__":
    main()
