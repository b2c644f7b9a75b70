"""Living in a Python process: the log, errors, threads, Ctrl-C and multiprocessing."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time

import locum
import numpy as np
import pytest

WALK = np.random.default_rng(1).normal(size=3000).cumsum()
ENDLESS = np.resize(WALK, 5_000_000)


def test_a_fallback_is_logged_and_reported(caplog):
    with caplog.at_level(logging.WARNING, "locum"):
        report = locum.reduce("sum", WALK, runtime=locum.Runtime("cpu:7")).report
    assert [one.outcome for one in report.attempts] == ["unsupported", "ok"]
    assert [(one.name, one.levelname) for one in caplog.records] == [("locum", "WARNING")]


def test_a_failure_carries_its_report_even_when_pickled():
    with pytest.raises(RuntimeError, match="no such device") as caught:
        locum.reduce("sum", WALK, runtime=locum.Runtime("cpu:7", strict=True))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.outcome, error.report.device, error.output_committed) == (
        "unsupported",
        None,
        False,
    )


def test_devices_and_doctor():
    runtime = locum.Runtime("cpu", strict=True)
    assert locum.devices(runtime=runtime)["devices"][0]["id"] == "cpu:0"
    assert locum.doctor(runtime=runtime)["healthy"]


def test_progress_and_timeout():
    seen = []
    locum.matrix_profile(WALK, 8, progress=seen.append)
    assert seen[-1] == 1
    with pytest.raises(TimeoutError):
        locum.matrix_profile(ENDLESS, 8, timeout=0.2)
    with pytest.raises(ZeroDivisionError):
        locum.matrix_profile(ENDLESS, 8, progress=lambda _: 1 / 0)


def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_call():
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        locum.matrix_profile(ENDLESS, 8, timeout=60)
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("handler", "raised"),
    [(signal.default_int_handler, KeyboardInterrupt), (lambda *_: sys.exit(), SystemExit)],
)
@pytest.mark.parametrize(
    ("backend", "series"), [("cpu:7,cpu", ENDLESS), ("cpu:7,cpu", WALK[:20]), ("cpu:7", WALK)]
)
def test_a_signal_handled_within_the_log_stops_the_call(handler, raised, backend, series):
    def interrupt(_):
        signal.raise_signal(signal.SIGINT)

    runtime = locum.Runtime(backend, strict=True)
    previous = signal.signal(signal.SIGINT, handler)
    logging.getLogger("locum").addFilter(interrupt)
    start = time.monotonic()
    try:
        with pytest.raises(raised):
            locum.matrix_profile(series, 8, runtime=runtime, timeout=10)
    finally:
        logging.getLogger("locum").removeFilter(interrupt)
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - start < 10


def profile_on(runtime):
    return locum.matrix_profile(WALK, 16, runtime=runtime)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_after_first_use(method):
    expected = profile_on(None)
    with multiprocessing.get_context(method).Pool(2) as pool:
        for profile in pool.map(profile_on, [None, locum.Runtime(threads=1)]):
            assert profile.motifs(3) == expected.motifs(3)
