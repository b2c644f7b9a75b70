"""What the extension module calls."""

import logging

from ._report import ArgumentError, DeadlineError, DeviceError, Error, parse_report

LOGGER = logging.getLogger("locum")
# For each of locum's levels, from trace to critical.
LEVELS = [5, logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL]

_ERRORS: dict[str, type[Error]] = {"bad_argument": ArgumentError, "cancelled": DeadlineError}


def log(level: int, message: str) -> None:
    LOGGER.log(LEVELS[level], "%s", message)


def error(outcome: str, message: str, report: str, output_committed: bool) -> Error:
    made = _ERRORS.get(outcome, DeviceError)(message)
    made.outcome = outcome
    made.report = parse_report(report)
    made.output_committed = output_committed
    return made
