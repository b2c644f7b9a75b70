"""NumPy, numexpr and PyTorch on the expressions of bench/elementwise.cpp."""

import importlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

Call = Callable[[], object]
TYPES = {"c64": "complex64", "c128": "complex128"}


def host_arrays(dtype: str, count: int) -> list[Any]:
    numpy = importlib.import_module("numpy")
    random = numpy.random.default_rng(1)
    parts = "float32" if dtype == "c64" else "float64"
    return [random.standard_normal(2 << 23, parts).view(TYPES[dtype]) for _ in range(count)]


def with_numpy(function: str, dtype: str) -> Call:
    ufunc = getattr(importlib.import_module("numpy"), function)
    out, *inputs = host_arrays(dtype, ufunc.nin + 1)
    return lambda: ufunc(*inputs, out=out)


def with_numexpr() -> Call:
    numexpr = importlib.import_module("numexpr")
    out, a, b, c = host_arrays("c128", 4)
    return lambda: numexpr.evaluate("exp(a)*conj(b)+c", {"a": a, "b": b, "c": c}, out=out)


def with_torch(dtype: str, power: int) -> Call:
    torch = importlib.import_module("torch")
    kind = getattr(torch, TYPES[dtype])
    a, b, c = (torch.randn(1 << power, dtype=kind, device="cuda") for _ in range(3))

    def call() -> object:
        result = torch.exp(a) * torch.conj(b) + c
        torch.cuda.synchronize()
        return result

    return call


def peers(gpu: bool) -> Iterator[tuple[str, str, Callable[[], Call]]]:
    if gpu:
        for dtype, power in (("c64", 29), ("c128", 28)):
            name = f"eval/fused/{dtype}/n=2^{power}/resident"
            yield name, "PyTorch", partial(with_torch, dtype, power)
        return
    for function in ("exp", "log", "tanh", "multiply"):
        for dtype in TYPES:
            yield f"eval/{function}/{dtype}/n=2^23", "NumPy", partial(with_numpy, function, dtype)
    yield "eval/fused/c128/n=2^23", "numexpr", with_numexpr
