"""Fused reductions, integer expressions and k-means from Python, beside NumPy or PyTorch.

python bench/algorithms.py [--gpu] [--power P] [PATTERN]
"""

import argparse
import importlib
import re
import runpy
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import locum
import numpy as np
from timing import PEER_SETTLING_SECONDS, require_best_cpu, take_turn

PARSER = argparse.ArgumentParser(description=__doc__)
PARSER.add_argument("pattern", nargs="?", default="")
PARSER.add_argument("--gpu", action="store_true", help="the first OpenCL GPU, beside PyTorch")
PARSER.add_argument("--power", type=int, default=26, help="arrays have 2^POWER elements")
FLAGS = PARSER.parse_args()
GPU = FLAGS.gpu
COUNT = 1 << FLAGS.power
PEER = importlib.import_module("torch" if GPU else "numpy")
RUNTIME = locum.Runtime("opencl:gpu" if GPU else "cpu", strict=True)
DEFERRED = locum.Runtime("opencl:gpu", strict=True, deferred=True)
RANDOM = np.random.default_rng(1)
Call = Callable[[], Any]
Row = tuple[Call, dict[str, Call]]


def both(array: Any, runtime: locum.Runtime = RUNTIME) -> tuple[Any, Any]:
    theirs = PEER.asarray(array, device="cuda") if GPU else array
    return locum.upload(array, runtime=runtime), theirs


def converted(array: Any, dtype: str) -> Any:
    return array.to(getattr(PEER, dtype)) if GPU else array.astype(dtype)


def squared_distance() -> Row:
    (a, x), (b, y) = (both(RANDOM.random(COUNT, "f4")) for _ in range(2))
    peers = {PEER.__name__: lambda: ((x - y) ** 2).sum()}
    return lambda: locum.reduce_expression("sum", "(a-b)**2", a=a, b=b), peers


def threshold(dtype: str) -> Row:
    ours, x = both((RANDOM.random(COUNT, "f4") * 256).astype(dtype))
    t, g = 40, np.float32(1.7)
    text = f"u8(clip(where(x > t, {'x' if dtype == 'f4' else 'f32(x)'}*g, 0), 0, 255))"
    peers = {PEER.__name__: lambda: converted(PEER.where(x > t, x * g, 0).clip(0, 255), "uint8")}
    if not GPU:
        evaluate = importlib.import_module("numexpr").evaluate
        theirs = "where(x > t, where(x*g > 255, 255, where(x*g < 0, 0, x*g)), 0)"
        peers["numexpr"] = lambda: evaluate(theirs, {"x": x, "t": t, "g": g}).astype("u1")
    return lambda: locum.evaluate(text, x=ours, t=t, g=float(g)), peers


def short_lines(name: str, length: int, axis: int) -> Row:
    count = COUNT // length
    ours, x = both(RANDOM.random((count, length) if axis else (length, count), "f4"))
    return partial(getattr(ours, name), axis), {PEER.__name__: partial(getattr(x, name), axis)}


def plain_round(points: Any, centres: Any, ids: Any) -> Any:
    """The same code serves every library."""
    labels = ((centres * centres).sum(1) - 2 * (points @ centres.T)).argmin(1)
    members = labels[:, None] == ids
    members = members.astype("f4") if hasattr(members, "astype") else members.float()
    return (members.T @ points) / members.sum(0)[:, None]


def kmeans(fused: bool, runtime: locum.Runtime) -> Row:
    points = RANDOM.random((10**6, 8), "f4")
    operands = (both(one, runtime) for one in (points, points[:16], np.arange(16)))
    ours, theirs = zip(*operands, strict=True)
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/arrays/kmeans.py"))
    step = example["better_centres"] if fused else plain_round

    def finished_round() -> Any:
        centres = step(*ours)
        runtime.wait()
        return centres

    return finished_round, {PEER.__name__: partial(plain_round, *theirs)}


def rows() -> Iterator[tuple[str, Callable[[], Row]]]:
    yield "sum((a-b)**2)", squared_distance
    for dtype in "f4", "u1":
        yield f"threshold of {np.dtype(dtype)}", partial(threshold, dtype)
    for name in "sum", "argmin":
        for axis in 1, 0:
            for length in 3, 8, 32:
                yield f"{name} of {length}, axis {axis}", partial(short_lines, name, length, axis)
    for name, fused in ("k-means, the same code", False), ("k-means, fused", True):
        yield name, partial(kmeans, fused, RUNTIME)
        if GPU:
            yield f"{name}, deferred", partial(kmeans, fused, DEFERRED)


def synchronized(call: Call) -> None:
    call()
    if GPU:
        PEER.cuda.synchronize()


def check(result: locum.Resident, expected: Any) -> None:
    ran = {(attempt.device, attempt.variant) for attempt in result.report.attempts}
    if not GPU:
        require_best_cpu(ran)
    elif not all(device.startswith("opencl:") and best in ("tuned", "mma") for device, best in ran):
        raise SystemExit(f"it ran on {sorted(ran)}")
    np.testing.assert_allclose(result.numpy(), expected.cpu() if GPU else expected, rtol=1e-3)


def require_same_gpu() -> None:
    ran = locum.upload([1], runtime=RUNTIME).device
    (name,) = (d["name"] for d in locum.devices(runtime=RUNTIME)["devices"] if d["id"] == ran)
    if name != PEER.cuda.get_device_name():
        raise SystemExit(f"locum is on {name}, and PyTorch on {PEER.cuda.get_device_name()}")
    print(f"On {name}\n")


def main() -> None:
    if GPU:
        require_same_gpu()
    print("| Work | locum | Peer | Ratio |\n|---|---|---|---|")
    for name, setup in rows():
        if not re.search(FLAGS.pattern, name):
            continue
        ours, peers = setup()
        for call in peers.values():
            check(ours(), call())
        times: dict[str, list[float]] = {who: [] for who in ("locum", *peers)}
        for _ in range(5):
            for who, call in {"locum": ours, **peers}.items():
                time.sleep(PEER_SETTLING_SECONDS)
                take_turn(call if call is ours else partial(synchronized, call), times[who])
        mine, *others = (statistics.median(one) * 1e3 for one in times.values())
        theirs = "; ".join(f"{who} {ms:.3g} ms" for who, ms in zip(peers, others, strict=True))
        print(f"| {name} | {mine:.3g} ms | {theirs} | {min(others) / mine:.2f} |", flush=True)


if __name__ == "__main__":
    main()
