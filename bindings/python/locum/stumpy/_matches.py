"""Distances to a query, its matches, and motifs."""

import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from .._neighbors import distance_profile
from .._runtime import call
from .._time_series import Floats
from . import _arguments as check
from . import config
from ._arguments import Comparison, Constants, Mask

Radius = float | Callable[[Floats], float] | None


def _flattened(data: ArrayLike, name: str) -> Floats:
    array = check.floats(data, name)
    if array.ndim == 2 and array.shape[1] == 1:
        check.warn(f"{name} must have one dimension, so its one column was flattened")
        array = array[:, 0]
    return check.series(array, name)


def _usable_by_moments(T: Floats, m: int, means: ArrayLike, deviations: ArrayLike) -> Mask:
    """A caller marks a gap with an infinite mean. The other moments must be the series' own."""
    own_means, own_deviations = check.moments(T, m)
    if np.shape(means) != own_means.shape or np.shape(deviations) != own_means.shape:
        raise ValueError(f"M_T and Σ_T must have the shape {own_means.shape}")
    usable: Mask = np.isfinite(own_means) & ~np.isinf(means)
    slack = 1e-5 * own_deviations[usable] + 1e-7 * np.abs(T[np.isfinite(T)]).max(initial=0)
    for given, own in (means, own_means), (deviations, own_deviations):
        if not (np.abs(np.asarray(given)[usable] - own[usable]) <= slack).all():
            raise NotImplementedError("M_T and Σ_T must be the sliding mean and deviation of T")
    return usable


def _distances(Q: Floats, T: Floats, how: Comparison) -> Floats:
    if not np.isfinite(Q).all():
        return np.full(len(T) - len(Q) + 1, np.inf)
    found = distance_profile(
        T,
        Q,
        raw=how.raw,
        p=how.p,
        constant=how.constant,
        query_constant=how.other_constant is not None and bool(how.other_constant[0]),
        runtime=config.RUNTIME,
    )
    check.record(found.report)
    return found.distance.copy()


def mass(
    Q: ArrayLike,
    T: ArrayLike,
    M_T: ArrayLike | None = None,
    Σ_T: ArrayLike | None = None,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isfinite: ArrayLike | None = None,
    T_subseq_isconstant: Constants = None,
    Q_subseq_isconstant: Constants = None,
    query_idx: int | None = None,
) -> Floats:
    """The distance from `Q` to each window of `T`. That to the window `query_idx` is 0."""
    how = check.comparison(
        normalize,
        p,
        M_T=M_T,
        Σ_T=Σ_T,
        T_subseq_isconstant=T_subseq_isconstant,
        Q_subseq_isconstant=Q_subseq_isconstant,
    )
    query, series = _flattened(Q, "Q"), _flattened(T, "T")
    m = check.window(len(query), len(series))
    how = how._replace(
        constant=check.constant_mask(series, m, T_subseq_isconstant),
        other_constant=check.constant_mask(query, m, Q_subseq_isconstant),
    )
    distances = _distances(query, series, how)
    if query_idx is not None:
        query_idx = int(query_idx)
        if not 0 <= query_idx < len(distances):
            raise ValueError(f"query_idx is {query_idx}, and T has {len(distances)} windows")
        if not np.allclose(query, series[query_idx : query_idx + m], equal_nan=True):
            check.warn("Q differs from the window of T at query_idx")
        if np.isfinite(query).all():
            distances[query_idx] = 0
    if M_T is not None and Σ_T is not None:
        distances[~_usable_by_moments(series, m, M_T, Σ_T)] = np.inf
    if how.raw and T_subseq_isfinite is not None:
        distances[~np.asarray(T_subseq_isfinite, bool)] = np.inf
    return distances


def _count(count: float) -> int:
    """A limit, which scripts also give as infinity."""
    return int(np.ceil(np.clip(float(count), 0, sys.maxsize // 2)))


def _rule(m: int, radius: Radius, most: int | None, atol: float) -> tuple[Any, ...]:
    def radius_from(distances: Floats) -> float:
        assert callable(radius)
        return float(radius(distances))

    given = radius_from if callable(radius) else None if radius is None else float(radius)
    return None if most is None else _count(most), check.exclusion(m), given, float(atol)


def _for_row(given: Any, row: int) -> Any:
    """One series' part of an argument that may cover several."""
    if given is None or callable(given):
        return given
    return given[row] if isinstance(given, list) or np.ndim(given) == 2 else given


def match(
    Q: ArrayLike,
    T: ArrayLike,
    M_T: ArrayLike | None = None,
    Σ_T: ArrayLike | None = None,
    max_distance: Radius = None,
    max_matches: int | None = None,
    atol: float = 1e-8,
    query_idx: int | None = None,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isfinite: ArrayLike | None = None,
    T_subseq_isconstant: Constants = None,
    Q_subseq_isconstant: Constants = None,
) -> NDArray[np.object_]:
    """A row of distance and index for each match of `Q`, best first.

    `max_distance` may be a function of all the distances. Over several series, they are the mean.
    """
    queries, series = np.atleast_2d(check.floats(Q, "Q"), check.floats(T, "T"))
    if not np.isfinite(queries).all():
        raise ValueError("Q holds NaN or infinity")
    if len(queries) != len(series) or len(series) == 0:
        raise ValueError(f"Q has {len(queries)} series, and T has {len(series)}")
    total = sum(
        mass(
            queries[row],
            series[row],
            _for_row(M_T, row),
            _for_row(Σ_T, row),
            normalize,
            p,
            _for_row(T_subseq_isfinite, row),
            _for_row(T_subseq_isconstant, row),
            _for_row(Q_subseq_isconstant, row),
            query_idx if normalize else None,
        )
        for row in range(len(series))
    )
    rule = _rule(queries.shape[1], max_distance, max_matches, atol)
    first = None if query_idx is None else operator.index(query_idx)
    found = _native.matches_in(np.divide(total, len(series)), rule, first)
    return np.array([(np.float64(far), np.int64(index)) for far, index in found], dtype=object)


def motifs(
    T: ArrayLike,
    P: ArrayLike,
    min_neighbors: int = 1,
    max_distance: Radius = None,
    cutoff: float | None = None,
    max_matches: int | None = 10,
    max_motifs: int = 1,
    atol: float = 1e-8,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isconstant: Constants = None,
) -> tuple[Floats, NDArray[Any]]:
    """The distances and the indices of each motif's matches, itself first, given the profile `P`.

    Shorter rows end in NaN and -1.
    """
    how = check.comparison(normalize, p, T_subseq_isconstant=T_subseq_isconstant)
    series = check.series(T, "T")
    profile = check.series(np.ascontiguousarray(P, np.float64), "P")
    m = check.window(len(series) - len(profile) + 1, len(series))
    if max_motifs < 1:
        check.warn(f"max_motifs is {max_motifs}, and has been raised to 1")
    if cutoff == 0:
        check.warn("with a cutoff of 0, only exact copies can be motifs")
    sets, report = _native.motif_sets(
        call(config.RUNTIME),
        series,
        profile,
        max(_count(max_motifs), 1),
        _count(min_neighbors),
        None if cutoff is None else float(cutoff),
        _rule(m, max_distance, max_matches, atol),
        how._replace(constant=check.constant_mask(series, m, T_subseq_isconstant)),
    )
    check.record(report)
    if not sets:
        check.warn("no motif was found: try a larger cutoff or max_distance")
        return np.empty((1, 0)), np.empty((1, 0))
    shape = len(sets), max(map(len, sets))
    distances, indices = np.full(shape, np.nan), np.full(shape, -1, np.int64)
    for row, matches in enumerate(sets):
        distances[row, : len(matches)], indices[row, : len(matches)] = zip(*matches, strict=True)
    return distances, indices
