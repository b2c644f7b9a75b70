"""What the neighbours alone show: chains and regimes."""

import operator

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._time_series import Floats, Indices
from . import _arguments as check


def atsc(IL: ArrayLike, IR: ArrayLike, j: int) -> Indices:
    """The chain that starts at window `j`, from the left and right neighbours."""
    left, right = check.indices(IL, "IL"), check.indices(IR, "IR")
    if not -len(right) <= operator.index(j) < len(right):
        raise IndexError(f"j is {j}, and there are {len(right)} windows")
    return np.array([j] if j < 0 else _native.chain_from(left, right, int(j)), np.int64)


def allc(IL: ArrayLike, IR: ArrayLike) -> tuple[list[Indices], Indices]:
    """Every chain, with those of one window, and the first of the longest."""
    left, right = check.indices(IL, "IL"), check.indices(IR, "IR")
    chains: list[tuple[int, ...]] = []
    reached: set[int] = set()
    for first in range(len(left)):
        if first not in reached:
            chains.append(tuple(_native.chain_from(left, right, first)))
            reached.update(chains[-1])
    # STUMPY lists them in the order of a set.
    every = [np.array(chain, np.int64) for chain in set(chains)]
    return every, np.array(max(chains, key=len), np.int64)


def fluss(
    I: ArrayLike,  # noqa: E741
    L: int,
    n_regimes: int,
    excl_factor: int = 5,
    custom_iac: ArrayLike | None = None,
) -> tuple[Floats, Indices]:
    """The corrected arc curve of the neighbours `I`, and its `n_regimes` - 1 deepest dips."""
    neighbors = check.indices(I, "I")
    expected = None
    if custom_iac is not None:
        expected = np.ascontiguousarray(np.broadcast_to(custom_iac, neighbors.shape), np.float64)
    margin = max(operator.index(L * excl_factor), 0)
    dips, curve = _native.regimes_of(neighbors, operator.index(n_regimes), margin, expected)
    # STUMPY gives 0 once no dip is left. With no margin, it takes the deepest every time.
    boundaries = np.zeros(n_regimes - 1, np.int64)
    boundaries[: len(dips)] = dips
    if margin == 0:
        boundaries[1:] = boundaries[:1]
    return curve.copy(), boundaries
