"""Whatever a user passes, as an array that the extension module can view."""

import contextlib
import functools
import numbers
import reprlib
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_NESTED = (list, tuple, deque)
_MOST_DIMENSIONS = 64  # NumPy's limit. It refuses deeper lists, and those that hold themselves.
_NUMBER_KINDS = "biufc"
OWN_TYPES = "?bhilqBHILQfdFD"
# By name, so that pandas is not imported.
_MISSING_TYPES = ("NoneType", "NAType", "MaskedConstant")


def _viewable(array: NDArray[Any]) -> bool:
    whole_steps = all(stride % array.itemsize == 0 for stride in array.strides)
    return bool(array.dtype.isnative and array.flags.aligned and whole_steps)


def _masks_filled(data: Any, depth: int = 0) -> Any:
    """With NaN for masked values, at any depth of lists, where NumPy would drop the masks."""
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        return np.where(np.ma.getmaskarray(data), np.nan, np.ma.getdata(data))
    if not isinstance(data, _NESTED):
        return data
    if depth == _MOST_DIMENSIONS:
        raise ValueError(f"the lists are nested more than {depth} deep")
    if any(issubclass(kind, (*_NESTED, np.ma.MaskedArray)) for kind in set(map(type, data))):
        return [_masks_filled(item, depth + 1) for item in data]
    return data


def _number(item: Any) -> float | complex:
    """An element of an array of objects."""
    if type(item).__name__ in _MISSING_TYPES:
        return np.nan
    if isinstance(item, np.datetime64 | np.timedelta64):  # `float` would give their ticks.
        raise TypeError(f"{item!r} is not a number")
    if isinstance(item, numbers.Complex) and not isinstance(item, numbers.Real):
        return complex(item)
    try:
        return float(item)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{reprlib.repr(item)} is not a number") from None


def _objects_as_numbers(data: Any, objects: NDArray[Any]) -> NDArray[Any]:
    if objects.ndim == 0 and type(objects.item()).__name__ in _MISSING_TYPES:
        raise TypeError(f"an operand is {objects.item()}, and must be a number or an array")
    if hasattr(data, "isna"):
        objects = np.where(data.isna(), np.nan, objects)
    if set(map(type, objects.flat)) <= {bool, int, float, type(None)}:
        return objects.astype(np.float64)
    return np.array([_number(item) for item in objects.flat]).reshape(objects.shape)


def _from_dlpack(data: Any) -> Any:
    """Another library's array in host memory, without a copy. Other data is left as it is."""
    if not isinstance(data, np.ndarray) and hasattr(type(data), "__dlpack__"):
        with contextlib.suppress(BufferError, RuntimeError, TypeError):  # Then NumPy may copy it.
            return np.from_dlpack(data)
    return data


def _numbers(data: Any) -> NDArray[Any]:
    array = np.asarray(_masks_filled(_from_dlpack(data)))
    if array.dtype == object:
        array = _objects_as_numbers(data, array)
    if array.dtype.kind not in _NUMBER_KINDS or array.dtype.char in "gG":
        raise TypeError(f"locum has no type for {array.dtype}")
    return array


def _columns(data: Any) -> list[tuple[object, Any]]:
    """The name and values of each column of a DataFrame. Other data has none."""
    return list(data.items()) if hasattr(data, "columns") and hasattr(data, "items") else []


def _check_columns(data: Any) -> None:
    for name, column in _columns(data):
        try:
            _numbers(column)
        except (TypeError, ValueError) as error:
            advice = "pass only the columns of numbers, or make this one the index"
            raise type(error)(f"column {name!r}: {error}; {advice}") from None


def as_array(data: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Copies only if the type must change. Missing and masked elements become NaN."""
    try:
        array = _numbers(data)
    except (TypeError, ValueError):
        _check_columns(data)
        raise
    if dtype is not None:
        array = array.astype(dtype, copy=False)
    elif array.dtype.char == "e":
        array = array.astype(np.float32)
    return array if _viewable(array) else array.astype(array.dtype.newbyteorder("="))


def _holds_labels(column: Any) -> bool:
    """Whether a column is times or text, rather than numbers of which some may be spoiled."""
    if column.dtype.kind != "O":
        return column.dtype.kind not in _NUMBER_KINDS
    for item in column.dropna().unique():
        with contextlib.suppress(TypeError, ValueError):
            _number(item)
            return False
    return bool(column.notna().any())


def series_in(data: Any) -> Any:
    """The only column of a DataFrame that is not times or text. Other data is left as it is."""
    values = [column for _, column in _columns(data) if not _holds_labels(column)]
    if len(values) != 1:
        return data
    _check_columns(values[0].to_frame())
    return values[0]


def table_in(data: Any) -> tuple[Any, list[Any]]:
    """The columns of a DataFrame that are not times or text, and their names. Others have none."""
    kept = [k for k, (_, column) in enumerate(_columns(data)) if not _holds_labels(column)]
    return (data.iloc[:, kept], [data.columns[k] for k in kept]) if kept else (data, [])


def as_output(out: Any) -> NDArray[Any]:
    if getattr(out, "_like_numpy", False):
        out = out._writable()
    if not isinstance(out, np.ndarray) or out.dtype.char not in OWN_TYPES:
        raise TypeError(
            "the output must be a NumPy array of bool, integers, floats or complex numbers"
        )
    if not out.flags.writeable or not _viewable(out):
        raise ValueError("the output must be writable, aligned, and in native byte order")
    return out


@functools.cache
def dtype_named(name: str) -> "np.dtype[Any]":
    """From locum's own name for it, such as "f32"."""
    return np.dtype(name if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


@functools.cache
def name_of(dtype: "np.dtype[Any]") -> str:
    if dtype.char not in OWN_TYPES:
        raise TypeError(f"locum has no type for {dtype}")
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{dtype.itemsize * 8}"


@functools.cache
def inexact(*dtypes: "np.dtype[Any]") -> "np.dtype[Any]":
    """The floating or complex type in which these are computed."""
    common = np.result_type(*dtypes)
    return np.result_type(common, np.float32 if common.kind in "fc" else np.float64)
