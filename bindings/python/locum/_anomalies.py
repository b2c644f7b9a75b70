"""What is odd in a series, with no window to choose."""

import operator
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._convert import table_in
from ._report import Report, parse_report
from ._resident import as_input, runtime_for
from ._runtime import Progress, Runtime, call


class Anomaly(NamedTuple):
    """Rows `start` to `end - 1`. It stands out if its score is 1 or more."""

    start: int
    end: int
    score: float
    window: int
    """The scale at which it shows best, in rows."""
    kind: str
    """One of shape, level, spike, noise and flat."""
    column: Hashable
    """Its name in a DataFrame, and otherwise its number from 0."""
    neighbor: int
    """Where a stretch starts whose surroundings are most like this one's, or -1."""
    description: str


@dataclass(frozen=True, eq=False)
class Anomalies:
    """The findings, best first."""

    anomalies: list[Anomaly]
    report: Report = field(repr=False)


def anomalies(
    series: ArrayLike,
    top: int | None = None,
    normal_until: int | None = None,
    *,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Anomalies:
    """What stands out in a series, or the `top` oddest places whether they stand out or not.

    Rows before `normal_until` are known to be normal. Each numeric column of a DataFrame is
    examined, and each series of a 2-D array, whose longer axis is time. NaN and inf are gaps.
    """
    control = call(runtime_for(runtime, series), timeout, progress)
    table, names = table_in(series)
    if names and len(names) > len(table):
        raise ValueError(f"the table has more columns than its {len(table)} rows")
    rows, report = _native.anomalies(
        control,
        as_input(table),
        None if top is None else operator.index(top),
        None if normal_until is None else operator.index(normal_until),
    )
    found = [Anomaly(*row) for row in rows]
    if names:
        found = [one._replace(column=names[row[5]]) for one, row in zip(found, rows, strict=True)]
    return Anomalies(found, parse_report(report))
