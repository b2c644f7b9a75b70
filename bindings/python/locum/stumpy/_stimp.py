"""The pan matrix profile, one window at a time."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._time_series import Floats, Indices
from . import _arguments as check
from . import config
from ._arguments import MaskFunction
from ._profiles import join


def _windows(length: int, least: int, most: int | None, step: int) -> Indices:
    denominator = config.STUMPY_EXCL_ZONE_DENOM
    longest = int(length - (length + denominator - 1) // (denominator + 1)) - 1
    if most is None:
        most = max(least + 1, longest)
    else:
        least, most = max(min(least, most), 3), min(max(least, most), longest)
    return np.arange(least, most + 1, step).astype(np.int64)


def _coarse_to_fine(count: int) -> Indices:
    """The middle, then the middle of each half, and so on."""
    order, ranges = [], deque([(0, count)])
    while ranges:
        first, end = ranges.popleft()
        if first < end:
            order.append(middle := (first + end) // 2)
            ranges += (first, middle), (middle + 1, end)
    return np.array(order, np.int64)


class stimp:
    """Profiles for the windows from `min_m` to `max_m`, of which each `update` makes one more.

    Each is exact. That is what STUMPY's estimates approach as `percentage` rises to 1, so it meets
    every `percentage` and `pre_scrump`.
    """

    def __init__(
        self,
        T: ArrayLike,
        min_m: int = 3,
        max_m: int | None = None,
        step: int = 1,
        percentage: float = 0.01,
        pre_scrump: bool = True,
        normalize: bool = True,
        p: float = 2.0,
        T_subseq_isconstant_func: MaskFunction | None = None,
    ) -> None:
        self._how = check.comparison(
            normalize, p, T_subseq_isconstant_func=T_subseq_isconstant_func
        )
        check.check_mask_function(T_subseq_isconstant_func)
        self._constants = T_subseq_isconstant_func
        self._T = check.series(T, "T").copy()
        windows = _windows(len(self._T), min_m, max_m, step)
        self._rows = _coarse_to_fine(len(windows))
        self._M = windows[self._rows]
        self._done: list[tuple[int, Floats]] = []

    def update(self) -> None:
        """Computes the profile for the next window of `M_`, if one is left."""
        if len(self._done) < len(self._M):
            m = check.self_join_window(self._M[len(self._done)], len(self._T))
            how = self._how._replace(constant=check.constant_mask(self._T, m, self._constants))
            self._done.append((m, join(self._T, m, None, 1, how, sides=False).distance[0]))

    def pan(
        self,
        threshold: float = 0.2,
        normalize: bool = True,
        contrast: bool = True,
        binary: bool = True,
        clip: bool = True,
    ) -> Floats:
        """A picture with a row for each window, shortest first.

        A row that is not yet computed repeats the next that is, and all else that is missing takes
        the greatest value.
        """
        picture = np.full((len(self._M), len(self._T)), np.nan)
        if not self._done:
            return picture
        finite = self._T[np.isfinite(self._T)]
        spread = float(np.ptp(finite)) if len(finite) else 0.0
        options = bool(normalize), bool(contrast), bool(binary), float(threshold), spread
        image = _native.pan_image(self._done, options, self._how.raw, self._how.p)
        if clip:
            np.clip(image, 0, 1, out=image)
        image[np.isnan(image)] = picture[:] = np.fmax.reduce(image, axis=None)
        rows, first = self._rows[: len(image)], 0
        for number in np.argsort(rows):
            picture[first : rows[number] + 1] = image[number]
            first = rows[number] + 1
        return picture

    @property
    def PAN_(self) -> Floats:
        """`pan()`, with its defaults."""
        return self.pan()

    @property
    def M_(self) -> Indices:
        """The windows, in the order in which they are computed."""
        return self._M.copy()

    @property
    def P_(self) -> list[Floats]:
        """The profile for each of `M_`, which is infinite until it is computed."""
        rest = [np.full(len(self._T) - m + 1, np.inf) for m in self._M[len(self._done) :]]
        return [distances.copy() for _, distances in self._done] + rest
