"""The devices that array tests run on, each strict and by NumPy's rules for integers."""

import os
from dataclasses import dataclass

import locum
import numpy as np
import pytest

os.environ.setdefault("RUSTICL_ENABLE", "llvmpipe")
BACKENDS = os.environ.get("LOCUM_TEST_DEVICES", "cpu opencl:pthread opencl:llvmpipe").split()


@dataclass
class Device:
    runtime: locum.Runtime
    id: str
    has_f64: bool

    @property
    def is_cpu(self):
        return self.id == "cpu:0"

    def upload(self, array):
        return locum.upload(array, runtime=self.runtime)

    def takes(self, dtype):
        return self.has_f64 or np.dtype(dtype).char not in "dD"

    def read(self, result):
        """The elements of a result that this device made, at the first try."""
        values = np.asarray(result)
        report = result.report
        assert report.device == self.id
        assert all(attempt.outcome == "ok" for attempt in report.attempts), report.attempts
        return values


@pytest.fixture(scope="session", params=BACKENDS)
def device(request):
    runtime = locum.Runtime(request.param, strict=True, integers=True)
    found = locum.upload([1], runtime=runtime).report.device
    assert found.startswith(request.param.partition(":")[0]), "a driver is missing"
    return Device(runtime, found, "llvmpipe" not in request.param)
