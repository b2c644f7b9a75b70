"""Settings, which each call reads as it starts. Setting any other raises `NotImplementedError`."""

import sys
from types import ModuleType

from .._runtime import Runtime

STUMPY_EXCL_ZONE_DENOM: float = 4
"""In a self-join, neighbours within the window over this, rounded up, do not count."""

RUNTIME: Runtime | None = None
"""The runtime to use, in place of the shared one."""


class _Settings(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if name.startswith("STUMPY_") and name != "STUMPY_EXCL_ZONE_DENOM":
            raise NotImplementedError(f"locum.stumpy does not support config.{name}")
        super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Settings
