"""Runs Netlib's level-3 testers with liblocum_cblas preloaded: netlib.py TESTERS LIBRARY DEVICE."""

import os
import re
import subprocess
import sys
from pathlib import Path

# The testers make 972 calls for each triple of sizes. They allow sizes up to 65.
SIZES = {"cpu:0": "0 1 2 7 17 33", "opencl:0": "2 33"}
if os.environ.get("LOCUM_TEST_LONG"):
    SIZES = dict.fromkeys(SIZES, "0 1 2 3 5 9 33 65")


def only_gemm(settings: str, sizes: str) -> str:
    settings = re.sub(
        r"(?m)^.*(NUMBER OF VALUES OF N)\n.*", rf"{len(sizes.split())} \1\n{sizes}", settings
    )
    return re.sub(r"(?m)^(cblas_.(?!gemm)\w+ +)T", r"\1F", settings)


def sanitizer_runtimes(library: str) -> list[str]:
    """A sanitized library can be preloaded only after its sanitizer."""
    needed = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    return re.findall(r"=> (\S*libasan\S*)", needed)


def faults(testers: Path, library: str, device: str, letter: str) -> list[str]:
    settings = {
        "LD_PRELOAD": ":".join([*sanitizer_runtimes(library), library]),
        "LD_LIBRARY_PATH": str(testers),
        "ASAN_OPTIONS": "detect_leaks=0",
        "LOCUM_BACKEND": device,
        "LOCUM_LOG": "debug",
    }
    result = subprocess.run(
        [testers / f"x{letter}cblat3"],
        input=only_gemm((testers / f"{letter}in3").read_text(), SIZES[device]),
        capture_output=True,
        text=True,
        env=os.environ | settings,
        check=False,
    )
    # The testers exit with 0 whatever they find.
    passed = re.findall(rf"cblas_{letter}gemm +PASSED THE", result.stdout)
    calls = sum(map(int, re.findall(r"\( *(\d+) CALLS\)", result.stdout)))
    devices = re.findall(r"gemm finished on (\S+)", result.stderr)
    print(f"cblas_{letter}gemm: {calls} calls, {len(devices)} on {set(devices)}")
    found = []
    if (
        result.returncode != 0
        or len(passed) != 3
        or re.search(r"\*{5}|FAIL|SUSPECT", result.stdout)
    ):
        found.append(result.stdout + result.stderr[-2000:])
    # The rest are empty, or leave C as it is.
    if set(devices) != {device} or len(devices) < calls / 2:
        found.append(f"cblas_{letter}gemm did not run on {device}\n{result.stderr[:2000]}")
    return found


if __name__ == "__main__":
    folder, preloaded, wanted = sys.argv[1:]
    every = [
        fault for letter in "sdcz" for fault in faults(Path(folder), preloaded, wanted, letter)
    ]
    sys.exit("\n".join(every) or None)
