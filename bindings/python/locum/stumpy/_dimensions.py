"""The multi-dimensional profile, and the series in which its motifs lie."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._neighbors import multi_profile
from .._time_series import Floats, Indices
from . import _arguments as check
from . import config
from ._arguments import Comparison, Constants

Discretize = Callable[[Floats], ArrayLike] | None
AllConstants = Constants | list[Constants]


class mparray(NamedTuple):
    """Row r has the distances and the neighbours in the best r + 1 series."""

    P_: Floats
    I_: Indices


def _table(T: ArrayLike) -> Floats:
    table = check.floats(T, "T")
    if table.ndim != 2:
        raise ValueError(f"T has {table.ndim} dimensions, and must have two: a row for each series")
    return table


def _included(include: ArrayLike | None) -> list[int]:
    given = [] if include is None else [operator.index(row) for row in np.ravel(include)]
    distinct = list(dict.fromkeys(given))
    if distinct != given:
        check.warn("include repeats an index, which counts once")
    return distinct


def mstump(
    T: ArrayLike,
    m: int,
    include: ArrayLike | None = None,
    discords: bool = False,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isconstant: AllConstants = None,
) -> mparray:
    """The self-join of the rows of `T`, or of a DataFrame's columns, taken together."""
    how = check.comparison(normalize, p, T_subseq_isconstant=T_subseq_isconstant)
    table = _table(T)
    m = check.self_join_window(m, table.shape[1])
    profile = multi_profile(
        table,
        m,
        include=list(dict.fromkeys(np.arange(len(table))[_included(include)].tolist())),
        discords=discords,
        exclusion=check.exclusion(m),
        raw=how.raw,
        p=how.p,
        constant=check.constant_mask(table, m, T_subseq_isconstant),
        runtime=config.RUNTIME,
    )
    check.record(profile.report)
    return mparray(profile.distance, profile.neighbor)


class _Pairs:
    """What `subspace` and `mdl` ask about a pair of times."""

    def __init__(
        self, T: ArrayLike, m: int, how: Comparison, bits: int, discretize: Discretize, masks: Any
    ) -> None:
        self.table = _table(T)
        self.m = check.self_join_window(m, self.table.shape[1])
        self.how, self.bits, self.discretize = how, operator.index(bits), discretize
        self.mask = check.constant_mask(self.table, self.m, masks)

    def subspace(self, times: tuple[int, int], include: list[int], discords: bool) -> list[int]:
        # For discords STUMPY numbers the series from the last, and still puts the nearest first.
        step = -1 if discords else 1
        rows = _native.subspace(self.table[::step], self._pair(times, step), self._how(step))
        return sorted(rows, key=lambda row: row not in include)

    def bits_for(self, times: tuple[int, int], rows: list[int]) -> float:
        return _native.description_length(self.table, rows, self._pair(times, 1), self._how(1))

    def _how(self, step: int) -> Comparison:
        return self.how._replace(constant=None if self.mask is None else self.mask[::step].ravel())

    def _pair(self, times: tuple[int, int], step: int) -> tuple[Any, ...]:
        def levels(samples: Floats) -> Floats:
            assert self.discretize is not None
            found = self.discretize(samples.reshape(-1, self.m)[::step])
            return np.asarray(found, np.float64)[::step].ravel()

        function = None if self.discretize is None else levels
        return self.m, *map(operator.index, times), self.bits, function


def subspace(
    T: ArrayLike,
    m: int,
    subseq_idx: int,
    nn_idx: int,
    k: int,
    include: ArrayLike | None = None,
    discords: bool = False,
    discretize_func: Discretize = None,
    n_bit: int = 8,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isconstant: AllConstants = None,
) -> Indices:
    """The `k` + 1 series in which the windows at two times are most alike."""
    how = check.comparison(normalize, p, T_subseq_isconstant=T_subseq_isconstant)
    pairs = _Pairs(T, m, how, n_bit, discretize_func, T_subseq_isconstant)
    rows = pairs.subspace((subseq_idx, nn_idx), _included(include), discords)
    return np.array(rows[: k + 1], np.int64)


def mdl(
    T: ArrayLike,
    m: int,
    subseq_idx: ArrayLike,
    nn_idx: ArrayLike,
    include: ArrayLike | None = None,
    discords: bool = False,
    discretize_func: Discretize = None,
    n_bit: int = 8,
    normalize: bool = True,
    p: float = 2.0,
    T_subseq_isconstant: AllConstants = None,
) -> tuple[Floats, list[Indices]]:
    """For each number of series, the bits that store that motif's pair, and its subspace."""
    how = check.comparison(normalize, p, T_subseq_isconstant=T_subseq_isconstant)
    pairs = _Pairs(T, m, how, n_bit, discretize_func, T_subseq_isconstant)
    firsts, seconds = check.indices(subseq_idx, "subseq_idx"), check.indices(nn_idx, "nn_idx")
    included = _included(include)
    bits, subspaces = np.empty(len(pairs.table)), []
    for k in range(len(bits)):
        times = firsts[k], seconds[k]
        rows = pairs.subspace(times, included, discords)[: k + 1]
        bits[k] = pairs.bits_for(times, rows)
        subspaces.append(np.array(rows, np.int64))
    return bits, subspaces
