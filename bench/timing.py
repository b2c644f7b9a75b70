"""Times locum's benchmarks, and Python calls in turns with them."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Call = Callable[[], object]

TURN_SECONDS = 0.1
# Threads spin for a while after their last call, and would slow whoever comes next.
SETTLING_SECONDS = 0.05


@dataclass
class Timing:
    seconds: float
    rate: float
    device: str
    peak_bytes: int
    peers: list[float]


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


def run_benchmark(
    programs: Path, name: str, settings: Mapping[str, str], peers: Sequence[Call] = ()
) -> Timing:
    """Runs strict, and checks its result. It and the peers take 7 turns each, or 3 if slow."""
    pattern = "^" + name.replace("^", r"\^") + "/iterations"
    process = subprocess.Popen(
        [programs / "locum_bench", f"--benchmark_filter={pattern}", "--benchmark_format=json"],
        env={**os.environ, **settings, "LOCUM_BENCH_PACED": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
    )
    assert process.stdin
    assert process.stderr
    times: list[list[float]] = [[] for _ in peers]
    turns, start, peak = 0, 0.0, 0
    while any(line == b"ready\n" for line in process.stderr):
        start = start or time.perf_counter()
        if turns == 7 or (turns >= 3 and time.perf_counter() - start > 2):
            peak = peak_bytes(process.pid)
            break
        for call, taken in zip(peers, times, strict=True):
            # A call that is very long stands alone. Otherwise the first only warms up.
            if not taken or taken[0] < 10:
                time.sleep(SETTLING_SECONDS)
                take_turn(call, taken)
                time.sleep(SETTLING_SECONDS)
        process.stdin.write(b"\n")
        turns += 1
    (result,) = json.loads(process.communicate()[0])["benchmarks"]
    if "error_message" in result:
        raise SystemExit(f"{name}: {result['error_message']}")
    medians = [statistics.median_low(taken[1:] or taken) for taken in times]
    return Timing(result["real_time"] / 1e3, result["rate"], result.get("label", ""), peak, medians)


def peak_bytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text().split()
    return 1024 * int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else 0
