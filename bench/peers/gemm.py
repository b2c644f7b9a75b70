"""GEMM's peers: NumPy's OpenBLAS; PyTorch's cuBLAS, without TF32; and CLBlast, if installed."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

Call = Callable[[], object]

TYPES = {"f32": "float32", "f64": "float64", "c64": "complex64", "c128": "complex128"}
# The transposes, and then the batch if there is one, m, n and k.
ON_THE_CPU = [f"nn/{n}x{n}x{n}" for n in (32, 64, 127, 256, 513, 1024, 2048, 4096)] + [
    "tn/1000x1000x1000",
    "nt/1000x1000x1000",
    "nn/4096x1x4096",
    "nn/1x4096x4096",
    "nn/4096x16x4096",
    "nn/16x4096x4096",
    "nn/2048x2048x16",
    "tn/32x32x100000",
    "nn/10000x8x8x8",
    "nn/1000x32x32x32",
]


def operands(dtype: str, problem: str) -> list[Any]:
    import numpy as np

    transposes, lengths = problem.split("/")
    *batch, m, n, k = map(int, lengths.split("x"))
    random = np.random.default_rng(1)

    def matrix(rows: int, columns: int, transposed: bool) -> Any:
        shape = (*batch, columns, rows) if transposed else (*batch, rows, columns)
        values = np.empty(shape, TYPES[dtype])
        parts = values.view(values.real.dtype)
        parts[...] = random.uniform(-1, 1, parts.shape)
        return values.swapaxes(-1, -2) if transposed else values

    return [matrix(m, k, transposes[0] == "t"), matrix(k, n, transposes[1] == "t")]


def openblas(dtype: str, problem: str) -> Call:
    import numpy as np

    a, b = operands(dtype, problem)
    return partial(np.matmul, a, b, np.empty((*a.shape[:-1], b.shape[-1]), a.dtype))


def cublas(dtype: str, problem: str) -> Call:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    a, b = (torch.from_numpy(values).cuda() for values in operands(dtype, problem))

    def call() -> object:
        product = a @ b
        torch.cuda.synchronize()
        return product

    return call


def cublas_with_copies(dtype: str, problem: str) -> Call:
    import torch

    a, b = map(torch.from_numpy, operands(dtype, problem))
    c = torch.empty(a.shape[0], b.shape[1], dtype=a.dtype)
    return lambda: c.copy_(a.cuda() @ b.cuda())


def load_clblast() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libclblast.so.1")
    except OSError:
        return None


def clblast(library: ctypes.CDLL, dtype: str, problem: str) -> Call:
    """A square product, on the first device of the first OpenCL platform."""
    from ctypes import byref, c_size_t, c_uint64, c_void_p

    def check(status: int) -> None:
        if status != 0:
            raise RuntimeError(f"CLBlast or OpenCL failed with {status}")

    cl = ctypes.CDLL("libOpenCL.so.1")
    cl.clCreateContext.restype = cl.clCreateCommandQueue.restype = cl.clCreateBuffer.restype = (
        c_void_p
    )
    platform, device = c_void_p(), c_void_p()
    check(cl.clGetPlatformIDs(1, byref(platform), None))
    check(cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(device), None))
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    queue = c_void_p(cl.clCreateCommandQueue(context, device, c_uint64(0), None))
    a, b = operands(dtype, problem)
    n, copy_host = c_size_t(len(a)), c_uint64(1 << 5)
    made = [
        cl.clCreateBuffer(context, copy_host, c_size_t(x.nbytes), x.ctypes, None) for x in (a, b, a)
    ]
    x, y, z = ((c_void_p(buffer), c_size_t(0), n) for buffer in made)
    real = ctypes.c_float if dtype in ("f32", "c64") else ctypes.c_double
    pair = type("Pair", (ctypes.Structure,), {"_fields_": [("re", real), ("im", real)]})
    factor = real if dtype[0] == "f" else pair
    gemm = library[f"CLBlast{'SDCZ'[list(TYPES).index(dtype)]}gemm"]

    def call() -> None:
        check(gemm(101, 111, 111, n, n, n, factor(1), *x, *y, factor(0), *z, byref(queue), None))
        check(cl.clFinish(queue))

    return call


def peers(gpu: bool) -> Iterator[tuple[str, str, Callable[[], Call]]]:
    for dtype in TYPES:
        if gpu:
            problem = "nn/4096x4096x4096"
            yield f"gemm/resident/{dtype}/{problem}", "cuBLAS", partial(cublas, dtype, problem)
            if library := load_clblast():
                setup = partial(clblast, library, dtype, problem)
                yield f"gemm/resident/{dtype}/{problem}", "CLBlast", setup
            continue
        for problem in ON_THE_CPU:
            yield f"gemm/host/{dtype}/{problem}", "OpenBLAS", partial(openblas, dtype, problem)
    if gpu:
        problem = "nn/8192x8192x8192"
        yield f"gemm/host/f64/{problem}", "PyTorch", partial(cublas_with_copies, "f64", problem)
