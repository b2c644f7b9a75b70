"""Times profiles of recordings and walks, by turns with another build of the library.

A row is SERIES:WINDOW. A series is FILE.npy, FILE.npy#COLUMN, or walkP for 2^P samples. The columns
of a whole file are laid end to end.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def samples(name: str) -> np.ndarray:
    if name.startswith("walk"):
        return np.random.default_rng(1).standard_normal(1 << int(name[4:])).cumsum()
    file, _, column = name.partition("#")
    table = np.load(file).astype(float)
    return np.asarray(table[:, int(column)] if column else table.T.ravel())


class Timer:
    def __init__(self, command: list[str], settings: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=os.environ | settings, text=True
        )
        self.times: list[float] = []
        self.total = math.nan
        self.ran = ""

    def call(self) -> None:
        assert self.process.stdin and self.process.stdout
        print(end=".", file=self.process.stdin, flush=True)
        total, _, text = self.process.stdout.readline().partition(" ")
        report = json.loads(text)
        if any(attempt["outcome"] != "ok" for attempt in report["attempts"]):
            raise SystemExit(f"a device failed: {text}")
        self.times.append(report["seconds"])
        self.total = float(total)
        name = next(one["name"] for one in report["devices"] if one["id"] == report["device"])
        self.ran = f"{report['stages'][-2]['name']}, {report['variant']}, {name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+")
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin folder")
    parser.add_argument("--against", required=True, help="the other build's lib folder")
    parser.add_argument("--layer", help="the tests' fault layer, to hide f64 from this build")
    parser.add_argument("--calls", type=int, default=5, help="the median ignores a slow first one")
    flags = parser.parse_args()
    other = {"LD_LIBRARY_PATH": f"{flags.against}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    print("| Series | Window | This build | The other | Ratio | Ran |\n|---|---|---|---|---|---|")
    for row in flags.rows:
        name, _, window = row.rpartition(":")
        with tempfile.TemporaryDirectory() as folder:
            layer = {"OPENCL_LAYERS": flags.layer, "LOCUM_TEST_IMITATE": "no_f64"}
            hidden = layer | {"LOCUM_TEST_SCRIPT": f"{folder}/script"} if flags.layer else {}
            samples(name).tofile(f"{folder}/series")
            command = [str(flags.programs / "locum_recordings"), f"{folder}/series", window]
            ours, theirs = timers = Timer(command, hidden), Timer(command, other)
            for _ in range(flags.calls):
                for timer in timers:
                    timer.call()
            for timer in timers:
                timer.process.communicate()
        if not math.isclose(ours.total, theirs.total, rel_tol=1e-8):
            raise SystemExit(f"{row}: squared distances sum to {ours.total} and {theirs.total}")
        now, then = (statistics.median(timer.times) for timer in timers)
        cells = Path(name).name, window, f"{now:.3g} s", f"{then:.3g} s", f"{then / now:.2f}"
        print("|", " | ".join(cells), "|", ours.ran, "|", flush=True)


if __name__ == "__main__":
    main()
