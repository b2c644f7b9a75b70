"""The runtime, and the keywords that every call takes."""

import atexit
import functools
import json
import math
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any

from . import _native
from ._hooks import LEVELS, LOGGER

Path = str | os.PathLike[str]
Progress = Callable[[float], object]
Call = tuple[_native.Runtime, float, Progress | None]


class Runtime:
    """Holds the plugins, their workers, and what is known of each device.

    Make one and keep it, or leave `runtime` out of a call for a shared one. Threads and forked
    children may use it. An option that is set wins over its LOCUM_ variable. The log goes to the
    logger "locum", at LOCUM_LOG or else the level that the logger has now.

    If `deferred`, calls on resident arrays may return before the device has finished.

    Integer and bool arrays become f64 when they enter arithmetic. With `integers` they follow
    NumPy's rules instead, and wrap.
    """

    def __init__(
        self,
        backend: str | None = None,
        *,
        strict: bool | None = None,
        threads: int | None = None,
        timeout: float | None = None,
        isolation: bool | None = None,
        plugin_path: Iterable[Path] | None = None,
        cache_dir: Path | None = None,
        cache: bool = True,
        worker_path: Path = "",
        use_environment: bool = True,
        deferred: bool = False,
        integers: bool = False,
    ) -> None:
        if isinstance(plugin_path, str | os.PathLike):
            plugin_path = [plugin_path]
        level = sum(known < LOGGER.getEffectiveLevel() for known in LEVELS)
        self._options: dict[str, object] = {
            "backend": None if backend is None else str(backend),
            "strict": None if strict is None else bool(strict),
            "threads": None if threads is None else min(operator.index(threads), 1 << 20),
            "timeout": None if timeout is None else float(timeout),
            "isolation": None if isolation is None else bool(isolation),
            "plugin_path": None if plugin_path is None else [os.fspath(one) for one in plugin_path],
            "cache_dir": None if cache_dir is None else os.fspath(cache_dir),
            "cache": bool(cache),
            "worker_path": os.fspath(worker_path),
            "use_environment": bool(use_environment),
            "deferred": bool(deferred),
            "integers": bool(integers),
            "log_level": None if use_environment and os.environ.get("LOCUM_LOG") else level,
        }
        self._native = _native.Runtime(self._options)

    def wait(self, *, timeout: float | None = None) -> None:
        """Waits for every call that has returned early. Reading a result waits by itself."""
        _native.wait(call(self, timeout))

    def __getstate__(self) -> dict[str, object]:
        return self._options

    def __setstate__(self, options: dict[str, object]) -> None:
        self._options = {"deferred": False, "integers": False, **options}
        self._native = _native.Runtime(self._options)


class _LastExitHook:
    """Stops the calls of daemon threads, which must not outlive the interpreter.

    It acts when `atexit` drops it, which is after every hook has run, because another hook may be
    waiting for one of those threads.
    """

    exiting = False  # A child of multiprocessing drops its parent's hooks without running them.

    def __call__(self) -> None:
        self.exiting = True

    def __del__(self) -> None:
        if self.exiting:
            _native.stop_other_threads()


atexit.register(_LastExitHook())


@functools.cache
def _shared() -> Runtime:
    return Runtime()


def chosen(runtime: Runtime | None) -> Runtime:
    return _shared() if runtime is None else runtime


def keeps_integers(runtime: Runtime) -> bool:
    return bool(runtime._options["integers"])


def call(
    runtime: Runtime | None, timeout: float | None = None, progress: Progress | None = None
) -> Call:
    seconds = math.inf if timeout is None else float(timeout)
    if not seconds >= 0:
        raise ValueError(f"the timeout is {timeout}, and must not be negative")
    return chosen(runtime)._native, seconds, progress


def devices(*, runtime: Runtime | None = None) -> dict[str, Any]:
    """Every device with its health, and what could not be loaded: `locum devices --json`."""
    return dict(json.loads(_native.devices(call(runtime))))


def doctor(*, runtime: Runtime | None = None, progress: Progress | None = None) -> dict[str, Any]:
    """Runs every kernel's known answers on every device: `locum doctor --json`."""
    return dict(json.loads(_native.doctor(call(runtime, None, progress))))
