"""What a call did, and how it fails."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Attempt:
    """`count` tries of a variant on a device that ended alike. `code` is the driver's own."""

    device: str
    variant: str
    outcome: str
    code: int
    message: str
    seconds: float
    count: int
    remembered: bool


@dataclass(frozen=True)
class Report:
    """Which device finished a call (None if none did), and what was tried on the way."""

    kernel: str
    device: str | None
    variant: str | None
    seconds: float
    version: str
    dtype: str
    shapes: list[list[int]]
    attempts: list[Attempt]
    stages: list[dict[str, Any]]
    devices: list[dict[str, str]]
    shares: dict[str, float] = field(default_factory=dict)
    """For each device's id, the fraction of the main stage that it finished."""

    def __post_init__(self) -> None:
        if not self.shares and self.device is not None:  # A report of the first release has none.
            object.__setattr__(self, "shares", {self.device: 1.0})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"shares": {}, **state})
        self.__post_init__()


def parse_report(text: str) -> Report:
    fields = json.loads(text)
    return Report(**fields | {"attempts": [Attempt(**one) for one in fields["attempts"]]})


def combined(reports: Iterable[Report]) -> Report:
    """The first report, with the attempts and devices of all, so that every fallback is shown."""
    first, *rest = reports
    attempts: dict[Attempt, tuple[int, float]] = {}
    devices = list(first.devices)
    shares: dict[str, float] = {}
    for report in (first, *rest):
        for name, share in report.shares.items():
            shares[name] = shares.get(name, 0) + share / (1 + len(rest))
        devices += [device for device in report.devices if device not in devices]
        for attempt in report.attempts:
            kind = replace(attempt, count=0, seconds=0)
            count, seconds = attempts.get(kind, (0, 0))
            attempts[kind] = count + attempt.count, seconds + attempt.seconds
    folded = [
        replace(kind, count=count, seconds=seconds) for kind, (count, seconds) in attempts.items()
    ]
    return replace(first, attempts=folded, devices=devices, shares=shares)


class Error(Exception):
    """A failed call. `output_committed` says whether any of the caller's memory was written."""

    outcome: str
    report: Report
    output_committed: bool


class ArgumentError(Error, ValueError):
    """The arguments or settings are wrong. No device was tried."""


class DeadlineError(Error, TimeoutError):
    """The call's `timeout` passed."""


class DeviceError(Error, RuntimeError):
    """No device could finish the call. The message lists every attempt."""
