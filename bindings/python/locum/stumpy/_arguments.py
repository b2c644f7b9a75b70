"""STUMPY's rules for arguments, and what its functions share."""

import inspect
import math
import operator
import os
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._array import reduce
from .._report import Report, parse_report
from .._time_series import Floats, Indices
from . import config

Mask = NDArray[np.bool_]
MaskFunction = Callable[..., Mask]
Constants = Mask | MaskFunction | None

_latest = threading.local()


def last_report() -> Report | None:
    """The report of this thread's latest call that used a device."""
    report = getattr(_latest, "report", None)
    return parse_report(report) if isinstance(report, str) else report


def record(report: Report | str) -> None:
    _latest.report = report


def warn(message: str) -> None:
    """A `UserWarning` at the line of the user's call."""
    level, frame = 1, inspect.currentframe()
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def floats(data: Any, name: str) -> Floats:
    """An array of f64, in which a DataFrame's columns are rows."""
    array = np.asarray(data)
    if not np.issubdtype(array.dtype, np.float64):
        raise TypeError(f"{name} is {array.dtype}, and must be float64: use .astype(np.float64)")
    return np.require(array.T if type(data).__name__ == "DataFrame" else array, np.float64, "A")


def series(data: Any, name: str) -> Floats:
    array = floats(data, name)
    if array.ndim != 1:
        raise ValueError(f"{name} has {array.ndim} dimensions, and must have one")
    return array


def indices(data: ArrayLike, name: str) -> Indices:
    """From any kind of whole numbers, such as a column of `stump`'s objects."""
    array = np.ascontiguousarray(data, np.int64)
    if array.ndim != 1:
        raise ValueError(f"{name} has {array.ndim} dimensions, and must have one")
    return array


def window(m: int, *lengths: int) -> int:
    m = operator.index(m)
    if m < 3:
        raise ValueError(f"the window size is {m}, and must be at least 3")
    if m > min(lengths):
        raise ValueError(f"the window size is {m}, and must be at most {min(lengths)}")
    return m


def exclusion(m: int) -> int:
    return math.ceil(m / config.STUMPY_EXCL_ZONE_DENOM)


def self_join_window(m: int, length: int) -> int:
    m = window(m, length)
    if (length - m + 1) // 2 <= exclusion(m):
        warn(f"the window size m = {m} may be too large: some windows can have no neighbour")
    return m


def finite_windows(T: Floats, m: int) -> Mask:
    gaps = np.cumsum(np.insert(~np.isfinite(T), 0, False, axis=-1), axis=-1)
    return np.asarray(gaps[..., m:] == gaps[..., :-m])


def moments(T: ArrayLike, m: int) -> tuple[Floats, Floats]:
    """Each window's mean and deviation. One with NaN or infinity has infinity and 0."""
    samples = np.asarray(T, np.float64)
    windows = np.lib.stride_tricks.sliding_window_view(samples, m, axis=-1)
    finite = finite_windows(samples, m)
    mean, deviation = np.empty(finite.shape), np.empty(finite.shape)
    step = max((1 << 22) // m, 1)  # A device is sent each window's samples apart.
    for first in range(0, finite.shape[-1], step):
        part = windows[..., first : first + step, :]
        for name, into in ("mean", mean), ("std", deviation):
            into[..., first : first + step] = reduce(name, part, axis=-1, runtime=config.RUNTIME)
    return np.where(finite, mean, np.inf), np.where(finite, deviation, 0)


def _call_mask_function(function: MaskFunction, T: Floats, m: int) -> Mask:
    parameters = inspect.signature(function).parameters.values()
    unknown = {one.name for one in parameters if one.default is one.empty} - {"a", "w"}
    if unknown:
        raise ValueError(
            f"a function for constant windows takes `a` and `w`, and not {sorted(unknown)}: "
            "give those with functools.partial"
        )
    return function(np.where(np.isinf(T), np.nan, T), m)


def constant_mask(T: Floats, m: int, given: Any) -> Mask | None:
    """The windows that the caller counts as constant, or None to count those of equal samples."""
    if given is None:
        return None
    if T.ndim == 2 and not isinstance(given, np.ndarray):
        rules = given if isinstance(given, list) else [given] * len(T)
        if len(rules) != len(T):
            raise ValueError(f"there are {len(rules)} rules for constants, and {len(T)} series")
        return np.stack([full_mask(row, m, rule) for row, rule in zip(T, rules, strict=True)])
    mask = _call_mask_function(given, T, m) if callable(given) else given
    if not isinstance(mask, np.ndarray) or mask.dtype != bool:
        raise ValueError("constant windows are given by an array of bool, or a function for one")
    finite = finite_windows(T, m)
    if mask.shape != finite.shape:
        raise ValueError(f"the constant windows have the shape {mask.shape}, not {finite.shape}")
    if (mask & ~finite).any():
        warn("windows that hold NaN or infinity were marked constant, and do not count as such")
    return np.ascontiguousarray(mask & finite)


def full_mask(T: Floats, m: int, given: Any) -> Mask:
    """The same, with no window marked in place of None."""
    mask = constant_mask(T, m, given)
    return np.zeros(len(T) - m + 1, bool) if mask is None else mask


def check_mask_function(function: object) -> None:
    if function is not None and not callable(function):
        raise ValueError(f"T_subseq_isconstant_func must be a function, and is {function!r}")


class Comparison(NamedTuple):
    """The extension module's form of a distance."""

    raw: bool
    p: float
    constant: Mask | None = None
    other_constant: Mask | None = None


def comparison(normalize: bool, p: float, **only_if_normalized: object) -> Comparison:
    """As in STUMPY, `p` belongs to the plain distance alone."""
    if normalize:
        return Comparison(False, 2.0)
    for name, value in only_if_normalized.items():
        if value is not None:
            raise TypeError(f"{name} cannot be used with normalize=False")
    return Comparison(True, float(p))
