"""NumPy's subscripts and shapes, as the extension module takes them."""

import operator
from typing import Any

import numpy as np

from . import _native


def whole_numbers(given: tuple[Any, ...]) -> list[int]:
    """A shape or axes, which NumPy's methods take both as one tuple and apart."""
    numbers = given[0] if len(given) == 1 and np.iterable(given[0]) else given
    return [operator.index(one) for one in numbers]


def _parts(index: Any) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def is_basic(index: Any) -> bool:
    """Whether it gives a view."""
    kinds = int | np.integer | slice | type(None) | type(Ellipsis)
    return all(isinstance(part, kinds) and not isinstance(part, bool) for part in _parts(index))


def sliced(array: _native.Resident, index: Any) -> tuple[_native.Resident, int]:
    """The view, with all its axes still, and its first element. NumPy has checked `index`."""
    shape, strides = array.shape(), array.strides()
    named = [part for part in _parts(index) if part is not None]
    if Ellipsis in named:
        at = named.index(Ellipsis)
        named[at : at + 1] = [slice(None)] * (len(shape) - len(named) + 1)
    offset = 0
    for axis, (part, length) in enumerate(zip(named, shape, strict=False)):
        taken = range(length)[part] if isinstance(part, slice) else [range(length)[part]]
        first = taken[0] if taken else 0
        array = array.slice(axis, first, len(taken), taken[1] - first if len(taken) > 1 else 1)
        offset += first * strides[axis]
    return array, offset
