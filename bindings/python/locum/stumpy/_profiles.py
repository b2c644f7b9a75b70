"""The matrix profile."""

import operator

import numpy as np
from numpy.typing import ArrayLike

from .._neighbors import LayeredProfile, nearest_neighbors
from .._stump import table_of
from .._time_series import Floats
from . import _arguments as check
from . import config
from ._arguments import Comparison, Constants
from .mparray import mparray


def join(
    A: Floats, m: int, B: Floats | None, k: int, how: Comparison, sides: bool
) -> LayeredProfile:
    """A self-join if `B` is None."""
    profile = nearest_neighbors(
        A,
        m,
        k,
        against=B,
        exclusion=check.exclusion(m) if B is None else None,
        left_right=sides,
        raw=how.raw,
        p=how.p,
        constant=how.constant,
        against_constant=how.other_constant,
        runtime=config.RUNTIME,
    )
    check.record(profile.report)
    return profile


def neighbor_count(k: int) -> int:
    if operator.index(k) < 1:
        raise (IndexError if k == 0 else ValueError)(f"k is {k}, and must be at least 1")
    return operator.index(k)


def _is_self_join(A: Floats, B: Floats | None, ignore_trivial: bool) -> bool:
    if B is None:
        if not ignore_trivial:
            check.warn("a self-join always excludes trivial matches, so ignore_trivial is now True")
        return True
    gapless = (np.where(np.isfinite(one), one, np.nan) for one in (A, B))
    equal = np.array_equal(next(gapless), next(gapless), equal_nan=True)
    if equal and not ignore_trivial:
        check.warn("T_A and T_B are equal, so each window finds itself: try ignore_trivial=True")
    if ignore_trivial and not equal:
        check.warn("T_A and T_B are not equal, so this is an AB-join, and ignore_trivial is False")
    return equal and bool(ignore_trivial)


def stump(
    T_A: ArrayLike,
    m: int,
    T_B: ArrayLike | None = None,
    ignore_trivial: bool = True,
    normalize: bool = True,
    p: float = 2.0,
    k: int = 1,
    T_A_subseq_isconstant: Constants = None,
    T_B_subseq_isconstant: Constants = None,
) -> mparray:
    """Each window's `k` nearest in `T_A` itself, or in `T_B`.

    The result has `.P_`, `.I_`, `.left_I_`, `.right_I_`, and locum's `.report`.
    """
    how = check.comparison(
        normalize,
        p,
        T_A_subseq_isconstant=T_A_subseq_isconstant,
        T_B_subseq_isconstant=T_B_subseq_isconstant,
    )
    A = check.series(T_A, "T_A")
    B = None if T_B is None else check.series(T_B, "T_B")
    alone = _is_self_join(A, B, ignore_trivial)
    m = check.self_join_window(m, len(A)) if B is None or alone else check.window(m, len(A), len(B))
    mask = check.constant_mask(A, m, T_A_subseq_isconstant)
    other = mask if B is None else check.constant_mask(B, m, T_B_subseq_isconstant)
    if alone and np.any((False if mask is None else mask) != (False if other is None else other)):
        raise NotImplementedError("in a self-join, T_A and T_B must have the same constant windows")
    how = how._replace(constant=mask, other_constant=None if alone else other)
    profile = join(A, m, None if alone else B, neighbor_count(k), how, sides=alone)
    if profile.distance[0].mean() < 1e-6:
        check.warn("the distances are nearly all 0: for a self-join, use ignore_trivial=True")
    result = mparray(table_of(profile), m, k, config.STUMPY_EXCL_ZONE_DENOM)
    result.report = profile.report
    return result


def aamp(
    T_A: ArrayLike,
    m: int,
    T_B: ArrayLike | None = None,
    ignore_trivial: bool = True,
    p: float = 2.0,
    k: int = 1,
) -> mparray:
    """As `stump`, by the Minkowski distance of order `p` between the samples as they are."""
    return stump(T_A, m, T_B, ignore_trivial, False, p, k)
