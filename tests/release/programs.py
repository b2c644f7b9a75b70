"""Describes a build's libraries and command. record.py stores this for the release."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
STORED = HERE / "stored"
LIBRARIES = ("liblocum.so.0", "liblocum_c.so.0", "liblocum_cblas.so.0")
COMMANDS = ("devices", "doctor", "eval", "gemm", "profile", "reduce", "search")

# Each writes a report, and with --json prints a document too.
COMMAND_LINES = {
    "profile": "profile x.csv --window 4 --motifs 1 --discords 1 --chains --regimes 2 --json",
    "search": "search x.csv --at 2 --window 4 --top 1 --json",
    "fallback": "reduce sum x.csv --backend cpu:7,cpu",
    "refused": "gemm x.csv x.csv --trans-a t --trans-b t",
    "devices": "devices --json",
    "doctor": "doctor --backend cpu --json",
}


def run(*command, cwd=None, **settings):
    """Runs a program without the caller's LOCUM_ variables."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LOCUM_")}
    return subprocess.run(
        command, cwd=cwd, env=inherited | settings, capture_output=True, text=True, check=False
    )


def symbols(build):
    """Inline variables ("u") are left out, since a program has its own copy of each it uses."""
    listings = {name: run("nm", "-D", "--defined-only", build / "lib" / name) for name in LIBRARIES}
    return {
        name: re.findall(r" [^u] (\S+)$", listing.stdout, re.M)
        for name, listing in listings.items()
    }


def flags(build):
    texts = {name: run(build / "bin/locum", name, "--help").stdout for name in COMMANDS}
    return {name: re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.M) for name, text in texts.items()}


def documents(build):
    """The exit status, the report and the printed JSON of each of COMMAND_LINES."""
    values = [0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7]
    found = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = "".join(f"day {day},{value}\n" for day, value in enumerate(values))
        (folder / "x.csv").write_text("time,level\n" + rows)
        for title, line in COMMAND_LINES.items():
            words = [build / "bin/locum", *line.split(), "--report", "r.json"]
            strict = str(int(title == "doctor"))
            result = run(*words, cwd=folder, OCL_ICD_VENDORS="pocl.icd", LOCUM_STRICT=strict)
            found[title] = {
                "status": result.returncode,
                "report": json.loads((folder / "r.json").read_text()),
                "printed": json.loads(result.stdout) if "--json" in line else None,
            }
    return found


def stored(name):
    return json.loads((STORED / name).read_text())
