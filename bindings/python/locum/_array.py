"""Resident arrays, and the kernels that take arrays and give one."""

import math
import operator
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._convert import as_array, as_output, dtype_named, inexact
from ._report import Report, parse_report
from ._runtime import Progress, Runtime, call, chosen
from ._ufuncs import reflected_operator

_Operator = Callable[["Resident", ArrayLike], "Resident"]


def _operators(expression: str) -> tuple[_Operator, _Operator]:
    """The methods for `resident op other` and for `other op resident`."""

    def forward(self: "Resident", other: ArrayLike) -> "Resident":
        return evaluate(expression, a=self, b=other)

    def reflected(self: "Resident", other: ArrayLike) -> "Resident":
        return evaluate(expression, a=other, b=self)

    return forward, reflected


class Resident:
    """An immutable array, from `upload` or a kernel.

    It stays on its device until it is read, and survives the device's loss. Each operator is one
    call; `evaluate` runs a whole expression in one pass.
    """

    __array_priority__ = 100  # For libraries that choose the operand in charge by this.

    def __init__(self, native: _native.Resident, runtime: Runtime) -> None:
        self._native = native
        self._runtime = runtime

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._native.shape())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> "np.dtype[Any]":
        return dtype_named(self._native.dtype())

    @property
    def device(self) -> str | None:
        """The device that holds the array now, if any does."""
        return self._native.device() or None

    @property
    def report(self) -> Report:
        """The call that made the array, and what it took to read or rebuild it."""
        return parse_report(self._native.report())

    def numpy(self) -> NDArray[Any]:
        """The elements, read-only and without a copy once they are on the host."""
        return _native.read(call(self._runtime), self._native)

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self.numpy().item()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        """NumPy's operators come here. Without it, `x -= resident` would mean `x = x - resident`.

        `ndarray + resident` is a kernel call. All else is NumPy's own work on the elements.
        """
        written = inputs[:1] if method == "at" else keywords.get("out", ())
        if any(isinstance(one, Resident) for one in written):
            raise TypeError("a Resident is immutable; write to a NumPy array instead")
        plain_call = method == "__call__" and not keywords
        if plain_call and (name := reflected_operator(ufunc, inputs[0], sys._getframe().f_back)):
            return getattr(self, name)(inputs[0])
        keywords = {name: _on_host(value) for name, value in keywords.items()}
        return getattr(ufunc, method)(*map(_on_host, inputs), **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unpickled, (self.numpy(), self.report)

    def __repr__(self) -> str:
        value = f"{self.item()!r}, " if self.size == 1 else f"shape={self.shape}, "
        return f"locum.Resident({value}dtype={self.dtype}, device={self.device!r})"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        return self.numpy()[index]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else repr(self)

    def __eq__(self, other: object) -> Any:
        return self.numpy() == other

    def __ne__(self, other: object) -> Any:
        return self.numpy() != other

    def __lt__(self, other: ArrayLike) -> Any:
        return self.numpy() < other

    def __le__(self, other: ArrayLike) -> Any:
        return self.numpy() <= other

    def __gt__(self, other: ArrayLike) -> Any:
        return self.numpy() > other

    def __ge__(self, other: ArrayLike) -> Any:
        return self.numpy() >= other

    __add__, __radd__ = _operators("a + b")
    __sub__, __rsub__ = _operators("a - b")
    __mul__, __rmul__ = _operators("a * b")
    __truediv__, __rtruediv__ = _operators("a / b")
    __pow__, __rpow__ = _operators("pow(a, b)")

    def __matmul__(self, other: ArrayLike) -> "Resident":
        return gemm(self, other)

    def __rmatmul__(self, other: ArrayLike) -> "Resident":
        return gemm(other, self)

    def __neg__(self) -> "Resident":
        return evaluate("-a", a=self)

    def __abs__(self) -> "Resident":
        return evaluate("abs(a)", a=self)


class _Unpickled(Resident):
    """On the host and of no runtime, so that receiving one starts no driver."""

    def __init__(self, elements: NDArray[Any], report: Report) -> None:
        self._elements = elements
        self._elements.flags.writeable = False
        self._report = report

    @property
    def shape(self) -> tuple[int, ...]:
        return self._elements.shape

    @property
    def dtype(self) -> "np.dtype[Any]":
        return self._elements.dtype

    @property
    def device(self) -> None:
        return None

    @property
    def report(self) -> Report:
        return self._report

    def numpy(self) -> NDArray[Any]:
        return self._elements.view()


def _on_host(data: Any) -> Any:
    return data.numpy() if isinstance(data, Resident) else data


def _has_runtime(data: object) -> TypeGuard[Resident]:
    return isinstance(data, Resident) and not isinstance(data, _Unpickled)


def as_input(data: Any, dtype: "np.dtype[Any] | None" = None) -> NDArray[Any] | _native.Resident:
    if _has_runtime(data) and (dtype is None or dtype == data.dtype):
        return data._native
    return as_array(data, dtype)


def runtime_for(runtime: Runtime | None, *operands: object) -> Runtime:
    """The one that is named, or else that of a resident operand, or else the shared one."""
    residents = (one._runtime for one in operands if _has_runtime(one))
    return chosen(runtime or next(residents, None))


def upload(data: ArrayLike, *, runtime: Runtime | None = None) -> Resident:
    """Copies `data` to the first device that takes it; under `auto`, to a GPU if there is one."""
    runtime = chosen(runtime)
    return Resident(_native.upload(call(runtime), as_input(data)), runtime)


def _reduce_arguments(
    reduction: str, x: Any, y: Any, axis: int | None, skip_nan: bool, keepdims: bool, ddof: int
) -> tuple[object, ...]:
    second = None if y is None else as_input(y)
    axis = None if axis is None else operator.index(axis)
    return (
        reduction,
        as_input(x),
        second,
        axis,
        bool(skip_nan),
        bool(keepdims),
        operator.index(ddof),
    )


def reduce(
    reduction: str,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    axis: int | None = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    ddof: int = 0,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Resident:
    """sum, prod, min, max, argmin, argmax, mean, var or norm of `x`; dot or vdot of `x` and `y`.

    Results and their types follow NumPy. The sum or mean of a whole array has the same bits on
    every device.
    """
    runtime = runtime_for(runtime, x, y)
    arguments = _reduce_arguments(reduction, x, y, axis, skip_nan, keepdims, ddof)
    return Resident(_native.reduce(call(runtime, timeout, progress), None, *arguments), runtime)


def reduce_into(
    out: NDArray[Any],
    reduction: str,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    axis: int | None = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    ddof: int = 0,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """`reduce`, into an array of the result's dtype and shape."""
    control = call(runtime_for(runtime, x, y), timeout, progress)
    arguments = _reduce_arguments(reduction, x, y, axis, skip_nan, keepdims, ddof)
    return parse_report(_native.reduce(control, as_output(out), *arguments))


def _arrays(*operands: Any) -> list[Any]:
    return [one if isinstance(one, Resident) else as_array(one) for one in operands]


def _term(value: Any) -> object:
    # Python's own numbers take the arrays' precision. NumPy's scalars keep theirs.
    if type(value) in (bool, int, float):
        return float(value)
    if type(value) is complex:
        return value
    (array,) = _arrays(value)
    return as_input(array, inexact(array.dtype))


def _named_operands(
    expression: str, operands: Mapping[str, ArrayLike] | None, keywords: dict[str, ArrayLike]
) -> dict[str, ArrayLike]:
    if "out" in keywords and not re.search(r"\bout\b", expression):
        message = "out= is an unused operand, and is not written; use evaluate_into(out, ...)"
        warnings.warn(message, stacklevel=3)
    return {**(operands or {}), **keywords}


def evaluate(
    expression: str,
    operands: Mapping[str, ArrayLike] | None = None,
    /,
    *,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: ArrayLike,
) -> Resident:
    """Computes a text such as "exp(a)*conj(b)+c" in one pass. Operands broadcast as in NumPy."""
    named = _named_operands(expression, operands, named)
    runtime = runtime_for(runtime, *named.values())
    terms = {name: _term(value) for name, value in named.items()}
    return Resident(
        _native.evaluate(call(runtime, timeout, progress), None, expression, terms), runtime
    )


def evaluate_into(
    out: NDArray[Any],
    expression: str,
    operands: Mapping[str, ArrayLike] | None = None,
    /,
    *,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: ArrayLike,
) -> Report:
    """`evaluate`, into an array that may also be an operand."""
    named = _named_operands(expression, operands, named)
    control = call(runtime_for(runtime, *named.values()), timeout, progress)
    terms = {name: _term(value) for name, value in named.items()}
    return parse_report(_native.evaluate(control, as_output(out), expression, terms))


def _gemm_scalars(trans_a: str, trans_b: str, alpha: complex, beta: complex) -> tuple[object, ...]:
    for letter in (trans_a, trans_b):
        if letter.lower() not in ("n", "t", "c"):
            raise ValueError(f"a transpose is {letter!r}, and must be 'n', 't' or 'c'")
    return "ntc".index(trans_a.lower()), "ntc".index(trans_b.lower()), complex(alpha), complex(beta)


def gemm(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike | None = None,
    *,
    alpha: complex = 1,
    beta: complex | None = None,
    trans_a: str = "n",
    trans_b: str = "n",
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Resident:
    """alpha op(a) op(b) + beta c, for matrices or batches of them. Beta is 1 if `c` is given.

    op is "n" (as it is), "t" (transposed) or "c" (conjugated too).
    """
    runtime = runtime_for(runtime, a, b, c)
    beta = int(c is not None) if beta is None else beta
    arrays = _arrays(a, b) if c is None else _arrays(a, b, c)
    phase = [np.dtype(np.complex64)] if complex(alpha).imag or complex(beta).imag else []
    dtype = inexact(inexact(*(one.dtype for one in arrays)), *phase)
    inputs = [*(as_input(one, dtype) for one in arrays), None][:3]
    scalars = _gemm_scalars(trans_a, trans_b, alpha, beta)
    return Resident(
        _native.gemm(call(runtime, timeout, progress), None, *inputs, *scalars), runtime
    )


def gemm_into(
    c: NDArray[Any],
    a: ArrayLike,
    b: ArrayLike,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    trans_a: str = "n",
    trans_b: str = "n",
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """c = alpha op(a) op(b) + beta c, in place. `c` is not read if beta is 0."""
    control = call(runtime_for(runtime, a, b), timeout, progress)
    arrays = _arrays(a, b)
    dtype = inexact(as_output(c).dtype, *(one.dtype for one in arrays))
    if dtype != c.dtype:
        raise TypeError(f"the product is {dtype}, and the output is {c.dtype}")
    inputs = [as_input(one, dtype) for one in arrays]
    scalars = _gemm_scalars(trans_a, trans_b, alpha, beta)
    return parse_report(_native.gemm(control, c, *inputs, None, *scalars))
