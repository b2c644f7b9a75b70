"""Times locum's benchmarks, and Python calls in turns with them."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Call = Callable[[], object]

TURN_SECONDS = 0.1
# Threads spin after their last call, and would slow whoever comes next. OpenBLAS's take 0.1 s.
SETTLING_SECONDS = 0.02
PEER_SETTLING_SECONDS = 0.15


@dataclass
class Timing:
    seconds: float
    rate: float
    device: str
    peak_bytes: int


def best_cpu_variant() -> str:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    variants = {"avx512": "avx512vl", "avx2": "avx2", "sse4": "sse4_2"}
    return next((variant for variant, flag in variants.items() if flag in flags), "portable")


def require_best_cpu(ran: Iterable[tuple[str, str]]) -> None:
    """`ran` has the device and the variant of each attempt of a call."""
    found, wanted = set(ran), ("cpu:0", best_cpu_variant())
    if found != {wanted}:
        raise SystemExit(f"it ran on {sorted(found)}, not on {wanted}")


def take_turn(call: Call, times: list[float]) -> None:
    began = time.perf_counter()
    while (start := time.perf_counter()) - began < TURN_SECONDS:
        call()
        times.append(time.perf_counter() - start)


def median_seconds(call: Call) -> float:
    times: list[float] = []
    call()
    for _ in range(3):
        take_turn(call, times)
    return statistics.median(times)


class Benchmark:
    """One of locum_bench's, warmed up. It runs strict, and checks what ran and its result."""

    def __init__(self, programs: Path, name: str, settings: Mapping[str, str]) -> None:
        self.name = name
        self.backend = settings["LOCUM_BACKEND"].partition(":")[0]
        self.complaints = ""
        pattern = "^" + name.replace("^", r"\^") + "/iterations"
        self.process = subprocess.Popen(
            [programs / "locum_bench", f"--benchmark_filter={pattern}", "--benchmark_format=json"],
            env={**os.environ, **settings, "LOCUM_BENCH_PACED": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        self.ready = self.await_turn()

    def await_turn(self) -> bool:
        assert self.process.stderr
        for line in self.process.stderr:
            if line == b"ready\n":
                return True
            self.complaints += line.decode(errors="replace")
        return False

    def take_turn(self) -> None:
        assert self.process.stdin
        if self.ready:
            self.process.stdin.write(b"\n")
            self.ready = self.await_turn()
            time.sleep(SETTLING_SECONDS)

    def finish(self) -> Timing:
        peak = peak_bytes(self.process.pid)
        output, errors = self.process.communicate()
        results = json.loads(output)["benchmarks"] if output.rstrip().endswith(b"}") else []
        if results and "error_message" in results[0]:
            raise SystemExit(f"{self.name}: {results[0]['error_message']}")
        if self.process.returncode != 0:
            said = self.complaints + errors.decode(errors="replace")
            raise SystemExit(f"{self.name}: ended with {self.process.returncode}\n{said}")
        (result,) = results
        label = result.get("label", "")
        wanted = ("cpu:", "opencl:") if self.backend == "auto" else f"{self.backend}:"
        if not (self.name.startswith("limit/") or label.startswith(wanted)):
            raise SystemExit(f"{self.name}: ran on '{label}', not on {self.backend}")
        return Timing(result["real_time"] / 1e3, result["rate"], label, peak)


def race(ours: Sequence[Benchmark], peers: Sequence[Call] = ()) -> tuple[list[Timing], list[float]]:
    """They take 7 turns each, or 3 if slow. Returns our timings, and the peers' seconds."""
    times: list[list[float]] = [[] for _ in peers]
    start = time.perf_counter()
    for turn in range(7):
        if turn >= 3 and time.perf_counter() - start > 2 * len(ours):
            break
        for call, taken in zip(peers, times, strict=True):
            # A call that is very long stands alone. Otherwise the first only warms up.
            if not taken or taken[0] < 10:
                take_turn(call, taken)
                time.sleep(PEER_SETTLING_SECONDS)
        for benchmark in ours:
            benchmark.take_turn()
    medians = [statistics.median_low(taken[1:] or taken) for taken in times]
    return [benchmark.finish() for benchmark in ours], medians


def peak_bytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text().split()
    return 1024 * int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else 0
