"""NumPy's functions on resident arrays: on the device if locum has them, or else on the host."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import numpy as np

from . import _native
from ._array import gemm, reduce
from ._convert import OWN_TYPES, as_array, name_of
from ._report import ArgumentError, DeviceError
from ._resident import (
    MOST_AXES,
    Resident,
    as_scalar,
    compute,
    has_runtime,
    host_values,
    runtime_for,
    terms_of,
)
from ._runtime import call
from ._ufuncs import EXPRESSIONS, reflected_operator

# A function gives None for arguments that it leaves to the host.
_OnDevice = Callable[..., Any]
_NUMBERS = (bool, int, float, complex)


def _suits_a_device(operands: Sequence[Any]) -> bool:
    """Subclasses, such as masked arrays, have rules of their own. Lone numbers gain nothing."""
    gains = False
    for one in operands:
        if has_runtime(one):
            gains = gains or bool(one.shape)
        elif type(one) is np.ndarray or isinstance(one, Resident | np.generic):
            if one.dtype.char not in OWN_TYPES or one.ndim > MOST_AXES:
                return False
        elif type(one) not in _NUMBERS:
            return False
    return gains


def _attempt(function: _OnDevice, *arguments: Any, **keywords: Any) -> Any:
    """None if no device has it. For a mistake, the host then raises NumPy's own error."""
    try:
        return function(*arguments, **keywords)
    except ArgumentError:
        return None
    except DeviceError as error:
        if all(attempt.outcome == "unsupported" for attempt in error.report.attempts):
            return None
        raise


def _elementwise(expression: str, *operands: Any) -> Resident | None:
    if not _suits_a_device(operands):
        return None
    named = dict(zip("abc", operands, strict=False))
    return compute(runtime_for(None, *operands), expression, named)


def _integer_product(a: Any, b: Any, dtype: "np.dtype[Any]") -> Resident:
    left = "a" if b.ndim == 1 else "a[..., None]"
    right = "b" if a.ndim == 1 or b.ndim == 1 else "b[..., None, :, :]"
    if not a.shape or not b.shape or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} have no matrix product")
    runtime = runtime_for(None, a, b)
    formula = f"{left} * {right}", terms_of({"a": a, "b": b}), True
    axis = [-min(b.ndim, 2)]
    sums = _native.reduce_expression(call(runtime), None, "sum", *formula, axis, False, False, 0)
    return compute(runtime, f"{name_of(dtype)}(a)", {"a": Resident(sums, runtime)})


def product(a: Any, b: Any, integers: bool) -> Any:
    """a @ b."""
    a, b = (one if isinstance(one, Resident) else as_array(one) for one in (a, b))
    dtype = np.result_type(a.dtype, b.dtype)
    if max(a.ndim, b.ndim) > 3:
        return host_values(a) @ host_values(b)
    return _integer_product(a, b, dtype) if integers and dtype.kind in "biu" else gemm(a, b)


def ufunc_on_device(ufunc: np.ufunc, inputs: Sequence[Any]) -> Any:
    """None where the host must do it."""
    if not _suits_a_device(inputs):
        return None
    if ufunc is np.matmul:
        return _dot(*inputs, most_axes=3)
    if ufunc not in EXPRESSIONS:
        return None
    # NumPy has the last word on the type. It also raises its own errors here.
    empty = [one if type(one) in _NUMBERS else np.empty(0, one.dtype) for one in inputs]
    dtype = ufunc(*empty).dtype
    if dtype.char not in OWN_TYPES:
        return None
    return _attempt(_elementwise, f"{name_of(dtype)}({EXPRESSIONS[ufunc]})", *inputs)


def _to_write(array: Any) -> Any:
    return array._writable() if isinstance(array, Resident) else array


def _host_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    out = keywords.get("out")
    written = tuple(map(_to_write, out)) if isinstance(out, tuple) else _to_write(out)
    return {name: written if name == "out" else host_values(one) for name, one in keywords.items()}


def call_ufunc(
    ufunc: np.ufunc,
    method: str,
    inputs: tuple[Any, ...],
    keywords: Mapping[str, Any],
    caller: FrameType | None,
) -> Any:
    if method == "__call__" and not keywords:
        if (name := reflected_operator(ufunc, inputs[0], caller)) and not inputs[1]._like_numpy:
            return getattr(inputs[1], name)(inputs[0])
        if (result := ufunc_on_device(ufunc, inputs)) is not None:
            return result
    if method == "at":
        inputs = _to_write(inputs[0]), *inputs[1:]
    on_host = _host_keywords(keywords)
    return getattr(ufunc, method)(*host_values(inputs), **on_host)


def _reduction(name: str, skip_nan: bool = False, spreads: bool = False) -> _OnDevice:
    takes_dtype = name in ("sum", "prod", "mean", "var", "std")

    def function(a: Any, axis: Any = None, *, keepdims: bool = False, **others: Any) -> Any:
        ddof = others.pop("ddof", 0) if spreads else 0
        if takes_dtype and others.get("dtype") is None:
            others.pop("dtype", None)
        if others or not _suits_a_device([a]) or not isinstance(ddof, int | np.integer):
            return None
        result = reduce(name, a, axis=axis, keepdims=keepdims, skip_nan=skip_nan, ddof=int(ddof))
        result._like_numpy = True
        return result

    return function


def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if a_min is None or a_max is None:
        one_bound = ("minimum(a, b)", a, a_max) if a_min is None else ("maximum(a, b)", a, a_min)
        return _elementwise(*one_bound)
    return _elementwise("clip(a, b, c)", a, a_min, a_max)


def _dot(a: Any, b: Any, *, most_axes: int = 2) -> Any:
    if not _suits_a_device([a, b]) or not all(1 <= np.ndim(one) <= most_axes for one in (a, b)):
        return None
    result = _attempt(product, a, b, True)
    if result is not None:
        result._like_numpy = True
    return as_scalar(result)


def _part(name: str) -> _OnDevice:
    """NumPy gives a view. This is a copy, so it is made immutable, or a write would be lost."""

    def function(val: Any) -> Any:
        copy = _elementwise(f"{name}(a)", val)
        return None if copy is None else Resident(copy._native, copy._runtime)[...]

    return function


def _norm(x: Any, *, axis: Any = None, keepdims: bool = False) -> Any:
    return None if isinstance(axis, tuple) else _reduction("norm")(x, axis, keepdims=keepdims)


def _count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduction("sum")(_elementwise("bool(a)", a), axis, keepdims=keepdims)


def _broadcast_to(array: Any, shape: Any) -> Any:
    if not _suits_a_device([array]):
        return None
    lengths = np.broadcast_to(array._outline(), shape).shape
    return array._view(array._native.broadcast_to(lengths))


def _rearranged(function: Callable[..., Any]) -> _OnDevice:
    """For a function that only adds or drops axes of length 1."""

    def on_device(a: Any, *arguments: Any, **keywords: Any) -> Any:
        if not _suits_a_device([a]):
            return None
        return a.reshape(function(a._outline(), *arguments, **keywords).shape)

    return on_device


_FUNCTIONS: dict[Callable[..., Any], _OnDevice] = {
    **{
        getattr(np, prefix + name): _reduction(name, bool(prefix), name in ("var", "std"))
        for name in ("sum", "prod", "min", "max", "argmin", "argmax", "mean", "var", "std")
        for prefix in ("", "nan")
    },
    np.amin: _reduction("min"),
    np.amax: _reduction("max"),
    np.any: _reduction("any"),
    np.all: _reduction("all"),
    np.count_nonzero: _count_nonzero,
    np.linalg.norm: _norm,
    np.dot: _dot,
    np.clip: _clip,
    np.where: lambda condition, x, y, /: _elementwise("where(a, b, c)", condition, x, y),
    np.round: lambda a: _elementwise("round(a)", a),
    np.real: _part("real"),
    np.imag: _part("imag"),
    np.reshape: lambda a, shape: a.reshape(shape) if has_runtime(a) else None,
    np.ravel: lambda a: a.ravel() if has_runtime(a) else None,
    np.transpose: lambda a, axes=None: a.transpose(axes) if has_runtime(a) else None,
    np.broadcast_to: _broadcast_to,
    np.expand_dims: _rearranged(np.expand_dims),
    np.squeeze: _rearranged(np.squeeze),
}
_NEED_NO_ELEMENTS = {np.shape, np.ndim, np.size, np.result_type, np.iscomplexobj, np.isrealobj}


@functools.lru_cache(maxsize=1024)
def _takes(function: _OnDevice, count: int, *keywords: str) -> bool:
    try:
        inspect.signature(function).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def call_function(
    function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    if function in _NEED_NO_ELEMENTS:
        arguments = [one._outline() if isinstance(one, Resident) else one for one in arguments]
    on_device = _FUNCTIONS.get(function)
    given = {name: one for name, one in keywords.items() if name != "out" or one is not None}
    if on_device and _takes(on_device, len(arguments), *given):
        result = _attempt(on_device, *arguments, **given)
        if result is not None:
            return result
    # Without NumPy's dispatch, which would come back here for a Resident in some other container.
    on_host = functools.partial(
        getattr(function, "_implementation", function), **_host_keywords(keywords)
    )
    try:
        return on_host(*host_values(tuple(arguments)))
    except ValueError as error:
        if "read-only" not in str(error):
            raise
    may_write = [isinstance(one, Resident) and one._like_numpy for one in arguments]
    return on_host(
        *(
            _to_write(x) if may else host_values(x)
            for x, may in zip(arguments, may_write, strict=True)
        )
    )
