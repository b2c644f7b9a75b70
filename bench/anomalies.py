"""Scores `locum anomalies` on labelled series, and times it.

python bench/anomalies.py DATA [--only ucr nab times] [--backend opencl:gpu] [--command PATH]

DATA holds ucr/series.npz with ucr/labels.csv (name, normal_until, start, end), nab/*.csv with
Numenta's nab/combined_windows.json, and physionet/pressure.npy and physionet/ecg.npy.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SLACK = 100  # The archive's rule: a finding's middle lies within this many rows of the anomaly.


@dataclass
class Command:
    path: Path
    backend: str

    def run(self, file: Path, *flags: object) -> dict[str, Any]:
        words = [self.path, "anomalies", file, "--json", "--backend", self.backend, *flags]
        done = subprocess.run(list(map(str, words)), capture_output=True, check=True)
        found: dict[str, Any] = json.loads(done.stdout)
        report = found["report"]
        if any(attempt["outcome"] != "ok" for attempt in report["attempts"]):
            raise RuntimeError(f"a device failed: {report['attempts']}")
        return found


def score_ucr(command: Command, data: Path) -> None:
    series = np.load(data / "ucr/series.npz")
    labels = list(csv.DictReader((data / "ucr/labels.csv").read_text().splitlines()))
    print("| Told | First finding is right | And stands out | Missed |\n|---|---|---|---|")
    for told in (False, True):
        missed, clear = [], 0
        for row in labels:
            with tempfile.TemporaryDirectory() as folder:
                np.save(file := Path(folder, "series.npy"), series[row["name"]])
                flags = ["--normal-until", row["normal_until"]] if told else []
                [best] = command.run(file, "--top", 1, *flags)["anomalies"]
            middle = (best["start"] + best["end"]) / 2
            if int(row["start"]) - SLACK <= middle <= int(row["end"]) + SLACK:
                clear += best["score"] >= 1
            else:
                missed.append(row["name"].partition("_")[0])
        right = f"{len(labels) - len(missed)} of {len(labels)}"
        what = "The normal beginning" if told else "Nothing"
        print(f"| {what} | {right} | {clear} | {' '.join(missed)} |", flush=True)


def score_nab(command: Command, data: Path) -> None:
    labels = json.loads((data / "nab/combined_windows.json").read_text())
    spans_of = {Path(name).name: spans for name, spans in labels.items()}
    print("| Series | Labelled spans | Found | Other findings |\n|---|---|---|---|")
    for file in sorted((data / "nab").glob("*.csv")):
        spans = [(first[:19], last[:19]) for first, last in spans_of[file.name]]
        hits = [
            {span for span in spans if one["label"] <= span[1] and span[0] <= one["last_label"]}
            for one in command.run(file)["anomalies"]
        ]
        found = len(set().union(*hits))
        print(f"| `{file.stem}` | {len(spans)} | {found} | {hits.count(set())} |")


def time_runs(command: Command, data: Path) -> None:
    print("| Series | Samples | Whole command | Shares |\n|---|---|---|---|")
    for name in ("pressure", "ecg"):
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 20:
            start = time.perf_counter()
            found = command.run(data / f"physionet/{name}.npy", "--column", 1)
            seconds.append(time.perf_counter() - start)
        # The first run also compiles and proves the device's programs.
        median = statistics.median(seconds[1:] or seconds)
        print(f"| {name} | {found['samples']} | {median:.2f} s | {found['report']['shares']} |")


def main() -> None:
    tables = {"ucr": score_ucr, "nab": score_nab, "times": time_runs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--backend", default="cpu", help="one device, such as opencl:gpu")
    parser.add_argument("--command", type=Path, default=Path("build/release/bin/locum"))
    options = parser.parse_args()
    for name in options.only:
        tables[name](Command(options.command, options.backend), options.data)
        print()


if __name__ == "__main__":
    main()
