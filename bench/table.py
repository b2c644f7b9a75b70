"""Times locum beside its peers, row by row, and prints the tables of docs/performance.md."""

import argparse
import importlib
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gpu_limits import gpu_limits
from timing import Benchmark, Call, Timing, median_seconds, race, require_best_cpu

KERNELS = ("matrix_profile", "reduce", "elementwise", "gemm")
KINDS = ("noise", "sine", "flat", "periodic", "spiky", "gaps", "bursts")
OTHER_PROFILES = {
    "f32": "profile/walk/f32",
    "left-right": "left-right/walk/f64",
    "raw": "raw/walk/f64",
} | {kind: f"profile/{kind}/f64" for kind in KINDS}


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:.3g} {unit}"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


@dataclass
class Bench:
    programs: Path
    gpu: bool
    only: str

    @property
    def backend(self) -> str:
        return "opencl:gpu" if self.gpu else "cpu"

    def start(self, name: str, **settings: str) -> Benchmark:
        return Benchmark(self.programs, name, {"LOCUM_BACKEND": self.backend} | settings)

    def locum(self, name: str, **settings: str) -> Timing:
        (timing,), _ = race([self.start(name, **settings)])
        return timing

    def against_peers(self) -> None:
        limits = defaultdict[str, list[float]](list)
        if self.gpu:
            limits.update((name, [rate]) for name, rate in gpu_limits().items())
        # These rows stand even where SCAMP is not installed.
        alone = (f"profile/walk/f64/n=2^{power}/m=256" for power in (20, 22) if self.gpu)
        rows = defaultdict[str, list[tuple[str, Callable[[], Call]]]](list)
        rows.update((name, []) for name in alone if re.search(self.only, name))
        for kernel in KERNELS:
            for name, peer, setup in importlib.import_module(f"peers.{kernel}").peers(self.gpu):
                if re.search(self.only, name):
                    rows[name].append((peer, setup))
        header("Work", "locum", "Peer", "Ratio", "Share of the limit")
        ratios = defaultdict(list)
        devices = set()
        for name, peers in rows.items():
            calls = [setup() for _, setup in peers]
            limit = limit_of(name)
            # A shared CPU's limits drift by the minute, so they take turns too.
            names = [name] if self.gpu else [name, f"limit/{limit}"]
            (ours, *bare), medians = race([self.start(one) for one in names], calls)
            limits[limit] += (one.rate for one in bare)
            del calls  # With their operands.
            theirs = sorted(zip(medians, (peer for peer, _ in peers), strict=True))
            row(
                name,
                duration(ours.seconds),
                "; ".join(f"{peer} {duration(seconds)}" for seconds, peer in theirs),
                "; ".join(f"{seconds / ours.seconds:.3g}" for seconds, _ in theirs),
                f"{ours.rate / limits[limit][-1]:.0%}",
            )
            if theirs:
                ratios[name.split("/")[0]].append(theirs[0][0] / ours.seconds)
            devices.add(ours.device)
        print("\nOn", "; ".join(sorted(devices)))
        for limit, rates in limits.items():
            print(f"limit of {limit}: median {statistics.median(rates) / 1e9:.0f} G/s")
        for kernel, values in ratios.items():
            mean = statistics.geometric_mean(values)
            print(f"{kernel}: geometric mean {mean:.3g}, least {min(values):.3g}")

    def hard_series(self) -> None:
        header("Window", "walk", *OTHER_PROFILES)
        for window in (8, 64, 256, 4096):
            size = f"n=2^{19 if self.gpu else 16}/m={window}"
            walk = self.locum(f"profile/walk/f64/{size}").seconds
            others = [self.locum(f"{name}/{size}").seconds for name in OTHER_PROFILES.values()]
            row(str(window), duration(walk), *(f"{seconds / walk:.2f}" for seconds in others))

    def sizes(self) -> None:
        header("Work", "Time", "Rate", "Operands", "Peak memory of the host")
        powers = (17, 20, 22) if self.gpu else (14, 17, 20)
        operand_bytes = (
            {f"profile/walk/f64/n=2^{power}/m=256": 24 << power for power in powers}
            | {f"gemm/host/f64/nn/{n}x{n}x{n}": 24 * n * n for n in (4096, 8192)}
            | {f"reduce/sum/f32/n={n}": 4 * n for n in (10**8, 10**9)}
            | {f"eval/exp/c128/n=2^{power}": 32 << power for power in (23, 26)}
        )
        for name, size in operand_bytes.items():
            ours = self.locum(name)
            memory = (f"{count / 2**20:,.0f} MiB" for count in (size, ours.peak_bytes))
            row(name, duration(ours.seconds), f"{ours.rate / 1e9:,.0f} G/s", *memory)

    def scaling(self) -> None:
        counts = [count for count in (1, 2, 4, 8, 16) if count <= len(os.sched_getaffinity(0))]
        flags = Path("/proc/cpuinfo").read_text()
        header("Work", "Variant", "1 thread", *map(str, counts[1:]))
        for name in (
            "profile/walk/f64/n=2^16/m=256",
            "gemm/host/f64/nn/2048x2048x2048",
            "eval/exp/c128/n=2^23",
        ):
            for variant in (one for one in ("avx512", "avx2") if one in flags):
                settings = {"LOCUM_BACKEND": "cpu", "LOCUM_BENCH_VARIANT": variant}
                one, *more = (
                    self.locum(name, LOCUM_THREADS=str(count), **settings) for count in counts
                )
                gains = (f"{one.seconds / ours.seconds:.1f}x" for ours in more)
                row(name, variant, duration(one.seconds), *gains)

    def choice_of_auto(self) -> None:
        header("Work", "cpu", "GPU", "auto", "It chose", "Over the better")
        names = [f"profile/walk/f64/n=2^{power}/m=256" for power in (10, 14, 16, 17)]
        names += [f"gemm/host/f32/nn/{n}x{n}x{n}" for n in (32, 1024, 2048, 4096)]
        for name in [*names, "reduce/sum/f32/n=10000000", "eval/exp/c128/n=2^23"]:
            rivals = [self.start(name, LOCUM_BACKEND=one) for one in ("cpu", "opencl:gpu")]
            warm = self.start(name, LOCUM_BACKEND="auto", LOCUM_BENCH_WARM="4")
            (cpu, gpu, auto), _ = race([*rivals, warm])
            times = (duration(one.seconds) for one in (cpu, gpu, auto))
            excess = auto.seconds / min(cpu.seconds, gpu.seconds)
            row(name, *times, auto.device.partition(",")[0], f"{excess:.2f}")

    def busy(self) -> None:
        header("Work", "Measured")
        backend, divisor = ("opencl:gpu", "1") if self.gpu else ("opencl:cpu", "16")
        settings = os.environ | {"LOCUM_BACKEND": backend}
        subprocess.run([self.programs / "locum_busy", divisor], env=settings, check=True)
        subprocess.run([self.programs / "locum_shares", "--gtest_brief=1"], check=True)

    def costs(self) -> None:
        header("Cost", "Measured")
        parts = (
            ["gpu", "checks", "isolation"]
            if self.gpu
            else ["dispatch", "crashes", "checks", "isolation"]
        )
        settings = os.environ | {"LOCUM_BACKEND": "opencl:gpu" if self.gpu else "opencl:cpu"}
        print(end="", flush=True)
        subprocess.run([self.programs / "locum_costs", *parts], env=settings, check=True)
        with tempfile.NamedTemporaryFile("w") as file:
            print(*(random.random() for _ in range(1000)), sep="\n", file=file, flush=True)
            command = [str(self.programs / "locum"), "profile", file.name, "--window", "32"]
            default = os.environ | {"LOCUM_BACKEND": "auto", "LOCUM_STRICT": "1"}
            with tempfile.TemporaryDirectory() as folder:
                report = Path(folder) / "report.json"
                subprocess.check_output([*command, "--report", str(report)], env=default)
                attempts = json.loads(report.read_text())["attempts"]
            require_best_cpu((one["device"], one["variant"]) for one in attempts)
            seconds = median_seconds(lambda: subprocess.check_output(command, env=default))
            row("`locum profile` on 1,000 samples, whole process", duration(seconds))


def limit_of(name: str) -> str:
    if name.startswith(("reduce", "eval")):
        return "read" if name.startswith("reduce") else "copy"
    return "fma/f32" if re.search("/(f32|c64)/", name) else "fma/f64"


def main() -> None:
    tables = {
        "peers": Bench.against_peers,
        "series": Bench.hard_series,
        "sizes": Bench.sizes,
        "scaling": Bench.scaling,
        "busy": Bench.busy,
        "costs": Bench.costs,
        "auto": Bench.choice_of_auto,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin folder")
    parser.add_argument("--gpu", action="store_true", help="the first OpenCL GPU, beside PyTorch")
    parser.add_argument("--only", default="", help="a pattern for the rows beside peers")
    parser.add_argument("--tables", nargs="+", choices=tables)
    flags = parser.parse_args()
    bench = Bench(flags.programs, flags.gpu, flags.only)
    for name in flags.tables or ["peers", "series", "costs", *(["auto"] if flags.gpu else [])]:
        tables[name](bench)


if __name__ == "__main__":
    main()
