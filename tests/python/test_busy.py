"""Calls that do not wait, and devices that share a call."""

import pickle

import locum
import numpy as np
import pytest


@pytest.mark.parametrize("pickled", [False, True])
def test_a_deferred_call_is_queued_until_it_is_waited_for(pickled):
    runtime = locum.Runtime("opencl:0", strict=True, deferred=True)
    if pickled:
        runtime = pickle.loads(pickle.dumps(runtime))
    x = locum.upload(np.arange(100.0), runtime=runtime)
    for _ in range(20):
        x = x + 1
    assert "queued" in x.report.attempts[-1].message
    runtime.wait()
    assert (x.report.device, x.report.attempts[-1].message) == ("opencl:0", "")
    np.testing.assert_array_equal(x, np.arange(20.0, 120.0))


def test_the_report_has_the_share_of_each_device():
    values = np.random.default_rng(1).normal(size=3_000_000)
    runtime = locum.Runtime("opencl:0+cpu", strict=True)
    alone = locum.reduce("sum", values, runtime=locum.Runtime("cpu", strict=True))
    shared = locum.reduce("sum", values, runtime=runtime)
    assert shared.item() == alone.item()
    assert alone.report.shares == {"cpu:0": 1}
    shares = pickle.loads(pickle.dumps(shared.report)).shares
    assert set(shares) <= {"opencl:0", "cpu:0"}
    assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
    assert shares[shared.report.device] == max(shares.values())
