"""Tells `array - resident`, which is a kernel call, from NumPy's own functions."""

import dis
from types import FrameType
from typing import Any

import numpy as np

_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
}


def _calls_by_name(caller: FrameType, ufunc: np.ufunc) -> bool:
    code = caller.f_code
    names = {ufunc.__name__, "true_divide"} if ufunc is np.divide else {ufunc.__name__}
    return "CALL" in dis.opname[code.co_code[caller.f_lasti]] and bool(names & set(code.co_names))


def reflected_operator(ufunc: np.ufunc, left: Any, caller: FrameType | None) -> str | None:
    """The method that computes `left op resident`, if a plain call of `ufunc` stands for that.

    NumPy passes on `x - r` and `np.subtract(x, r)` alike. The first gives a Resident and the second
    an array, so only the caller's code can tell them apart. The values are the same either way.
    """
    if ufunc not in _REFLECTED or not isinstance(left, np.ndarray | np.generic):
        return None
    return None if caller and _calls_by_name(caller, ufunc) else _REFLECTED[ufunc]
