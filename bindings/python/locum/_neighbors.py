"""Profiles with several neighbours a window, of several series together, and by other distances."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import series_in
from ._report import Report, parse_report
from ._resident import as_input, runtime_for
from ._runtime import Progress, Runtime, call
from ._time_series import Floats, Indices, Profile, _options, _profile

_Mask = NDArray[np.uint8]


class Neighbors(NamedTuple):
    """One neighbour for each window."""

    distance: Floats
    neighbor: Indices


@dataclass(frozen=True, eq=False)
class LayeredProfile:
    """Several profiles of one series: `distance` and `neighbor` have a row for each layer."""

    distance: Floats
    neighbor: Indices
    _first: Profile = field(repr=False)

    @property
    def left(self) -> Neighbors | None:
        """The nearest earlier window, if it was asked for."""
        return _side(self._first.left_distance, self._first.left_neighbor)

    @property
    def right(self) -> Neighbors | None:
        """The nearest later window, if it was asked for."""
        return _side(self._first.right_distance, self._first.right_neighbor)

    @property
    def report(self) -> Report:
        """What ran, and where."""
        return self._first.report

    def layer(self, index: int) -> Profile:
        """One layer as a `Profile`, for its motifs, discords and regimes."""
        index = operator.index(index)
        return replace(self._first, distance=self.distance[index], neighbor=self.neighbor[index])


@dataclass(frozen=True, eq=False)
class DistanceProfile:
    """The distance from a query to every window."""

    distance: Floats
    report: Report = field(repr=False)


def _side(distance: Floats, neighbor: Indices) -> Neighbors | None:
    return Neighbors(distance, neighbor) if len(distance) else None


def _mask(constant: ArrayLike | None, rows: int | None = None) -> _Mask:
    """Flat, and empty for none. With `rows`, it has a row for each series."""
    if constant is None:
        return np.empty(0, np.uint8)
    mask = np.asarray(constant)
    if mask.dtype != np.bool_:
        raise TypeError(f"a mask of constant windows must be of bool, and is of {mask.dtype}")
    if mask.size == 0 or mask.ndim == 0 or mask.shape[:-1] != (() if rows is None else (rows,)):
        raise ValueError(f"a mask of constant windows cannot have the shape {mask.shape}")
    return mask.ravel().astype(np.uint8)


def _layered(found: tuple[dict[str, Any], list[tuple[Floats, Indices]]]) -> LayeredProfile:
    fields, further = found
    distance = np.stack([fields["distance"], *(layer[0] for layer in further)])
    neighbor = np.stack([fields["neighbor"], *(layer[1] for layer in further)])
    first = _profile(fields | {"distance": distance[0], "neighbor": neighbor[0]})
    return LayeredProfile(distance, neighbor, first)


def nearest_neighbors(
    series: ArrayLike,
    window: int,
    count: int = 1,
    *,
    against: ArrayLike | None = None,
    exclusion: int | None = None,
    left_right: bool = False,
    raw: bool = False,
    p: float = 2.0,
    constant: ArrayLike | None = None,
    against_constant: ArrayLike | None = None,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> LayeredProfile:
    """Each window's `count` nearest windows, in `series` or in `against`. Layer 0 is the nearest.

    A `raw` distance is the `p`-th root of the sum of |difference|^p. Otherwise `constant` may
    mark, with a bool for each window, more windows to count as constant.
    """
    return _layered(
        _native.neighbors(
            call(runtime_for(runtime, series, against), timeout, progress),
            as_input(series_in(series)),
            None if against is None else as_input(series_in(against)),
            _options(window, exclusion, raw, left_right),
            operator.index(count),
            (float(p), _mask(constant), _mask(against_constant)),
        )
    )


def multi_profile(
    series: ArrayLike,
    window: int,
    *,
    include: Iterable[int] = (),
    discords: bool = False,
    exclusion: int | None = None,
    raw: bool = False,
    p: float = 2.0,
    constant: ArrayLike | None = None,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> LayeredProfile:
    """The multi-dimensional profile of the rows of `series`, or of the columns of a DataFrame.

    Layer r is by the mean of the r + 1 least of the series' distances, or the greatest for
    `discords`. The series in `include` come first, whatever their distances.
    """
    control = call(runtime_for(runtime, series), timeout, progress)
    rows = as_input(series)
    if hasattr(series, "columns") and isinstance(rows, np.ndarray):
        rows = rows.T
    members = np.shape(series if isinstance(rows, _native.Resident) else rows)[:-1]
    return _layered(
        _native.multi_profile(
            control,
            rows,
            _options(window, exclusion, raw, False),
            [operator.index(member) for member in include],
            bool(discords),
            (float(p), _mask(constant, *members[:1]), _mask(None)),
        )
    )


def distance_profile(
    series: ArrayLike,
    query: ArrayLike,
    *,
    raw: bool = False,
    p: float = 2.0,
    constant: ArrayLike | None = None,
    query_constant: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> DistanceProfile:
    """The distance from `query` to every window of `series`, on the samples that the query has."""
    distance, report = _native.distance_profile(
        call(runtime_for(runtime, series, query), timeout, progress),
        as_input(series_in(series)),
        as_input(series_in(query)),
        bool(raw),
        (float(p), _mask(constant), _mask([True] if query_constant else None)),
    )
    return DistanceProfile(distance, parse_report(report))
