"""Matrix profiles, reductions, expressions, GEMM and your own kernels, on the best working device.

Kernels take NumPy arrays (without a copy), lists, pandas series and `Resident` arrays, and three
keywords: `runtime`; `timeout`, in seconds; and `progress`, a function of the share done. They
release the GIL, and stop on Ctrl-C. Every result has a `report`.
"""

from . import _native
from . import _numpy as _numpy
from ._anomalies import Anomalies, Anomaly, anomalies
from ._array import (
    evaluate,
    evaluate_into,
    gemm,
    gemm_into,
    reduce,
    reduce_expression,
    reduce_into,
    upload,
)
from ._kernel import Kernel, Launch, Local, Output
from ._neighbors import (
    DistanceProfile,
    LayeredProfile,
    distance_profile,
    multi_profile,
    nearest_neighbors,
)
from ._report import ArgumentError, Attempt, DeadlineError, DeviceError, Error, Report
from ._resident import Resident
from ._runtime import Runtime, devices, doctor
from ._stream import Stream
from ._stump import StumpResult, stump
from ._time_series import (
    Discords,
    Finding,
    Match,
    Profile,
    Regimes,
    Search,
    extend,
    find_discords,
    matrix_profile,
    matrix_profiles,
    merge,
    occurrences,
    profile_block,
    search,
)

__version__ = _native.version

__all__ = [
    "Anomalies",
    "Anomaly",
    "ArgumentError",
    "Attempt",
    "DeadlineError",
    "DeviceError",
    "Discords",
    "DistanceProfile",
    "Error",
    "Finding",
    "Kernel",
    "Launch",
    "LayeredProfile",
    "Local",
    "Match",
    "Output",
    "Profile",
    "Regimes",
    "Report",
    "Resident",
    "Runtime",
    "Search",
    "Stream",
    "StumpResult",
    "anomalies",
    "devices",
    "distance_profile",
    "doctor",
    "evaluate",
    "evaluate_into",
    "extend",
    "find_discords",
    "gemm",
    "gemm_into",
    "matrix_profile",
    "matrix_profiles",
    "merge",
    "multi_profile",
    "nearest_neighbors",
    "occurrences",
    "profile_block",
    "reduce",
    "reduce_expression",
    "reduce_into",
    "search",
    "stump",
    "upload",
]


def __getattr__(name: str) -> object:
    if name not in ("dask", "stumpy"):
        raise AttributeError(f"module 'locum' has no attribute {name!r}")
    import importlib

    return importlib.import_module(f".{name}", __name__)
