"""The profile of a series that is still arriving."""

import numpy as np
from numpy.typing import ArrayLike

from .._stream import Stream
from .._time_series import Floats, Indices
from . import _arguments as check
from ._arguments import MaskFunction
from ._profiles import join, neighbor_count


class stumpi:
    """The self-join of `T`, which each `update` carries on by one sample.

    With `egress` the oldest sample then leaves. `mp` is `stump`'s result for `T`, if it is known.
    """

    def __init__(
        self,
        T: ArrayLike,
        m: int,
        egress: bool = True,
        normalize: bool = True,
        p: float = 2.0,
        k: int = 1,
        mp: ArrayLike | None = None,
        T_subseq_isconstant_func: MaskFunction | None = None,
    ) -> None:
        how = check.comparison(normalize, p, T_subseq_isconstant_func=T_subseq_isconstant_func)
        check.check_mask_function(T_subseq_isconstant_func)
        series = check.series(T, "T")
        m, k = check.self_join_window(m, len(series)), neighbor_count(k)
        mask = check.constant_mask(series, m, T_subseq_isconstant_func)
        self._constants = T_subseq_isconstant_func
        self._latest = series[-m:].copy()  # Kept up only for that function.
        history = len(series) if egress else None
        self._stream = Stream(
            m, history, exclusion=check.exclusion(m), neighbors=k, raw=how.raw, p=how.p
        )
        if mp is None:
            found = join(series, m, None, k, how._replace(constant=mask), sides=True)
            assert found.left is not None
            known = found.distance.T, found.neighbor.T, found.left.neighbor
            self._stream.resume(series, *known, left_distance=found.left.distance, constant=mask)
            return
        table, shape = np.asarray(mp), (len(series) - m + 1, 2 * k + 2)
        if table.shape != shape:
            raise ValueError(f"mp has the shape {table.shape}, and must have {shape}")
        distance, links = table[:, :k].astype(np.float64), table[:, k:].astype(np.int64)
        self._stream.resume(series, distance, links[:, :k], links[:, k], constant=mask)

    def update(self, t: float) -> None:
        """Takes the next sample."""
        if self._constants is None:
            self._stream.push(t)
            return
        latest = np.append(self._latest[1:], float(t))
        finite = bool(np.isfinite(latest).all())
        self._stream.push(t, finite and check.full_mask(latest, len(latest), self._constants)[0])
        self._latest = latest

    @property
    def P_(self) -> Floats:
        """Each window's distance to its nearest, or a row of them if k > 1."""
        return self._stream.distance.copy()

    @property
    def I_(self) -> Indices:
        """Those neighbours, counted from the first sample of the first `T`."""
        return self._stream.neighbor.copy()

    @property
    def left_P_(self) -> Floats:
        """Each window's distance to its nearest earlier one."""
        return self._stream.left_distance.copy()

    @property
    def left_I_(self) -> Indices:
        """Those neighbours."""
        return self._stream.left_neighbor.copy()

    @property
    def T_(self) -> Floats:
        """The samples that are kept, with 0 for NaN and infinity."""
        return np.nan_to_num(self._stream.samples, nan=0, posinf=0, neginf=0)
