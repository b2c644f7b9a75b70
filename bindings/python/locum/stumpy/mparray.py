"""The array that `stump` and `aamp` return."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._stump import StumpResult


class mparray(StumpResult):
    """A row for each window: k distances, their k neighbours, and the left and right neighbour."""

    def __new__(cls, input_array: ArrayLike, m: int, k: int, excl_zone_denom: float) -> "mparray":
        array = np.asarray(input_array).view(cls)
        vars(array).update(_m=m, _k=k, _excl_zone_denom=excl_zone_denom)
        return array

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, StumpResult):
            vars(self).update(vars(source))
