"""The helpers of `stumpy.core` that its tutorials use."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import moments as compute_mean_std
from ._matches import mass

__all__ = ["apply_exclusion_zone", "compute_mean_std", "mass", "rolling_window", "z_norm"]


def z_norm(a: ArrayLike, axis: int = 0, threshold: float = 1e-7) -> Any:
    """`a` less its mean, over its deviation unless that is below `threshold`."""
    deviation = np.std(np.asarray(a), axis, keepdims=True)
    mean = np.mean(np.asarray(a), axis, keepdims=True)
    return np.subtract(a, mean) / np.where(deviation < threshold, 1, deviation)


def rolling_window(a: ArrayLike, window: int) -> NDArray[Any]:
    """A view of every window along the last axis."""
    return np.lib.stride_tricks.sliding_window_view(np.asarray(a), window, -1, writeable=True)


def apply_exclusion_zone(a: NDArray[Any], idx: int, excl_zone: int, val: float) -> None:
    """Sets the elements within `excl_zone` of `idx`, along the last axis, to `val`."""
    a[..., max(idx - excl_zone, 0) : idx + excl_zone + 1] = val
