"""A stand-in for `stumpy.stump`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import as_array, series_in
from ._report import Report
from ._time_series import Floats, Indices, matrix_profile


class StumpResult(np.ndarray[Any, Any]):
    """An array of objects: the distance, and the nearest, left and right neighbours."""

    report: Report

    def __array_finalize__(self, source: object) -> None:
        if hasattr(source, "report"):
            self.report = source.report

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray.view, (np.asarray(self), StumpResult), vars(self)

    def __setstate__(self, attributes: Any) -> None:
        vars(self).update(attributes)

    @property
    def P_(self) -> Floats:
        return self._column(0, np.float64)

    @property
    def I_(self) -> Indices:
        return self._column(1, np.int64)

    @property
    def left_I_(self) -> Indices:
        return self._column(2, np.int64)

    @property
    def right_I_(self) -> Indices:
        return self._column(3, np.int64)

    def _column(self, number: int, dtype: type) -> NDArray[Any]:
        return np.asarray(self)[:, number].astype(dtype)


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
) -> StumpResult:
    """The profile in STUMPY's form, with `.P_`, `.I_`, `.left_I_`, `.right_I_` and `.report`.

    As there, it is a self-join if `T_B` is left out, or equals `T_A` and `ignore_trivial` is set.
    Only p = 2 and k = 1 are supported.
    """
    if p != 2 or k != 1:
        raise NotImplementedError(f"locum.stump needs p=2 and k=1, and got p={p} and k={k}")
    rows = _series(T_A)
    columns = None if T_B is None else _series(T_B)
    if columns is not None and ignore_trivial and np.array_equal(rows, columns, equal_nan=True):
        columns = None
    profile = matrix_profile(rows, m, columns, raw=not normalize, left_right=columns is None)
    result = np.full((len(profile.distance), 4), -1, dtype=object).view(StumpResult)
    result[:, 0] = profile.distance
    result[:, 1] = profile.neighbor
    if columns is None:
        result[:, 2] = profile.left_neighbor
        result[:, 3] = profile.right_neighbor
    result.report = profile.report
    return result
