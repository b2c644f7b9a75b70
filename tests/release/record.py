"""Wrote stored/ from release 0.1.0, commit 899239e. Nothing there may be written again.

Run it with a Python that has that commit's wheel, and name that commit's build folder:

    OLD/build/release/python/bin/python -B tests/release/record.py OLD/build/release
"""

import json
import pickle
import sys
from pathlib import Path

import package
import programs


def store(name, value):
    (programs.STORED / name).write_text(json.dumps(value, indent=1) + "\n")


def main():
    build = Path(sys.argv[1]).resolve()
    documents = programs.documents(build)
    # These lists repeat one form hundreds of times.
    del documents["doctor"]["report"]["attempts"][1:]
    del documents["doctor"]["printed"]["programs"][1:]
    store("documents.json", documents)
    store("symbols.json", programs.symbols(build))
    store("flags.json", programs.flags(build))
    objects = package.objects()
    (programs.STORED / "objects.pickle").write_bytes(pickle.dumps(objects, protocol=4))
    store("objects.json", {name: package.contents(value) for name, value in objects.items()})
    # Last, because it imports Dask, which changes how exceptions are pickled.
    store("surface.json", package.surface())


if __name__ == "__main__":
    main()
