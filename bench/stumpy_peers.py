"""The same scripts under `locum.stumpy` and under STUMPY, once that has compiled them.

python bench/stumpy_peers.py [PATTERN]
"""

import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import locum
import locum.stumpy
import numpy as np
import stumpy
from timing import PEER_SETTLING_SECONDS, require_best_cpu, take_turn

Call = Callable[[], Any]


def walks(*shape: int) -> Any:
    return np.random.default_rng(1).normal(size=shape).cumsum(-1)


def top_five(package: Any, n: int) -> Call:
    series = walks(n)
    return lambda: package.stump(series, 256, k=5).P_


def columns(package: Any, n: int) -> Call:
    table = walks(8, n)
    return lambda: package.mstump(table, 128).P_


def one_sample(package: Any, n: int) -> Call:
    series = walks(n + 10**6)
    stream, samples = package.stumpi(series[:n], 100), iter(series[n:])

    def update() -> Any:
        stream.update(next(samples))
        return stream

    return update


def mpdist(package: Any, n: int) -> Call:
    return partial(package.mpdist, *walks(2, n), 128)


def ostinato(package: Any, n: int) -> Call:
    return partial(package.ostinato, list(walks(8, n)), 128)


def snippets(percentage: float, package: Any, n: int) -> Call:
    series = walks(n)
    return lambda: package.snippets(series, 200, 3, percentage)[2]


def stimp(percentage: float, package: Any, n: int) -> Call:
    series = walks(n)

    def sixteen_windows() -> Any:
        pan = package.stimp(series, 16, 256, 16, percentage)
        for _ in pan.M_:
            pan.update()
        assert pan.PAN_.shape == (16, n)
        return np.concatenate(pan.P_)

    return sixteen_windows


def equal(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, atol=1e-4, equal_nan=False)


def no_farther(ours: Any, estimate: Any) -> None:
    np.testing.assert_array_less(ours, estimate + 1e-4)
    np.testing.assert_array_less(np.median(estimate / ours), 1.1)


class Row(NamedTuple):
    name: str
    target: int
    script: Callable[[Any, int], Call]
    size: int
    check: Callable[[Any, Any], None] = equal
    on_a_device: bool = True


ROWS = [
    Row("stump, k = 5, n = 2^16, m = 256", 20, top_five, 2**16),
    Row("mstump, 8 columns, n = 2^14, m = 128", 20, columns, 2**14),
    Row(
        "stumpi, a sample into 10^4, m = 100", 10, one_sample, 10**4, lambda a, b: equal(a.P_, b.P_)
    ),
    Row("mpdist, n = 2^15, m = 128", 10, mpdist, 2**15),
    Row("ostinato, 8 series, n = 2^13, m = 128", 10, ostinato, 2**13),
    Row("snippets, n = 2^14, m = 200", 10, partial(snippets, 1.0), 2**14, on_a_device=False),
    Row("snippets, the same, s = 100", 10, partial(snippets, 0.5), 2**14, on_a_device=False),
    Row("stimp, 16 windows, n = 2^14, exact", 10, partial(stimp, 1.0), 2**14),
    Row("stimp, the same, beside its 1% estimate", 10, partial(stimp, 0.01), 2**14, no_farther),
]


def seconds(row: Row) -> list[float]:
    """The medians of locum and STUMPY. A call of over 5 s stands alone."""
    row.script(stumpy, 1024)()  # Compiles it.
    calls = [row.script(package, row.size) for package in (locum.stumpy, stumpy)]
    results, times = [], []
    for call in calls:
        start = time.perf_counter()
        results.append(call())
        taken = time.perf_counter() - start
        times.append([taken] if taken > 5 else [])
    row.check(*results)
    if row.on_a_device:
        report = locum.stumpy.last_report()
        require_best_cpu((one.device, one.variant) for one in (report.attempts if report else []))
    for _ in range(3):
        for call, own in zip(calls, times, strict=True):
            if not own or own[0] <= 5:
                time.sleep(PEER_SETTLING_SECONDS)
                take_turn(call, own)
    return [statistics.median(own) for own in times]


def main() -> None:
    locum.stumpy.config.RUNTIME = locum.Runtime("cpu", strict=True)
    print("| Work | locum | STUMPY | Ratio | Target |\n|---|---|---|---|---|")
    for row in ROWS:
        if re.search(sys.argv[1] if sys.argv[1:] else "", row.name):
            ours, theirs = seconds(row)
            times = f"{ours * 1e3:.4g} ms | {theirs * 1e3:.5g} ms"
            print(f"| {row.name} | {times} | {theirs / ours:.1f} | {row.target} |", flush=True)


if __name__ == "__main__":
    main()
