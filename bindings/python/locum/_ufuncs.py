"""The ufuncs that locum has, and how `array - resident` is told from `np.subtract`."""

import dis
from types import FrameType
from typing import Any

import numpy as np

_SAME_NAMES = (
    "sqrt exp log sin cos tan sinh cosh tanh floor ceil trunc sign log1p expm1 log2 log10"
    " isnan isinf isfinite"
)

EXPRESSIONS: dict[np.ufunc, str] = {
    **{getattr(np, name): f"{name}(a)" for name in _SAME_NAMES.split()},
    **{getattr(np, f"arc{name}"): f"a{name}(a)" for name in ("sin", "cos", "tan")},
    **{getattr(np, f"arc{name}"): f"a{name}(a)" for name in ("sinh", "cosh", "tanh")},
    np.add: "a + b",
    np.subtract: "a - b",
    np.multiply: "a * b",
    np.divide: "a / b",
    np.floor_divide: "a // b",
    np.remainder: "a % b",
    np.power: "a ** b",
    np.negative: "-a",
    np.positive: "a",
    np.absolute: "abs(a)",
    np.conjugate: "conj(a)",
    np.less: "a < b",
    np.less_equal: "a <= b",
    np.greater: "a > b",
    np.greater_equal: "a >= b",
    np.equal: "a == b",
    np.not_equal: "a != b",
    np.bitwise_and: "a & b",
    np.bitwise_or: "a | b",
    np.bitwise_xor: "a ^ b",
    np.invert: "~a",
    np.logical_and: "bool(a) & bool(b)",
    np.logical_or: "bool(a) | bool(b)",
    np.logical_xor: "bool(a) ^ bool(b)",
    np.logical_not: "~bool(a)",
    np.square: "a ** 2",
    np.rint: "round(a)",
    np.minimum: "minimum(a, b)",
    np.maximum: "maximum(a, b)",
    np.arctan2: "atan2(a, b)",
    np.hypot: "hypot(a, b)",
}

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

    NumPy passes on `x - r` and `np.subtract(x, r)` alike. The first follows the runtime's rule
    for integers and the second NumPy's, so only the caller's code can tell them apart.
    """
    if ufunc not in _REFLECTED or not isinstance(left, np.ndarray | np.generic):
        return None
    return None if caller and _calls_by_name(caller, ufunc) else _REFLECTED[ufunc]
