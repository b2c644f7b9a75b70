"""Resident arrays, and how any operand reaches the extension module."""

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import DTypeLike, NDArray

import locum  # For the modules that build on this one, which are looked up when first called.

from . import _native
from ._convert import OWN_TYPES, as_array, dtype_named, name_of
from ._report import ArgumentError, Report, parse_report
from ._runtime import Runtime, call, chosen, keeps_integers
from ._subscripts import is_basic, sliced, whole_numbers

Axes = int | Sequence[int] | None
MOST_AXES = 8
_ONE_ELEMENT = bytes(16)
_Operator = Callable[["Resident", Any], Any]


def _as_in_numpy(
    ufunc: np.ufunc, on_host: Callable[[Any, Any], Any], swap: bool = False
) -> _Operator:
    def method(self: "Resident", other: Any) -> Any:
        operands = (other, self) if swap else (self, other)
        result = locum._numpy.ufunc_on_device(ufunc, operands)
        return on_host(*host_values(operands)) if result is None else result

    return method


def _operators(
    expression: str, ufunc: np.ufunc, on_host: Callable[[Any, Any], Any]
) -> tuple[_Operator, _Operator, _Operator]:
    """The methods for `resident op other`, `other op resident` and `resident op= other`."""

    def apply(self: "Resident", other: Any, swap: bool = False) -> Any:
        if self._like_numpy and (not isinstance(other, Resident) or other._like_numpy):
            return _as_in_numpy(ufunc, on_host, swap)(self, other)
        a, b = (other, self) if swap else (self, other)
        if ufunc is np.matmul:
            return locum._numpy.product(a, b, keeps_integers(runtime_for(None, a, b)))
        return locum.evaluate(expression, a=a, b=b)

    return apply, lambda self, other: apply(self, other, True), _in_place(ufunc)


def _in_place(ufunc: np.ufunc) -> _Operator:
    def method(self: "Resident", other: Any) -> Any:
        if not self._whole._like_numpy:
            return NotImplemented  # Then Python binds the name to a new array.
        if self._root is None and not self._has_views and has_runtime(self):
            result = locum._numpy.ufunc_on_device(ufunc, (self, other))
            if has_runtime(result) and (result.shape, result.dtype) == (self.shape, self.dtype):
                self._native = result._native
                return self
        ufunc(self._writable(), host_values(other), out=self._writable())
        return self

    return method


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Resident", *arguments: Any, **keywords: Any) -> Any:
        result = locum._numpy.call_function(function, (self, *arguments), keywords)
        return as_scalar(result) if self._like_numpy else result

    method.__doc__ = f"As `numpy.{function.__name__}`, on the device where it can be."
    return method


class Resident:
    """An immutable array, from `upload` or a kernel, or a view of one.

    It stays on its device until it is read, and survives the device's loss. It works like a NumPy
    array, and what locum lacks is done on the host. Each operator is one call; `evaluate` runs a
    whole expression in one pass.
    """

    __array_priority__ = 100  # For libraries that choose the operand in charge by this.
    # Programs take the results of slices, comparisons and NumPy's functions for NumPy's own arrays.
    # So their integers follow NumPy's rules, and unless they view another, they can be written.
    _like_numpy = False
    _elements: NDArray[Any] | None = None  # In place of the native array, if only on the host.
    _root: "Resident | None" = None  # The dense array that it is a view of,
    _offset = 0  # from this element on.
    _has_views = False

    def __init__(self, native: _native.Resident, runtime: Runtime) -> None:
        self._native = native
        self._runtime = runtime

    @property
    def _whole(self) -> "Resident":
        return self if self._root is None else self._root

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._native.shape()) if self._elements is None else self._elements.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> "np.dtype[Any]":
        return dtype_named(self._native.dtype()) if self._elements is None else self._elements.dtype

    @property
    def device(self) -> str | None:
        """The device that holds the array now, if any does."""
        return (self._native.device() or None) if has_runtime(self) else None

    @property
    def report(self) -> Report:
        """The call that made the array, and what it took to read or rebuild it."""
        return parse_report(self._native.report())

    def numpy(self) -> NDArray[Any]:
        """The elements, read-only and without a copy once they are on the host."""
        if self._root is not None:
            whole = self._root.numpy()
            strides = [step * whole.itemsize for step in self._native.strides()]
            return np.ndarray(
                self.shape, whole.dtype, whole, self._offset * whole.itemsize, strides
            )
        if self._elements is not None:
            return self._elements.view()
        return _native.read(call(self._runtime), self._native)

    def item(self, *index: Any) -> Any:
        """The only element, or the one at `index`, as a Python number."""
        return self.numpy().item(*index)

    def _writable(self) -> NDArray[Any]:
        root = self._whole
        if not root._like_numpy:
            raise TypeError("a Resident is immutable; write to a NumPy array instead")
        if root._elements is None:
            root._elements = root.numpy().copy()
        return self.numpy()

    def _outline(self) -> NDArray[Any]:
        """An array of the same shape and dtype that holds one element."""
        shape = self.shape
        return np.ndarray(shape, self.dtype, _ONE_ELEMENT, 0, (0,) * len(shape))

    def _view(self, native: _native.Resident, offset: int = 0) -> "Resident":
        view = Resident(native, self._runtime)
        view._root = self._whole
        view._offset = self._offset + offset if view.size else 0
        view._like_numpy = view._root._has_views = True
        return view

    def __getitem__(self, index: Any) -> Any:
        """Slices give a view. One element, or what an array picks, comes from the host."""
        outline = self._outline()[index] if has_runtime(self) and is_basic(index) else None
        if not isinstance(outline, np.ndarray) or outline.ndim > MOST_AXES:
            return self.numpy()[host_values(index)]
        native, offset = sliced(self._native, index)
        return self._view(native.reshape(outline.shape), offset)

    def reshape(self, *shape: Any, order: Any = "C") -> Any:
        """A view in another shape or, if no strides can give that, a copy on the device."""
        lengths = whole_numbers(shape)
        if not has_runtime(self) or order != "C" or len(lengths) > MOST_AXES:
            return self.numpy().reshape(lengths, order=order)
        lengths = list(self._outline().reshape(lengths).shape)
        try:
            return self._view(self._native.reshape(lengths))
        except ArgumentError:
            return self.copy().reshape(lengths)

    def ravel(self, order: Any = "C") -> Any:
        return self.reshape(-1) if order == "C" else self.numpy().ravel(order)

    def transpose(self, *axes: Any) -> Any:
        """A view with the axes in this order, or by default reversed."""
        order = [] if len(axes) == 1 and axes[0] is None else whole_numbers(axes)
        if not has_runtime(self):
            return self.numpy().transpose(order or None)
        return self._view(self._native.transpose(order))

    T = property(transpose)

    def astype(self, dtype: DTypeLike, *others: Any, copy: bool = True, **keywords: Any) -> Any:
        """Out of an integer type's range, a number becomes its nearest value, and NaN becomes 0."""
        to = np.dtype(dtype)
        is_ours = to.char in OWN_TYPES and to.isnative and not others and not keywords
        if not has_runtime(self) or not is_ours or (self.dtype.kind == "c" and to.kind not in "cb"):
            return self.numpy().astype(to, *others, **keywords)
        if to == self.dtype and not copy:
            return self
        return compute(self._runtime, f"{name_of(to)}(a)", {"a": self})

    def copy(self, order: Any = "C") -> Any:
        """A dense copy. Writing to it moves it to the host."""
        return self.astype(self.dtype) if order == "C" else self.numpy().copy(order)

    def __copy__(self) -> Any:
        return self.copy() if self._like_numpy else self

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()

    @property
    def real(self) -> Any:
        return locum._numpy.call_function(np.real, (self,), {})

    @property
    def imag(self) -> Any:
        return locum._numpy.call_function(np.imag, (self,), {})

    def conj(self) -> Any:
        return np.conjugate(self)

    sum = _as_method(np.sum)
    prod = _as_method(np.prod)
    min = _as_method(np.min)
    max = _as_method(np.max)
    argmin = _as_method(np.argmin)
    argmax = _as_method(np.argmax)
    mean = _as_method(np.mean)
    var = _as_method(np.var)
    std = _as_method(np.std)
    any = _as_method(np.any)
    all = _as_method(np.all)
    round = _as_method(np.round)
    dot = _as_method(np.dot)

    def clip(self, min: Any = None, max: Any = None, **keywords: Any) -> Any:
        return locum._numpy.call_function(np.clip, (self, min, max), keywords)

    def __getattr__(self, name: str) -> Any:
        """The rest of an array's attributes are those of its elements on the host."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'Resident' object has no attribute {name!r}")
        writes = name in ("fill", "partition", "put", "resize", "sort")
        return getattr(self._writable() if writes else self.numpy(), name)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._writable()[host_values(index)] = host_values(value)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        return locum._numpy.call_ufunc(ufunc, method, inputs, keywords, sys._getframe().f_back)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        return as_scalar(locum._numpy.call_function(function, arguments, keywords))

    def __dlpack__(self, **keywords: Any) -> Any:
        """The elements on the host, without a copy. They must not be written."""
        elements = self.numpy()
        if (keywords.get("max_version") or (0,))[0] < 1:
            # Before version 1, DLPack cannot say "read-only", and NumPy exports no such array.
            interface = elements.__array_interface__
            interface["data"] = interface["data"][0], False
            elements = np.asarray(SimpleNamespace(__array_interface__=interface, owner=elements))
        return elements.__dlpack__(**keywords)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # The CPU.

    def __reduce__(self) -> tuple[Any, ...]:
        return _Unpickled, (self.numpy(), self.report)

    def __repr__(self) -> str:
        value = f"{self.item()!r}, " if self.size == 1 else f"shape={self.shape}, "
        return f"locum.Resident({value}dtype={self.dtype}, device={self.device!r})"

    def __str__(self) -> str:
        return str(self.numpy()) if self._like_numpy else repr(self)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __contains__(self, value: Any) -> bool:
        return host_values(value) in self.numpy()

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        # NumPy tries this on an index first, and a mask must not pass for a number.
        if self.size != 1 or self.dtype.kind not in "iu" or (self._like_numpy and self.shape):
            raise TypeError("only an array of one integer is an index")
        return operator.index(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    __eq__ = _as_in_numpy(np.equal, operator.eq)
    __ne__ = _as_in_numpy(np.not_equal, operator.ne)
    __lt__ = _as_in_numpy(np.less, operator.lt)
    __le__ = _as_in_numpy(np.less_equal, operator.le)
    __gt__ = _as_in_numpy(np.greater, operator.gt)
    __ge__ = _as_in_numpy(np.greater_equal, operator.ge)
    __and__ = __rand__ = _as_in_numpy(np.bitwise_and, operator.and_)
    __or__ = __ror__ = _as_in_numpy(np.bitwise_or, operator.or_)
    __xor__ = __rxor__ = _as_in_numpy(np.bitwise_xor, operator.xor)
    __iand__, __ior__ = _in_place(np.bitwise_and), _in_place(np.bitwise_or)
    __ixor__ = _in_place(np.bitwise_xor)
    __lshift__ = _as_in_numpy(np.left_shift, operator.lshift)
    __rlshift__ = _as_in_numpy(np.left_shift, operator.lshift, swap=True)
    __rshift__ = _as_in_numpy(np.right_shift, operator.rshift)
    __divmod__ = _as_in_numpy(np.divmod, divmod)

    __add__, __radd__, __iadd__ = _operators("a + b", np.add, operator.add)
    __sub__, __rsub__, __isub__ = _operators("a - b", np.subtract, operator.sub)
    __mul__, __rmul__, __imul__ = _operators("a * b", np.multiply, operator.mul)
    __truediv__, __rtruediv__, __itruediv__ = _operators("a / b", np.divide, operator.truediv)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(
        "a // b", np.floor_divide, operator.floordiv
    )
    __mod__, __rmod__, __imod__ = _operators("a % b", np.remainder, operator.mod)
    __pow__, __rpow__, __ipow__ = _operators("pow(a, b)", np.power, operator.pow)
    __matmul__, __rmatmul__, __imatmul__ = _operators("a @ b", np.matmul, operator.matmul)

    def __neg__(self) -> Any:
        return np.negative(self) if self._like_numpy else locum.evaluate("-a", a=self)

    def __pos__(self) -> "Resident":
        return self

    def __abs__(self) -> Any:
        return np.absolute(self) if self._like_numpy else locum.evaluate("abs(a)", a=self)

    def __invert__(self) -> Any:
        return np.invert(self)


class _Unpickled(Resident):
    """On the host and of no runtime, so that receiving one starts no driver."""

    def __init__(self, elements: NDArray[Any], report: Report) -> None:
        self._elements = elements
        self._elements.flags.writeable = False
        self._report = report

    @property
    def report(self) -> Report:
        return self._report


def as_scalar(result: Any) -> Any:
    """NumPy's scalar in place of a Resident with no axes."""
    return result.numpy()[()] if isinstance(result, Resident) and not result.shape else result


def host_values(data: Any) -> Any:
    """With each Resident's elements in its place, at any depth of lists and tuples."""
    if type(data) in (list, tuple):
        return type(data)(map(host_values, data))
    return data.numpy() if isinstance(data, Resident) else data


def has_runtime(data: object) -> TypeGuard[Resident]:
    return isinstance(data, Resident) and data._whole._elements is None


def as_input(data: Any, dtype: "np.dtype[Any] | None" = None) -> NDArray[Any] | _native.Resident:
    if has_runtime(data) and dtype is not None:
        data = data.astype(dtype, copy=False)
    return data._native if has_runtime(data) else as_array(data, dtype)


def runtime_for(runtime: Runtime | None, *operands: object) -> Runtime:
    """The one that is named, or else that of a resident operand, or else the shared one."""
    for one in operands:
        if runtime is None and has_runtime(one):
            return one._runtime
    return chosen(runtime)


def _term(value: Any) -> object:
    # Python's own numbers take the arrays' precision. NumPy's scalars keep theirs.
    return value if type(value) in (bool, int, float, complex) else as_input(value)


def terms_of(operands: Mapping[str, Any]) -> dict[str, object]:
    return {name: _term(value) for name, value in operands.items()}


def axes_of(axis: Axes) -> list[int] | None:
    return None if axis is None else whole_numbers((axis,))


def compute(runtime: Runtime, expression: str, operands: Mapping[str, Any]) -> Resident:
    """Evaluates by NumPy's rules for integers, whatever the runtime's are."""
    native = _native.evaluate(call(runtime), None, expression, terms_of(operands), True)
    result = Resident(native, runtime)
    result._like_numpy = True
    return result
