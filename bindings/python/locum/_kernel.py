"""Users' own kernels, in OpenCL C."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._convert import as_array, as_output, dtype_named, name_of
from ._report import ArgumentError, Report, parse_report
from ._resident import Resident, as_input, runtime_for
from ._runtime import Progress, Runtime, call

Size = int | Sequence[int]


def _sizes(size: Any) -> tuple[int, ...]:
    sizes = tuple(map(operator.index, size if np.ndim(size) else [size]))
    if any(abs(one) >= 2**63 for one in sizes):
        raise ValueError(f"the size {sizes} is too large")
    return sizes


class Output:
    """For a `global` pointer: a new array of zeros, which comes back in `Launch.outputs`."""

    def __init__(self, shape: Size, dtype: DTypeLike) -> None:
        self.shape = _sizes(shape)
        self.dtype = np.dtype(dtype)

    def __repr__(self) -> str:
        return f"locum.Output({self.shape}, {self.dtype.name!r})"


@dataclass(frozen=True)
class Local:
    """For a `local` pointer: `count` elements, and `per_item` more for each work-item."""

    count: int = 0
    per_item: int = 0


@dataclass(frozen=True)
class Launch:
    """A finished call, with a resident array for each `Output`."""

    report: Report
    outputs: tuple[Resident, ...]


@dataclass
class _Parameter:
    name: str
    use: str  # "value", "read", "written" or "local".
    dtype: "np.dtype[Any] | None"  # None for a struct, half or void.
    packed: "np.dtype[Any] | None" = None  # That of the latest array that went as its bytes.


def _reinterpreted(array: NDArray[Any], parameter: _Parameter) -> NDArray[Any]:
    """The same memory, if locum has no dtype for it and the parameter takes it as it is."""
    wanted = parameter.dtype
    if array.dtype == bool and wanted is not None and wanted.itemsize == 1:
        return array.view(wanted)
    if wanted is None and (array.dtype.names or array.dtype.char in "e?"):
        parameter.packed = array.dtype
        return array[..., np.newaxis].view(np.uint8)
    parameter.packed = None
    if array.dtype.char == "e":
        raise TypeError(f"takes elements of {wanted}, and got float16")
    return array


def _as_given(array: NDArray[Any], parameter: _Parameter) -> NDArray[Any]:
    """The same memory, with the caller's dtype again if it went as its bytes."""
    dtype = parameter.packed
    if dtype is None or array.dtype != np.uint8 or array.shape[-1:] != (dtype.itemsize,):
        return array
    return array.view(dtype)[..., 0]


def _from_list(values: Any, dtype: "np.dtype[Any] | None") -> NDArray[Any]:
    """A list has no dtype of its own, so it takes the parameter's if its numbers fit."""
    array = as_array(values)
    if dtype is None:
        return array
    if array.dtype.kind == "c":
        return array.astype(np.result_type(dtype, np.complex64))
    with np.errstate(invalid="ignore", over="ignore"):
        converted = array.astype(dtype)
    kept = np.isinf(converted) == np.isinf(array) if dtype.kind == "f" else converted == array
    if not kept.all():
        raise ValueError(f"cannot hold {array[~kept].flat[0]}")
    return converted


def _number(value: complex) -> tuple[str, object]:
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return "signed" if value < 0 else "unsigned", int(value)
    return ("complex", value) if isinstance(value, complex) else ("real", float(value))


def _argument(parameter: _Parameter, value: Any) -> tuple[object, ...]:
    if isinstance(value, Local):
        return "local", *_sizes([value.count, value.per_item])
    if isinstance(value, Output):
        return "output", value.shape, name_of(value.dtype)
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, int | float | complex):
        return _number(value)
    if isinstance(value, np.ndarray | np.void):
        value = _reinterpreted(np.asanyarray(value), parameter)
    if parameter.use == "written" and not isinstance(value, Resident):
        if not isinstance(value, np.ndarray):
            raise TypeError("is not const, so it takes a NumPy array or an Output")
        return "written", as_output(value)
    if isinstance(value, list | tuple | range):
        value = _from_list(value, parameter.dtype)
    return "read", as_input(value)


def _own_copies(views: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """An array that is passed twice stays one array."""
    keys = [(view.ctypes.data, view.size, view.dtype) for view in views]
    copies = {key: views[keys.index(key)].copy() for key in set(keys)}
    return [copies[key].reshape(views[index].shape) for index, key in enumerate(keys)]


def _are_new_arrays(returned: object, arguments: list[NDArray[Any]]) -> bool:
    each = returned if isinstance(returned, tuple) else (returned,)
    return any(
        isinstance(one, np.ndarray) and not any(np.may_share_memory(one, old) for old in arguments)
        for one in each
    )


def _stand_in_for(
    function: Callable[..., object], parameters: list[_Parameter]
) -> Callable[[list[NDArray[Any]]], dict[int, NDArray[Any]]]:
    """Takes views that last only for the call, and gives the arrays to copy back to them."""

    def run(views: list[NDArray[Any]]) -> dict[int, NDArray[Any]]:
        arrays = _own_copies(views)
        taken = [one for one in parameters if one.use != "local"]
        written = {index: arrays[index] for index, one in enumerate(taken) if one.use == "written"}
        arguments = []
        for one, array in zip(taken, arrays, strict=True):
            array.flags.writeable = one.use == "written"
            is_number = one.use == "value" and array.ndim == 0
            arguments.append(array.item() if is_number else _as_given(array, one))
        returned = function(*arguments)
        if _are_new_arrays(returned, arrays) and all(
            array.tobytes() == views[index].tobytes() for index, array in written.items()
        ):
            raise TypeError("a stand-in must write its outputs in place, and not return them")
        return written

    def run_and_forget(views: list[NDArray[Any]]) -> dict[int, NDArray[Any]]:
        try:
            return run(views)
        finally:
            views.clear()  # A traceback would keep them.

    return run_and_forget


class Kernel:
    """One kernel of an OpenCL C 1.2 source. Making it touches no device.

    `stand_in` does a whole launch on the host: it takes the kernel's arguments without the `local`
    ones, and writes the outputs in place. Each device is proved against it, to `tolerance`, on
    `example`, which is a size and arguments, or else on the first real call.
    """

    def __init__(
        self,
        source: str,
        name: str,
        stand_in: Callable[..., object] | None = None,
        defines: Mapping[str, object] | None = None,
        tolerance: float | None = None,
        example: Sequence[Any] | None = None,
    ) -> None:
        if stand_in is not None and not callable(stand_in):
            raise TypeError("stand_in must be a function")
        texts = {
            key: "" if value is None else str(int(value) if isinstance(value, bool) else value)
            for key, value in (defines or {}).items()
        }
        self.name = name
        self._made_from = (source, name, stand_in, defines, tolerance, example)
        self._native = _native.kernel(source, name, None, texts, tolerance, None)
        self._parameters = [
            _Parameter(called, use, dtype_named(dtype) if dtype else None)
            for called, use, dtype in self._native.parameters()
        ]
        if stand_in is not None or example is not None:  # Both need the parameters.
            function = None if stand_in is None else _stand_in_for(stand_in, self._parameters)
            proof = None if example is None else self._example(*example)
            self._native = _native.kernel(source, name, function, texts, tolerance, proof)

    def __call__(
        self,
        size: Size,
        /,
        *arguments: Any,
        local: Size | None = None,
        separable: bool = False,
        runtime: Runtime | None = None,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> Launch:
        """Runs `size` work-items, in groups of `local` if that is given.

        `separable` lets the groups run in several short launches.
        """
        runtime = runtime_for(runtime, *arguments)
        launch = self._launch(size, local, separable, arguments)
        report, outputs = _native.launch(call(runtime, timeout, progress), self._native, launch)
        return Launch(parse_report(report), tuple(Resident(one, runtime) for one in outputs))

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, self._made_from

    def __repr__(self) -> str:
        return f"<locum.Kernel {self.name}({', '.join(one.name for one in self._parameters)})>"

    def _example(self, size: Size, *arguments: Any) -> tuple[object, ...]:
        """The arguments may follow the size, or be a sequence of their own."""
        if len(arguments) == 1 and isinstance(arguments[0], list | tuple):
            arguments = tuple(arguments[0])
        return self._launch(size, None, False, arguments)

    def _launch(
        self, size: Size, local: Size | None, separable: bool, arguments: Sequence[Any]
    ) -> tuple[object, ...]:
        if len(arguments) == len(self._parameters):
            given = list(map(self._converted, self._parameters, arguments))
        else:  # The library refuses the count before it looks at any of them.
            given = [("real", 0.0)] * len(arguments)
        return _sizes(size), () if local is None else _sizes(local), bool(separable), given

    def _converted(self, parameter: _Parameter, value: Any) -> tuple[object, ...]:
        try:
            return _argument(parameter, value)
        except (TypeError, ValueError, OverflowError) as error:
            message = f"kernel {self.name}: parameter {parameter.name!r}: {error}"
            refusal = ArgumentError(message)
            refusal.outcome, refusal.output_committed = "bad_argument", False
            refusal.report = Report(
                self.name, None, None, 0, _native.version, "f32", [], [], [], []
            )
            raise refusal from None
