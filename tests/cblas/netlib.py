"""Runs Netlib's level-3 testers with liblocum_cblas preloaded: netlib.py TESTERS LIBRARY DEVICE.

The device "none" is an install that has lost its plugins.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The testers make 972 calls for each triple of sizes. They allow sizes up to 65.
SIZES = {"cpu:0": "0 1 2 7 17 33", "opencl:0": "2 33", "none": "2 3"}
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
        "LD_LIBRARY_PATH": f"{testers}:{Path(library).parent}",
        "ASAN_OPTIONS": "detect_leaks=0",
        "LOCUM_BACKEND": "auto" if device == "none" else device,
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
    if device == "none":
        if devices or "plain loops" not in result.stderr:
            found.append(f"cblas_{letter}gemm did not use plain loops\n{result.stderr[:2000]}")
    # The other calls are empty, or leave C as it is.
    elif set(devices) != {device} or len(devices) < calls / 2:
        found.append(f"cblas_{letter}gemm did not run on {device}\n{result.stderr[:2000]}")
    return found


def main(testers: str, library: str, device: str) -> str | None:
    with tempfile.TemporaryDirectory() as bare:
        if device == "none":
            shutil.copy(Path(library).with_name("liblocum.so.0"), bare)
            library = shutil.copy(library, bare)
        found = [faults(Path(testers), library, device, letter) for letter in "sdcz"]
    return "\n".join(fault for each in found for fault in each) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
