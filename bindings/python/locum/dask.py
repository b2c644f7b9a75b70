"""A matrix profile on a Dask cluster, where each worker uses its own devices and fallback.

The windows are cut into stripes, and a block pairs two of them. Blocks go out in squares of a few
stripes a side, each a small graph that holds its own slices and merges its blocks as a tree. Only
enough squares to keep the cluster busy exist at a time, so the scheduler's share does not grow with
the series, and it can always redo what a lost worker held.
"""

import functools
import itertools
import math
import operator
import os
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from dask import delayed
from distributed import Client, as_completed, get_worker
from numpy.typing import ArrayLike, NDArray

from ._convert import as_array
from ._runtime import Progress, Runtime
from ._time_series import Profile, merge, profile_block

__all__ = ["matrix_profile"]

_SQUARE = 4  # Stripes along each side of a square.
_SHORTEST_STRIPE = 1 << 13
_LONGEST_STRIPE = 1 << 22

Square = list[tuple[int, int]]


@functools.cache
def _runtime(threads: int) -> Runtime:
    return Runtime(threads=None if os.environ.get("LOCUM_THREADS") else threads)


def _block(
    rows: NDArray[Any], columns: NDArray[Any], row: int, column: int, options: dict[str, Any]
) -> tuple[Profile, Profile]:
    runtime = _runtime(get_worker().state.nthreads)
    return profile_block(
        rows, columns, first_row=row, first_column=column, runtime=runtime, **options
    )


def _merge_sides(sides: list[int], *blocks: tuple[Profile, Profile]) -> Profile:
    parts = [block[side] for side, block in zip(sides, blocks, strict=True)]
    # Both sides of a block carry its report, and it must be counted once.
    untold = [replace(part, report=replace(part.report, attempts=[])) for part in parts]
    return merge(untold[i] if side else parts[i] for i, side in enumerate(sides))


@dataclass
class _Plan:
    rows: NDArray[Any]
    columns: NDArray[Any]
    options: dict[str, Any]
    stripe: int

    def starts(self, series: NDArray[Any]) -> range:
        return range(0, len(series) - self.options["window"] + 1, self.stripe)

    def squares(self) -> Iterator[Square]:
        """Each is the first row and first column of its blocks."""
        rows, columns = self.starts(self.rows), self.starts(self.columns)
        for i, j in itertools.product(
            range(0, len(rows), _SQUARE), range(0, len(columns), _SQUARE)
        ):
            pairs = itertools.product(rows[i : i + _SQUARE], columns[j : j + _SQUARE])
            if square := [(r, c) for r, c in pairs if r <= c or not self.options["self_join"]]:
                yield square

    def graph(self, square: Square) -> list[Any]:
        """A delayed profile for each stripe that the square touches."""

        @functools.cache
        def piece(of_rows: bool, start: int) -> Any:
            series = self.rows if of_rows else self.columns
            return delayed(
                series[start : start + self.stripe + self.options["window"] - 1], traverse=False
            )

        self_join = self.options["self_join"]
        touching = defaultdict(list)
        for row, column in square:
            block = delayed(_block)(
                piece(True, row), piece(self_join, column), row, column, self.options
            )
            touching[row].append((0, block))
            if self_join:
                touching[column].append((1, block))
        return [
            delayed(_merge_sides)([side for side, _ in parts], *(block for _, block in parts))
            for parts in touching.values()
        ]


def _stripe_for(rows: int, columns: int, self_join: bool, threads: int) -> int:
    """Long stripes spend less on their edges, and short ones keep every worker busy to the end."""
    area = rows * columns / (2 if self_join else 1)
    wanted = min(max(math.sqrt(area / (4 * threads)), _SHORTEST_STRIPE), _LONGEST_STRIPE)
    return math.ceil(rows / math.ceil(rows / wanted)) if rows > wanted else math.ceil(wanted)


def _run(client: Client, plan: _Plan, threads: int, progress: Progress | None) -> Profile:
    squares = plan.squares()
    stripes: dict[int, Profile] = {}
    running = as_completed(loop=client.loop)
    total = sum(len(square) for square in plan.squares())
    shares: dict[Any, float] = {}
    done = 0.0
    try:
        while True:
            while len(shares) < 4 * (threads + _SQUARE) and (square := next(squares, None)):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    futures = client.compute(plan.graph(square), optimize_graph=False)
                shares |= dict.fromkeys(futures, len(square) / len(futures) / total)
                running.update(futures)
            if not shares:
                return merge(stripes[first] for first in sorted(stripes))
            future = next(running)
            part = future.result()
            stripes[part.first] = (
                merge([stripes[part.first], part]) if part.first in stripes else part
            )
            done += shares.pop(future)
            future.release()
            if progress is not None:
                progress(min(done, 1.0))
    finally:
        client.cancel(list(shares))


def matrix_profile(
    client: Client,
    series: ArrayLike,
    window: int,
    against: ArrayLike | None = None,
    *,
    exclusion: int | None = None,
    raw: bool = False,
    left_right: bool = False,
    stripe: int | None = None,
    progress: Progress | None = None,
) -> Profile:
    """`locum.matrix_profile`, shared among the workers of `client`, which need locum installed.

    Each worker reads its own LOCUM_ variables, and uses as many threads as Dask gave it. `stripe`
    is the number of windows along a block's side; by default it suits the cluster's size.
    """
    start = time.perf_counter()
    rows = as_array(series)
    columns = rows if against is None else as_array(against)
    window = operator.index(window)
    for array in (rows, columns):
        if array.ndim != 1 or not 3 <= window <= len(array):
            raise ValueError(f"a window of {window} does not fit a series of shape {array.shape}")
    if stripe is not None and stripe < 1:
        raise ValueError(f"the stripe is {stripe}, and must be positive")
    threads = max(1, sum(client.nthreads().values()))
    options = {
        "window": window,
        "self_join": against is None,
        "exclusion": exclusion,
        "raw": raw,
        "left_right": left_right,
    }
    stripe = stripe or _stripe_for(
        len(rows) - window + 1, len(columns) - window + 1, against is None, threads
    )
    profile = _run(client, _Plan(rows, columns, options, stripe), threads, progress)
    shapes = [list(np.shape(array)) for array in ([rows] if against is None else [rows, columns])]
    return replace(
        profile, report=replace(profile.report, shapes=shapes, seconds=time.perf_counter() - start)
    )
