"""NumPy on the CPU and PyTorch on a GPU, reducing arrays like those of bench/reduce.cpp."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

_TYPES = {"f32": ("float32", 4), "f64": ("float64", 8)}


@lru_cache(maxsize=1)
def _noise(gpu: bool, dtype: str) -> Any:
    name, size = _TYPES[dtype]
    if gpu:
        import torch

        return torch.rand((4 << 30) // size, dtype=getattr(torch, name), device="cuda")
    import numpy

    return numpy.random.default_rng(1).random((1 << 30) // size, dtype=getattr(numpy, name))


def _whole(gpu: bool, operation: str, dtype: str) -> Callable[[], object]:
    method = getattr(_noise(gpu, dtype), operation)
    return lambda: method().item()


def _along(gpu: bool, operation: str, columns: int, axis: int) -> Callable[[], object]:
    flat = _noise(gpu, "f32")
    matrix = flat[: len(flat) // columns * columns].reshape(-1, columns)
    if not gpu:
        return partial(getattr(matrix, operation), axis)
    import torch

    def call() -> None:
        getattr(matrix, operation)(axis)
        torch.cuda.synchronize()

    return call


def _distance(gpu: bool) -> Callable[[], object]:
    a, b = _noise(gpu, "f32")[: 2 << 26].reshape(2, -1)
    return lambda: ((a - b) ** 2).sum().item()


def peers(gpu: bool) -> Iterator[tuple[str, str, Callable[[], Callable[[], object]]]]:
    peer = "PyTorch" if gpu else "NumPy"
    for operation in ("sum", "min", "argmax"):
        yield f"reduce/{operation}/f32/whole", peer, partial(_whole, gpu, operation, "f32")
    for operation, axis in (("sum", 0), ("sum", 1), ("argmax", 1)):
        name = f"reduce/{operation}/f32/columns=16384/axis={axis}"
        yield name, peer, partial(_along, gpu, operation, 16384, axis)
    yield "reduce/distance/f32/n=2^26", peer, partial(_distance, gpu)
    yield "reduce/sum/f64/whole", peer, partial(_whole, gpu, "sum", "f64")
