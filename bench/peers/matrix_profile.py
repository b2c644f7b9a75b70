"""STUMPY and SCAMP on the matrix profile, and STUMPY on search."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

Call = Callable[[], object]

WINDOW = 256


def walk(count: int, seed: int = 1) -> Any:
    import numpy as np

    return np.random.default_rng(seed).standard_normal(count).cumsum()


def stump(count: int) -> Call:
    import stumpy

    stumpy.stump(walk(4 * WINDOW), WINDOW)  # Compiles it.
    return partial(stumpy.stump, walk(count), WINDOW)


def scamp(count: int, gpu: bool) -> Call:
    import os

    import pyscamp

    devices = {} if gpu else {"gpus": [], "threads": len(os.sched_getaffinity(0))}
    return partial(pyscamp.selfjoin, walk(count), WINDOW, **devices)


def mass(window: int) -> Call:
    import stumpy

    query = walk(window, seed=2)
    stumpy.mass(query, walk(4 * window))  # Compiles it.
    return partial(stumpy.mass, query, walk(10**7))


def peers(gpu: bool) -> Iterator[tuple[str, str, Callable[[], Call]]]:
    for power in (20, 22) if gpu else (17,):
        name = f"profile/walk/f64/n=2^{power}/m={WINDOW}"
        if find_spec("pyscamp"):
            yield name, "SCAMP", partial(scamp, 2**power, gpu)
        if not gpu:
            yield name, "STUMPY", partial(stump, 2**power)
    if not gpu:
        for window in (64, 1024):
            yield f"search/n=10^7/m={window}", "STUMPY", partial(mass, window)
