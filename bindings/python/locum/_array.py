"""The kernels that take arrays and give one."""

import operator
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import as_array, as_output, inexact, name_of
from ._report import Report, parse_report
from ._resident import Axes, Resident, as_input, axes_of, runtime_for, terms_of
from ._resident import _Unpickled as _Unpickled  # Stored pickles name it in this module.
from ._runtime import Call, Progress, Runtime, call, chosen, keeps_integers


def upload(data: ArrayLike, *, runtime: Runtime | None = None) -> Resident:
    """Copies `data` to the first device that takes it; under `auto`, to a GPU if there is one."""
    runtime = chosen(runtime)
    return Resident(_native.upload(call(runtime), as_input(data)), runtime)


def _dot_terms(reduction: str, x: Any, y: Any) -> str:
    """The products that `dot` or `vdot` sums, in which integers have 64 bits."""
    if reduction not in ("dot", "vdot") or np.shape(x) != np.shape(y):
        raise ValueError("only dot and vdot take two arrays, and those have one shape")
    common = np.result_type(x.dtype, y.dtype)
    cast = {"u": "u64", "i": "i64", "b": "i64"}.get(common.kind, name_of(common))
    return f"{'conj' if reduction == 'vdot' else ''}({cast}(x)) * {cast}(y)"


def _reduce(
    control: Call, out: Any, reduction: str, x: Any, y: Any, axis: Axes, *options: object
) -> Any:
    if axis is None or type(axis) is int or not isinstance(axis, Sequence):
        second = None if y is None else as_input(y)
        axis = None if axis is None else operator.index(axis)
        return _native.reduce(control, out, reduction, as_input(x), second, axis, *options)
    arrays = _arrays(x) if y is None else _arrays(x, y)
    text = "x" if y is None else _dot_terms(reduction, *arrays)
    terms = terms_of(dict(zip("xy", arrays, strict=False)))
    reduction = reduction if y is None else "sum"
    return _native.reduce_expression(
        control, out, reduction, text, terms, True, axes_of(axis), *options
    )


def reduce(
    reduction: str,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    axis: Axes = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    ddof: int = 0,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Resident:
    """sum, prod, min, max, argmin, argmax, mean, var, std, norm, any or all of `x`.

    dot and vdot take `y` too. `axis` may be a tuple. Results and their types follow NumPy. The sum
    or mean of a whole array has the same bits on every device.
    """
    runtime = runtime_for(runtime, x, y)
    control = call(runtime, timeout, progress)
    options = bool(skip_nan), bool(keepdims), operator.index(ddof)
    return Resident(_reduce(control, None, reduction, x, y, axis, *options), runtime)


def reduce_into(
    out: NDArray[Any],
    reduction: str,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    axis: Axes = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    ddof: int = 0,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Report:
    """`reduce`, into an array of the result's dtype and shape."""
    control = call(runtime_for(runtime, x, y), timeout, progress)
    options = bool(skip_nan), bool(keepdims), operator.index(ddof)
    return parse_report(_reduce(control, as_output(out), reduction, x, y, axis, *options))


def _arrays(*operands: Any) -> list[Any]:
    return [one if isinstance(one, Resident) else as_array(one) for one in operands]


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
    formula = expression, terms_of(named), keeps_integers(runtime)
    return Resident(_native.evaluate(call(runtime, timeout, progress), None, *formula), runtime)


def reduce_expression(
    reduction: str,
    expression: str,
    operands: Mapping[str, ArrayLike] | None = None,
    /,
    *,
    axis: Axes = None,
    skip_nan: bool = False,
    keepdims: bool = False,
    ddof: int = 0,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **named: ArrayLike,
) -> Resident:
    """`reduce` of a text such as "abs(a-b)**2", in one pass and without making its elements."""
    named = _named_operands(expression, operands, named)
    runtime = runtime_for(runtime, *named.values())
    control = call(runtime, timeout, progress)
    formula = expression, terms_of(named), keeps_integers(runtime)
    options = axes_of(axis), bool(skip_nan), bool(keepdims), operator.index(ddof)
    return Resident(
        _native.reduce_expression(control, None, reduction, *formula, *options), runtime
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
    runtime = runtime_for(runtime, *named.values())
    control = call(runtime, timeout, progress)
    formula = expression, terms_of(named), keeps_integers(runtime)
    return parse_report(_native.evaluate(control, as_output(out), *formula))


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
    """alpha op(a) op(b) + beta c, for vectors, matrices or batches. Beta is 1 if `c` is given.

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
    c = as_output(c)
    dtype = inexact(c.dtype, *(one.dtype for one in arrays))
    if dtype != c.dtype:
        raise TypeError(f"the product is {dtype}, and the output is {c.dtype}")
    inputs = [as_input(one, dtype) for one in arrays]
    scalars = _gemm_scalars(trans_a, trans_b, alpha, beta)
    return parse_report(_native.gemm(control, c, *inputs, None, *scalars))
