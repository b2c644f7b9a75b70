"""A stand-in for `stumpy.stump`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import as_array, series_in
from ._neighbors import LayeredProfile, nearest_neighbors
from ._report import Report
from ._runtime import Progress, Runtime
from ._time_series import Floats, Indices


class StumpResult(np.ndarray[Any, Any]):
    """An array of objects: k distances, their k neighbours, and the left and right neighbour."""

    report: Report

    def __array_finalize__(self, source: object) -> None:
        if hasattr(source, "report"):
            self.report = source.report

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray.view, (np.asarray(self), type(self)), vars(self)

    def __setstate__(self, attributes: Any) -> None:
        vars(self).update(attributes)

    @property
    def P_(self) -> Floats:
        return self._nearest(0, np.float64)

    @property
    def I_(self) -> Indices:
        return self._nearest(1, np.int64)

    @property
    def left_I_(self) -> Indices:
        return self._column(-2, np.int64)

    @property
    def right_I_(self) -> Indices:
        return self._column(-1, np.int64)

    def _column(self, number: int, dtype: type) -> NDArray[Any]:
        return np.asarray(self)[:, number].astype(dtype)

    def _nearest(self, part: int, dtype: type) -> NDArray[Any]:
        k = max(self.shape[-1] // 2 - 1, 1)
        if k == 1:
            return self._column(part, dtype)
        return np.asarray(self)[:, part * k : (part + 1) * k].astype(dtype)


def table_of(profile: LayeredProfile) -> NDArray[np.object_]:
    """The elements of a `StumpResult`."""
    k, windows = profile.distance.shape
    table = np.empty((windows, 2 * k + 2), dtype=object)
    table[:, :k] = profile.distance.T
    table[:, k:-2] = profile.neighbor.T
    table[:, -2] = -1 if profile.left is None else profile.left.neighbor
    table[:, -1] = -1 if profile.right is None else profile.right.neighbor
    return table


def _series(data: ArrayLike) -> NDArray[Any]:
    array = as_array(series_in(data))
    return array[:, 0] if array.shape[1:] == (1,) else array


def stump(
    T_A: ArrayLike,
    m: int,
    T_B: ArrayLike | None = None,
    ignore_trivial: bool = True,
    normalize: bool = True,
    p: float = 2.0,
    k: int = 1,
    *,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> StumpResult:
    """The profile in STUMPY's form, with `.P_`, `.I_`, `.left_I_`, `.right_I_` and `.report`.

    As there, it is a self-join if `T_B` is left out, or equals `T_A` and `ignore_trivial` is set.
    It takes any series that locum does. `locum.stumpy` has STUMPY's own rules and other functions.
    """
    if normalize and p != 2:
        raise NotImplementedError(f"p={p} needs normalize=False")
    rows = _series(T_A)
    columns = None if T_B is None else _series(T_B)
    if columns is not None and ignore_trivial and np.array_equal(rows, columns, equal_nan=True):
        columns = None
    profile = nearest_neighbors(
        rows,
        m,
        k,
        against=columns,
        left_right=columns is None,
        raw=not normalize,
        p=p,
        runtime=runtime,
        timeout=timeout,
        progress=progress,
    )
    result = table_of(profile).view(StumpResult)
    result.report = profile.report
    return result
