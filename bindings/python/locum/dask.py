"""A matrix profile on a Dask cluster, where each worker uses its own devices and fallback.

The windows are cut into stripes, and a block pairs two of them. Each stripe's samples are scattered
to the workers once, so graphs hold only their keys. Blocks go out in squares of a few stripes a
side, each a small graph that merges its blocks by stripe. Only enough squares to keep the cluster
busy exist at a time, so the scheduler's share does not grow with the series.

Dask cannot remake scattered data. When a worker takes the only copy with it, Dask cancels whatever
needed that, and we send both again.
"""

import contextlib
import functools
import itertools
import math
import operator
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from dask import delayed
from distributed import Client, as_completed, get_worker
from numpy.typing import ArrayLike, NDArray

from ._convert import as_array, series_in
from ._runtime import Progress, Runtime
from ._time_series import Profile, digest_of, merge, profile_block

__all__ = ["matrix_profile"]

_SQUARE = 4  # Stripes along each side of a square.
_SHORTEST_STRIPE = 1 << 13
_LONGEST_STRIPE = 1 << 22
_MOST_TRIES = 8  # A block that kills every worker it meets must not be sent for ever.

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
    without_attempts = [replace(part, report=replace(part.report, attempts=[])) for part in parts]
    return merge(without_attempts[i] if side else parts[i] for i, side in enumerate(sides))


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

    def samples(self, of_rows: bool, start: int) -> NDArray[Any]:
        series = self.rows if of_rows else self.columns
        return series[start : start + self.stripe + self.options["window"] - 1]


class _Slices:
    """The stripes' samples on the workers, each scattered when it is first needed."""

    def __init__(self, client: Client, plan: _Plan) -> None:
        self._client = client
        self._plan = plan
        self._futures: dict[tuple[bool, int], Any] = {}

    def future(self, of_rows: bool, start: int) -> Any:
        if (of_rows, start) not in self._futures:
            self._futures[of_rows, start] = self._scatter(self._plan.samples(of_rows, start))
        return self._futures[of_rows, start]

    def forget_the_lost(self) -> None:
        # A future misses a loss that comes during its scatter, and `Client.who_has` raises on one.
        keys = [future.key for future in self._futures.values()]
        holders = self._client.sync(self._client.scheduler.who_has, keys=keys)
        self._futures = {at: one for at, one in self._futures.items() if holders.get(one.key)}

    def release(self) -> None:
        for future in self._futures.values():
            future.release()

    def _scatter(self, samples: NDArray[Any]) -> Any:
        # Unhashed, so that no other call shares the key and releases it.
        scatter = functools.partial(self._client.scatter, samples, hash=False, timeout=1)
        for _ in range(_MOST_TRIES - 1):
            try:
                return scatter()
            except (OSError, KeyError):  # The chosen worker has died, or there is none.
                # Unlike a scatter, a task waits for a worker, and makes an adaptive cluster grow.
                self._client.submit(int, pure=False).result()
        return scatter()


def _graph(square: Square, slices: _Slices, options: dict[str, Any]) -> dict[int, Any]:
    """A delayed profile for each stripe that the square touches, by its first window."""
    self_join = options["self_join"]
    touching = defaultdict(list)
    for row, column in square:
        rows, columns = slices.future(True, row), slices.future(self_join, column)
        block = delayed(_block)(rows, columns, row, column, options)
        touching[row].append((0, block))
        if self_join:
            touching[column].append((1, block))
    return {
        first: delayed(_merge_sides)([side for side, _ in parts], *(block for _, block in parts))
        for first, parts in touching.items()
    }


@dataclass
class _Part:
    """What one square adds to the stripe from `first`. `blocks` is its share of the square's."""

    square: Square
    first: int
    blocks: float
    tries: int = 1


class _Job:
    """The parts that are on the cluster."""

    def __init__(self, client: Client, plan: _Plan) -> None:
        self._client = client
        self._plan = plan
        self._slices = _Slices(client, plan)
        self._completed = as_completed(loop=client.loop)
        self._parts: dict[Any, _Part] = {}

    def results(self, most_parts: int) -> Iterator[tuple[Profile, float]]:
        """Each part's profile, and the number of blocks that it stands for."""
        squares = self._plan.squares()
        while True:
            while len(self._parts) < most_parts and (square := next(squares, None)):
                graph = _graph(square, self._slices, self._plan.options)
                self._send(graph, [_Part(square, at, len(square) / len(graph)) for at in graph])
            if not self._parts:
                return
            future = next(self._completed)
            part = self._parts.pop(future)
            try:
                profile = future.result()
            except CancelledError as error:
                self._send_again(part, error)
                continue
            finally:
                future.release()
            yield profile, part.blocks

    def close(self) -> None:
        self._client.cancel(list(self._parts))
        self._slices.release()

    def _send(self, graph: dict[int, Any], parts: list[_Part]) -> None:
        futures = self._client.compute([graph[part.first] for part in parts], optimize_graph=False)
        self._parts.update(zip(futures, parts, strict=True))
        self._completed.update(futures)

    def _send_again(self, part: _Part, cause: CancelledError) -> None:
        if part.tries == _MOST_TRIES:
            raise RuntimeError(f"the cluster lost the same blocks {part.tries} times") from cause
        self._slices.forget_the_lost()
        graph = _graph(part.square, self._slices, self._plan.options)
        self._send(graph, [replace(part, tries=part.tries + 1)])


def _stripe_for(rows: int, columns: int, self_join: bool, threads: int) -> int:
    """Long stripes spend less on their edges, and short ones keep every worker busy to the end."""
    area = rows * columns / (2 if self_join else 1)
    wanted = min(max(math.sqrt(area / (4 * threads)), _SHORTEST_STRIPE), _LONGEST_STRIPE)
    return math.ceil(rows / math.ceil(rows / wanted)) if rows > wanted else math.ceil(wanted)


def _run(client: Client, plan: _Plan, threads: int, progress: Progress | None) -> Profile:
    stripes: dict[int, Profile] = {}
    total = sum(len(square) for square in plan.squares())
    done = 0.0
    with contextlib.closing(_Job(client, plan)) as job:
        for part, blocks in job.results(most_parts=4 * (threads + _SQUARE)):
            earlier = stripes.get(part.first)
            stripes[part.first] = part if earlier is None else merge([earlier, part])
            done += blocks
            if progress is not None:
                progress(min(done / total, 1.0))
    return merge(stripes[first] for first in sorted(stripes))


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
    rows = as_array(series_in(series))
    columns = rows if against is None else as_array(series_in(against))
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
    report = replace(profile.report, shapes=shapes, seconds=time.perf_counter() - start)
    return replace(profile, report=report, _digest=digest_of(rows) if against is None else None)
