"""Describes the installed Python package and its objects. record.py stores this for the release."""

import dataclasses
import inspect

import locum
import numpy as np

SERIES = np.array([(7 * i * i + 3 * i) % 41 for i in range(60)], float)
SERIES[20] = np.nan
BEGINNING = 40


def _parameters(function):
    return [
        f"{one.name} {one.kind.name} "
        + ("required" if one.default is one.empty else repr(one.default))
        for one in inspect.signature(function).parameters.values()
    ]


def surface():
    """Each public name, with its parameters if it is a function, and its bases if a class."""
    found = {"dask.matrix_profile": _parameters(locum.dask.matrix_profile)}
    for name in locum.__all__:
        value = getattr(locum, name)
        if not inspect.isclass(value):
            found[name] = _parameters(value)
            continue
        found[f"{name} bases"] = [base.__name__ for base in value.__mro__]
        found[f"{name} fields"] = list(getattr(value, "__annotations__", ()))
        for member, item in vars(value).items():
            if member.startswith("_") and not member.endswith("__"):
                continue
            if inspect.isfunction(item):
                found[f"{name}.{member}"] = _parameters(item)
            elif isinstance(item, property):
                found[f"{name}.{member}"] = []
    return found


def objects():
    """One of each thing that can be pickled."""
    runtime = locum.Runtime("cpu", strict=True, threads=1)
    beginning = SERIES[:BEGINNING]
    profile = locum.matrix_profile(beginning, 5, left_right=True, runtime=runtime)
    found = {
        "runtime": runtime,
        "profile": profile,
        "raw_profile": locum.matrix_profile(beginning, 5, raw=True, runtime=runtime),
        "motifs": profile.motifs(2),
        "regimes": profile.regimes(),
        "search": locum.search(beginning, SERIES[:5], top=2, runtime=runtime),
        "stump": locum.stump(SERIES[:12], 4),
        "resident": locum.evaluate("1j * x", x=SERIES[:6].reshape(2, 3), runtime=runtime),
    }
    try:
        locum.gemm([[1.0, 2.0]], [[1.0, 2.0]], runtime=runtime)
    except locum.ArgumentError as error:
        found["error"] = error
    return found


def contents(value):
    """All that a user can read from an object, as data for JSON."""
    if isinstance(value, locum.Resident | locum.StumpResult):
        return {"elements": contents(np.asarray(value)), "report": contents(value.report)}
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist()}"
    if isinstance(value, locum.Error):
        names = ("args", "outcome", "report", "output_committed")
    elif dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif isinstance(value, list | tuple):
        return [contents(item) for item in value]
    else:
        return "a runtime" if isinstance(value, locum.Runtime) else value
    return {"type": type(value).__name__} | {name: contents(getattr(value, name)) for name in names}
