"""The matrix profile of a series that is still arriving."""

import operator
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._convert import as_array, series_in
from ._runtime import Progress, call
from ._time_series import Finding, Floats, Indices


def _series(data: ArrayLike) -> Floats:
    samples = as_array(series_in(data))
    if samples.ndim != 1 or samples.dtype.kind == "c":
        raise ValueError(
            f"a series has one dimension of real numbers, not {samples.shape} of {samples.dtype}"
        )
    return np.ascontiguousarray(samples, np.float64)


def _flat(data: ArrayLike | None, dtype: DTypeLike) -> NDArray[Any]:
    return np.ascontiguousarray(() if data is None else data, dtype).ravel()


class Stream:
    """Keeps the latest `history` samples, or all if that is None, and their windows' neighbours.

    A sample costs time in proportion to the history. Indices count from the first sample that the
    stream ever took, and a window keeps a neighbour that has since left the history. Distances are
    z-normalised, or if `raw` are Minkowski distances of order `p`. Threads may share a stream.
    """

    def __init__(
        self,
        window: int,
        history: int | None,
        *,
        exclusion: int | None = None,
        neighbors: int = 1,
        raw: bool = False,
        p: float = 2.0,
    ) -> None:
        self._options = (
            operator.index(window),
            None if history is None else operator.index(history),
            None if exclusion is None else operator.index(exclusion),
            operator.index(neighbors),
            bool(raw),
            float(p),
        )
        self._lock = threading.RLock()
        self.resume((), (), (), ())

    def resume(
        self,
        samples: ArrayLike,
        distance: ArrayLike,
        neighbor: ArrayLike,
        left_neighbor: ArrayLike,
        *,
        left_distance: ArrayLike | None = None,
        constant: ArrayLike | None = None,
        first: int = 0,
    ) -> None:
        """Replaces the history by a series whose profile is known, given as the attributes are."""
        resumed = _native.stream(
            self._options,
            operator.index(first),
            _series(samples),
            _flat(constant, np.bool_),
            _flat(distance, np.float64),
            _flat(neighbor, np.int64),
            _flat(left_distance, np.float64),
            _flat(left_neighbor, np.int64),
        )
        with self._lock:
            self._native = resumed

    def push(self, sample: float, constant: bool = False) -> Finding:
        """Takes a sample, and returns the window that it completes and the nearest earlier one.

        NaN and inf are gaps. No neighbour is -1 and inf, and the index is negative until there is
        a whole window. With `constant`, the window counts as constant though its samples differ.
        """
        with self._lock:
            return Finding(*_native.stream_push(self._native, float(sample), bool(constant)))

    def extend(
        self, samples: ArrayLike, *, timeout: float | None = None, progress: Progress | None = None
    ) -> tuple[Floats, Indices]:
        """Pushes each sample, and returns a distance and a neighbour for each.

        If it is stopped, the samples taken so far stay.
        """
        control = call(None, timeout, progress)
        with self._lock:
            return _native.stream_extend(control, self._native, _series(samples))

    @property
    def first(self) -> int:
        """The index of the oldest sample in the history, and of the oldest window."""
        with self._lock:
            return _native.stream_first(self._native)

    @property
    def samples(self) -> Floats:
        """The history, oldest first. This and the other arrays are copies."""
        with self._lock:
            return _native.stream_samples(self._native)

    @property
    def constant(self) -> NDArray[np.bool_]:
        """Whether each window in the history counts as constant."""
        with self._lock:
            return _native.stream_constant(self._native)

    @property
    def distance(self) -> Floats:
        """From each window to its nearest, or a row of distances if it keeps several neighbours."""
        return self._nearest(0)

    @property
    def neighbor(self) -> Indices:
        """The windows that `distance` is measured to."""
        return self._nearest(1)

    @property
    def left_distance(self) -> Floats:
        """From each window to the nearest earlier one."""
        with self._lock:
            return _native.stream_left(self._native)[0]

    @property
    def left_neighbor(self) -> Indices:
        """The windows that `left_distance` is measured to."""
        with self._lock:
            return _native.stream_left(self._native)[1]

    def _nearest(self, part: int) -> NDArray[Any]:
        with self._lock:
            values: NDArray[Any] = _native.stream_nearest(self._native)[part]
        neighbors = self._options[3]
        return values if neighbors == 1 else values.reshape(-1, neighbors)

    def __getstate__(self) -> dict[str, Any]:
        names = "samples distance neighbor left_neighbor left_distance constant first"
        with self._lock:
            state = {name: getattr(self, name) for name in names.split()}
        return {"options": self._options, "state": state}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self._options = saved["options"]
        self._lock = threading.RLock()
        self.resume(**saved["state"])
