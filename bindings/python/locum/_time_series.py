"""Matrix profiles, what they show, and search."""

import hashlib
import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import series_in
from ._report import Report, combined, parse_report
from ._resident import as_input, runtime_for
from ._runtime import Call, Progress, Runtime, call

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
_Options = tuple[int, int | None, bool, bool]


class Finding(NamedTuple):
    """A window, its nearest neighbour, and the distance between them."""

    index: int  # type: ignore[assignment]
    neighbor: int
    distance: float


class Match(NamedTuple):
    """A window, and its distance from the query."""

    index: int  # type: ignore[assignment]
    distance: float


class Regimes(NamedTuple):
    """Boundaries, the clearest first, and the corrected arc curve whose dips they are."""

    boundaries: list[int]
    arc_curve: Floats


@dataclass(frozen=True, eq=False)
class Search:
    """The distance to every window, and the best matches."""

    distance: Floats
    matches: list[Match]
    report: Report = field(repr=False)


@dataclass(frozen=True, eq=False)
class Discords:
    """The discords, farthest first, and how many windows have no neighbour and so cannot be one."""

    discords: list[Finding]
    without_neighbor: int
    report: Report = field(repr=False)


@dataclass(frozen=True, eq=False)
class Profile:
    """A row for each window, from window `first` on. No neighbour is inf and -1.

    The left and right arrays are empty unless they were asked for.
    """

    distance: Floats
    neighbor: Indices
    left_distance: Floats = field(repr=False)
    left_neighbor: Indices = field(repr=False)
    right_distance: Floats = field(repr=False)
    right_neighbor: Indices = field(repr=False)
    constant: NDArray[np.bool_] = field(repr=False)
    first: int
    window: int
    exclusion: int
    self_join: bool
    raw: bool
    report: Report = field(repr=False)
    # Of a whole self-join's samples, for `extend`. A pickle from version 0.1.0 has none.
    _digest: bytes | None = field(default=None, repr=False, kw_only=True)

    def motifs(self, count: int = 1) -> list[Finding]:
        """Up to `count` closest pairs, best first, at least a window from each other."""
        return [Finding(*row) for row in _native.findings(self, True, operator.index(count))]

    def discords(self, count: int = 1) -> list[Finding]:
        """Up to `count` windows farthest from their neighbours, at least a window apart."""
        return [Finding(*row) for row in _native.findings(self, False, operator.index(count))]

    def chains(self) -> list[list[int]]:
        """Every chain of two or more windows, longest first. It needs `left_right`."""
        return _native.chains(self)

    def regimes(self, count: int = 2) -> Regimes:
        """Cuts the series into up to `count` regimes."""
        return Regimes(*_native.regimes(self, operator.index(count)))


def _profile(fields: dict[str, Any], report: Report | None = None) -> Profile:
    fields["report"] = report or parse_report(fields["report"])
    return Profile(**fields)


def _search(found: tuple[Floats, list[tuple[int, float]], str]) -> Search:
    distance, matches, report = found
    return Search(distance, [Match(*match) for match in matches], parse_report(report))


def _options(window: int, exclusion: int | None, raw: bool, left_right: bool) -> _Options:
    exclusion = None if exclusion is None else operator.index(exclusion)
    return operator.index(window), exclusion, bool(raw), bool(left_right)


def _series_input(data: ArrayLike) -> NDArray[Any] | _native.Resident:
    return as_input(series_in(data))


def digest_of(samples: NDArray[Any]) -> bytes:
    """The same for the same values, whatever their type, and for any kind of gap."""
    values = samples.astype("<f8")
    values[values == 0] = 0  # Not -0.
    values[~np.isfinite(values)] = np.inf
    digest = hashlib.sha256(values.data)
    if samples.dtype.kind in "iu":  # The low bits, where f64 rounds them away.
        digest.update(samples[np.abs(values) >= 2**53].astype("<u2").data)
    return digest.digest()


def _samples(control: Call, series: NDArray[Any] | _native.Resident) -> NDArray[Any]:
    return series if isinstance(series, np.ndarray) else _native.read(control, series)


def _join(
    control: Call, series: ArrayLike, against: ArrayLike | None, options: _Options, many: bool
) -> list[Profile]:
    rows = as_input(series)
    columns = None if against is None else as_input(against)
    found = _native.profiles(control, rows, columns, options, many)
    if against is None:
        for fields, samples in zip(found, np.atleast_2d(_samples(control, rows)), strict=True):
            fields["_digest"] = digest_of(samples)
    return [_profile(fields) for fields in found]


def matrix_profile(
    series: ArrayLike,
    window: int,
    against: ArrayLike | None = None,
    *,
    exclusion: int | None = None,
    raw: bool = False,
    left_right: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Profile:
    """For each window of `series`, its nearest window there, or in `against`.

    Distances are z-normalised unless `raw`. In a self-join, neighbours within `exclusion` (by
    default a quarter of the window) do not count. A window with NaN or inf has no neighbour.
    """
    control = call(runtime_for(runtime, series, against), timeout, progress)
    options = _options(window, exclusion, raw, left_right)
    return _join(control, series_in(series), series_in(against), options, many=False)[0]


def matrix_profiles(
    series: ArrayLike,
    window: int,
    against: ArrayLike | None = None,
    *,
    exclusion: int | None = None,
    raw: bool = False,
    left_right: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> list[Profile]:
    """The profile of each row of `series`, in one call. Pad shorter rows with NaN.

    With `against`, row a against its row b is number a * len(against) + b.
    """
    control = call(runtime_for(runtime, series, against), timeout, progress)
    return _join(control, series, against, _options(window, exclusion, raw, left_right), many=True)


def find_discords(
    series: ArrayLike,
    window: int,
    against: ArrayLike | None = None,
    *,
    count: int = 1,
    exclusion: int | None = None,
    raw: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Discords:
    """What `matrix_profile(...).discords(count)` gives, but far sooner where they stand out."""
    control = call(runtime_for(runtime, series, against), timeout, progress)
    rows, without_neighbor, report = _native.discords(
        control,
        _series_input(series),
        None if against is None else _series_input(against),
        _options(window, exclusion, raw, False),
        operator.index(count),
    )
    return Discords([Finding(*row) for row in rows], without_neighbor, parse_report(report))


def extend(
    earlier: Profile,
    series: ArrayLike,
    *,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Profile:
    """The self-join of `series`, given that of its beginning. Only new pairs are searched.

    It raises `ArgumentError` if the beginning does not give the distances of `earlier`.
    """
    control = call(runtime_for(runtime, series), timeout, progress)
    whole = _series_input(series)
    fields = _native.extend(control, earlier, whole)
    samples = _samples(control, whole)
    known = len(earlier.distance) + earlier.window - 1
    if getattr(earlier, "_digest", None) not in (None, digest_of(samples[:known])):
        # The samples have changed, though no distance shows it, so no old neighbour is certain.
        sides = len(earlier.left_distance) > 0
        options = _options(earlier.window, earlier.exclusion, earlier.raw, sides)
        (fields,) = _native.profiles(control, whole, None, options, False)
    return _profile(fields | {"_digest": digest_of(samples)})


def profile_block(
    rows: ArrayLike,
    columns: ArrayLike,
    window: int,
    *,
    first_row: int,
    first_column: int,
    self_join: bool = True,
    exclusion: int | None = None,
    raw: bool = False,
    left_right: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> tuple[Profile, Profile]:
    """The nearest of the rows, and of the columns, within one block of a larger profile.

    The two slices start at the samples `first_row` and `first_column`. A self-join needs only the
    blocks on and above the diagonal. Otherwise the second profile is empty.
    """
    control = call(runtime_for(runtime, rows, columns), timeout, progress)
    place = operator.index(first_row), operator.index(first_column), bool(self_join)
    options = _options(window, exclusion, raw, left_right)
    of_rows, of_columns = _native.block(
        control, _series_input(rows), _series_input(columns), *place, options
    )
    return _profile(of_rows), _profile(of_columns)


def merge(parts: Iterable[Profile]) -> Profile:
    """The nearest neighbour of each row among the parts, in any order and grouping."""
    parts = list(parts)
    if not parts:
        raise ValueError("there is nothing to merge")
    return _profile(_native.merge(parts), combined(part.report for part in parts))


def search(
    series: ArrayLike,
    query: ArrayLike,
    *,
    top: int | None = 1,
    spacing: int | None = None,
    within: float | None = None,
    raw: bool = False,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Search:
    """Compares `query` with every window of `series`, and finds the `top` best matches.

    Matches are at least `spacing` rows apart, by default the query's length, and at most `within`
    from the query. `top=None` finds all of them.
    """
    control = call(runtime_for(runtime, series, query), timeout, progress)
    return _search(
        _native.search(
            control,
            _series_input(series),
            _series_input(query),
            None if top is None else operator.index(top),
            None if spacing is None else operator.index(spacing),
            None if within is None else float(within),
            bool(raw),
        )
    )


def occurrences(
    series: ArrayLike,
    profile: Profile,
    motif: Finding,
    *,
    top: int = 10,
    radius: float = 2,
    runtime: Runtime | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Search:
    """A motif's other occurrences, within `radius` times the distance of its pair."""
    control = call(runtime_for(runtime, series), timeout, progress)
    return _search(
        _native.occurrences(
            control, _series_input(series), profile, motif, operator.index(top), float(radius)
        )
    )
