"""What several series share, and the stretches that sum one up."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._runtime import call
from .._time_series import Floats, Indices
from . import _arguments as check
from . import config
from ._arguments import Constants


def _rank(percentage: float, k: int | None, distances: int) -> tuple[float, int | None]:
    if k is None:
        return float(np.clip(percentage, 0, 1)), None
    return 0.0, min(int(k), distances) + (distances if k < 0 else 0)


def mpdist(
    T_A: ArrayLike,
    T_B: ArrayLike,
    m: int,
    percentage: float = 0.05,
    k: int | None = None,
    normalize: bool = True,
    p: float = 2.0,
    T_A_subseq_isconstant: Constants = None,
    T_B_subseq_isconstant: Constants = None,
) -> np.float64:
    """A distance that is small if the two series have many windows in common."""
    how = check.comparison(
        normalize,
        p,
        T_A_subseq_isconstant=T_A_subseq_isconstant,
        T_B_subseq_isconstant=T_B_subseq_isconstant,
    )
    A, B = check.series(T_A, "T_A"), check.series(T_B, "T_B")
    m = check.window(m, len(A), len(B))
    how = how._replace(
        constant=check.constant_mask(A, m, T_A_subseq_isconstant),
        other_constant=check.constant_mask(B, m, T_B_subseq_isconstant),
    )
    rank = _rank(percentage, k, len(A) + len(B) - 2 * (m - 1))
    distance, report = _native.mpdist(call(config.RUNTIME), A, B, m, rank, how)
    check.record(report)
    return np.float64(distance)


def ostinato(
    Ts: list[Any],
    m: int,
    normalize: bool = True,
    p: float = 2.0,
    Ts_subseq_isconstant: list[Constants] | None = None,
) -> tuple[np.float64, int, np.int64]:
    """The radius, series and index of the window that has a near neighbour in every series."""
    how = check.comparison(normalize, p, Ts_subseq_isconstant=Ts_subseq_isconstant)
    if not isinstance(Ts, list):
        raise ValueError(f"Ts must be a list, and is a {type(Ts).__name__}")
    if not Ts:
        raise IndexError("Ts is empty")
    series = [check.series(T, f"Ts[{number}]") for number, T in enumerate(Ts)]
    m = check.window(m, *map(len, series))
    if Ts_subseq_isconstant is not None:
        masks = [check.full_mask(T, m, Ts_subseq_isconstant[i]) for i, T in enumerate(series)]
        how = how._replace(constant=np.concatenate(masks))
    radius, number, index, report = _native.consensus(call(config.RUNTIME), series, m, how)
    check.record(report)
    return np.float64(radius), max(number, 0), np.int64(max(index, 0))


def snippets(
    T: ArrayLike,
    m: int,
    k: int,
    percentage: float = 1.0,
    s: int | None = None,
    mpdist_percentage: float = 0.05,
    mpdist_k: int | None = None,
    normalize: bool = True,
    p: float = 2.0,
    mpdist_T_subseq_isconstant: Constants = None,
) -> tuple[Floats, Indices, Floats, Floats, Floats, Indices]:
    """The `k` stretches of `m` samples that best stand for `T`.

    It returns their samples, indices, MPdist profiles, fractions and areas, and a row of snippet,
    start and end for each regime.
    """
    how = check.comparison(normalize, p, mpdist_T_subseq_isconstant=mpdist_T_subseq_isconstant)
    series = check.series(T, "T")
    m = check.window(m, len(series) // 2)
    if operator.index(k) < 1:
        raise ValueError(f"k is {k}, and must be at least 1")
    s = min(math.ceil(np.clip(percentage, 0, 1) * m) if s is None else int(s), m)
    if s < 2:
        raise ValueError(f"the windows within a snippet have {s} samples, and need at least 2")
    # By the plain distance, STUMPY never takes a stretch that ends with the series.
    candidates = np.arange(0, len(series) - m + (not how.raw), m, dtype=np.int64)
    found = _native.snippets(
        call(config.RUNTIME),
        series,
        m,
        int(k),
        s,
        candidates,
        _rank(mpdist_percentage, mpdist_k, 2 * (m - s + 1)),
        how._replace(constant=check.constant_mask(series, s, mpdist_T_subseq_isconstant)),
    )
    indices, profiles, fractions, areas, runs = zip(*found, strict=True)
    return (
        np.stack([series[index : index + m] for index in indices]),
        np.array(indices, np.int64),
        np.stack(profiles),
        np.array(fractions),
        np.array(areas),
        np.array([(number, *run) for number, own in enumerate(runs) for run in own], np.int64),
    )
