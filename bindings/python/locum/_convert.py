"""Whatever a user passes, as an array that the extension module can view."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def _viewable(array: NDArray[Any]) -> bool:
    whole_steps = all(stride % array.itemsize == 0 for stride in array.strides)
    return bool(array.dtype.isnative and array.flags.aligned and whole_steps)


def as_array(data: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Copies only if the type must change. Missing and masked values become NaN."""
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        data = np.where(np.ma.getmaskarray(data), np.nan, np.ma.getdata(data))
    array = np.asarray(data)
    if array.dtype == object:
        gaps = data.isna() if hasattr(data, "isna") else False
        array = np.where(gaps, np.nan, array).astype(np.float64)
    if array.dtype.kind not in "biufc" or array.dtype.char in "gG":
        raise TypeError(f"locum has no type for {array.dtype}")
    if dtype is not None:
        array = array.astype(dtype, copy=False)
    elif array.dtype.char == "?":
        array = array.view(np.int8)
    elif array.dtype.char == "e":
        array = array.astype(np.float32)
    return array if _viewable(array) else array.astype(array.dtype.newbyteorder("="))


def as_output(out: object) -> NDArray[Any]:
    if not isinstance(out, np.ndarray) or out.dtype.char not in "bhilqBHILQfdFD":
        raise TypeError("the output must be a NumPy array of integers, floats or complex numbers")
    if not out.flags.writeable or not _viewable(out):
        raise ValueError("the output must be writable, aligned, and in native byte order")
    return out


def inexact(*dtypes: "np.dtype[Any]") -> "np.dtype[Any]":
    """The floating or complex type in which these are computed."""
    common = np.result_type(*dtypes)
    return np.result_type(common, np.float32 if common.kind in "fc" else np.float64)
