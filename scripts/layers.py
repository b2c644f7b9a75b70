"""Checks that includes point one way, and that only platform/ calls the operating system."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder of the core may include itself and those before it.
CORE = ["base", "arrays", "sessions", "transfer", "devices", "dispatch", "resident", "api"]

PUBLIC = ["platform/include", "core/include", "kernels/include", "analysis/include"]
OF_THE_CORE = ["platform", "core/include", "core/internal"]
PLUGIN_HEADERS = [
    "platform",
    "core/include/locum/plugin.h",
    "core/include/locum/text.hpp",
    "core/include/locum/thread_team.hpp",
    "kernels/include/locum/tasks",
    "kernels/include/locum/group_range.h",
]

# For each folder, what its files may include besides. The longest match applies.
ALLOWED = {
    "platform": [],
    "core/include": PUBLIC[:1],
    "core/internal": PUBLIC[:2],
    **{
        f"core/src/{layer}": [*OF_THE_CORE, *(f"core/src/{x}" for x in CORE[:place])]
        for place, layer in enumerate(CORE)
    },
    "kernels/include": PUBLIC[:2],
    "kernels": OF_THE_CORE,
    "analysis/include": PUBLIC[:3],
    "analysis": [*OF_THE_CORE, "kernels"],
    "plugins/common": PLUGIN_HEADERS,
    "plugins/cpu": [*PLUGIN_HEADERS, "plugins/common"],
    "plugins/opencl": [*PLUGIN_HEADERS, "plugins/common"],
    "cli/io": ["platform", *PUBLIC],
    "cli/plot": ["platform", *PUBLIC, "cli/io"],
    "cli/commands": ["platform", *PUBLIC, "cli/io", "cli/plot"],
    "cli": ["platform", *PUBLIC],
    "bindings": ["platform", *PUBLIC],
    "bindings/java": ["bindings/c/include"],
}

# The C++ library's headers have no suffix, so any other must be named here.
PORTABLE = re.compile(
    r"(?!csignal)\w+|(stddef|stdint|jni|Python|arm_sve|zlib)\.h"
    r"|(CL|CLI|hwy|nanobind|nlohmann|oneapi|spdlog|boost/container|locum)/.*|boost/crc\.hpp"
)
# MSVC has none of these. The files that may use them test for the compiler, or speak of OpenCL C.
GNU_ONLY = re.compile(r"__builtin_\w+|__attribute__|__int128|\[\[gnu::\w+")
FOR_GNU = ("platform", "plugins/cpu/sized_sve", "kernels/include/locum/opencl_c", "kernels/user")
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)[>"]', re.MULTILINE)


def resolve(name: str, file: Path, files: set[Path]) -> Path | None:
    """The project's file that `name` means: the nearest one, or else a public header."""
    for folder in [*file.parents, *map(Path, ["kernels", "core", *PUBLIC, "bindings/c/include"])]:
        found = (folder / name).resolve()
        if found.is_relative_to(Path.cwd()) and found.relative_to(Path.cwd()) in files:
            return found.relative_to(Path.cwd())
    return None


def faults_of(file: Path, home: str, files: set[Path]) -> Iterator[str]:
    if not str(file).startswith(FOR_GNU):
        for word in GNU_ONLY.findall(file.read_text()):
            yield f"{file}: {word} belongs behind platform/compiler.hpp"
    for bracket, name in INCLUDE.findall(file.read_text()):
        included = resolve(name, file, files)
        if included is not None:
            if not str(included).startswith((home + "/", *ALLOWED[home])):
                yield f"{file}: {home} may not include {included}"
        elif bracket == "<" and home != "platform" and not PORTABLE.fullmatch(name):
            yield f"{file}: only platform/ may include <{name}>"
        elif bracket == '"' and not re.search(r"\.inc$|^embedded\.hpp$", name):
            yield f"{file}: {name} is out of its reach"


def main() -> int:
    listed = subprocess.check_output(["git", "ls-files", "*.cpp", "*.hpp", "*.h"], text=True)
    files = set(map(Path, listed.splitlines()))
    faults: list[str] = []
    for file in sorted(files):
        homes = [folder for folder in ALLOWED if file.is_relative_to(folder)]
        if homes:
            faults += faults_of(file, max(homes, key=len), files)
        elif file.parts[0] not in ("tests", "bench", "examples"):
            faults.append(f"{file}: its folder has no place in scripts/layers.py")
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
