"""Runs Netlib's level-3 testers with liblocum_cblas preloaded: netlib.py TESTERS LIBRARY DEVICE.

The device "none" is an install that has lost its plugins. "small" and "defaults" set no variable,
and the former has only sizes that need no runtime.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SYMBOLS = [form.format(letter) for form in ("cblas_{}gemm", "{}gemm_") for letter in "sdcz"]
# The testers make 972 calls for each triple of sizes. They allow sizes up to 65.
SIZES = {
    "cpu:0": "0 1 2 7 17 33",
    "opencl:0": "2 33",
    "blas:0": "2 33",
    "none": "2 3",
    "defaults": "1 6 15 40",
}
if os.environ.get("LOCUM_TEST_LONG"):
    SIZES = dict.fromkeys(SIZES, "0 1 2 3 5 9 33 65")
SIZES["small"] = "0 1 2 3 4 7 9"


def only_gemm(settings: str, sizes: str) -> str:
    settings = re.sub(
        r"(?m)^.*(NUMBER OF VALUES OF N)\n.*", rf"{len(sizes.split())} \1\n{sizes}", settings
    )
    return re.sub(r"(?m)^((?:cblas_.|[SDCZ])(?!(?i:gemm) )\w+ +)T", r"\1F", settings)


def sanitizer_runtimes(library: str) -> list[str]:
    """A sanitized library can be preloaded only after its sanitizer."""
    needed = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    return re.findall(r"=> (\S*libasan\S*)", needed)


def environment(testers: Path, library: str, device: str) -> dict[str, str]:
    settings = {
        "LD_PRELOAD": ":".join([*sanitizer_runtimes(library), library]),
        "LD_LIBRARY_PATH": f"{testers}:{testers.parent / 'lapack'}:{Path(library).parent}",
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    if device in ("small", "defaults"):
        # A log would change the path taken, so the loader is the witness.
        others = {name: text for name, text in os.environ.items() if not name.startswith("LOCUM_")}
        return others | settings | {"LD_DEBUG": "bindings"}
    backend = "auto" if device == "none" else device
    return os.environ | settings | {"LOCUM_BACKEND": backend, "LOCUM_LOG": "debug"}


def ran_on(device: str, symbol: str, calls: int, log: str) -> bool:
    if device in ("small", "defaults"):
        bound = re.search(rf"to \S*liblocum_cblas\S* .* symbol `{symbol}'", log)
        return bool(bound) and ("locum-plugin-cpu" in log) == (device == "defaults")
    devices = re.findall(r"gemm finished on (\S+)", log)
    print(f"{symbol}: {calls} calls, {len(devices)} on {set(devices)}")
    if device == "none":
        return not devices and "plain loops" in log
    # What a plugin's own thread asks of BLAS goes to the CPU.
    others = {"cpu:0"} if os.environ.get("CALLS_BLAS_IN") == "thread" else set()
    one_worker = device != "blas:0" or log.count("starting a worker") <= 1
    # The other calls are empty, or leave C as it is.
    return set(devices) == {device} | others and devices.count(device) >= calls / 2 and one_worker


def faults(testers: Path, library: str, device: str, symbol: str) -> list[str]:
    letter = symbol.removeprefix("cblas_")[0]
    if symbol.startswith("cblas_"):
        program, settings, name, parts = f"x{letter}cblat3", f"{letter}in3", symbol, 3
    else:
        program, settings, name, parts = f"xblat3{letter}", f"{letter}blat3.in", symbol[:-1], 2
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            [testers / program],
            input=only_gemm((testers / settings).read_text(), SIZES[device]),
            capture_output=True,
            text=True,
            env=environment(testers, library, device),
            cwd=folder,
            check=False,
        )
        summary = result.stdout + "".join(file.read_text() for file in Path(folder).glob("*.out"))
    # The testers exit with 0 whatever they find.
    passed = re.findall(rf"(?i){name} +PASSED THE", summary)
    calls = sum(map(int, re.findall(r"\( *(\d+) CALLS\)", summary)))
    found = []
    if result.returncode != 0 or len(passed) != parts or re.search(r"\*{5}|FAIL|SUSPECT", summary):
        found.append(summary + result.stderr[-2000:])
    if not ran_on(device, symbol, calls, result.stderr):
        found.append(f"{symbol} did not run on {device}\n{result.stderr[:2000]}")
    return found


def main(testers: str, library: str, device: str) -> str | None:
    with tempfile.TemporaryDirectory() as bare:
        if device == "none":
            shutil.copy(Path(library).with_name("liblocum.so.0"), bare)
            library = shutil.copy(library, bare)
        found = [faults(Path(testers), library, device, symbol) for symbol in SYMBOLS]
    return "\n".join(fault for each in found for fault in each) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
