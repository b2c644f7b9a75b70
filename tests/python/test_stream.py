"""`locum.Stream`, against brute force."""

import copy
import pickle

import locum
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

SERIES = np.random.default_rng(1).normal(size=150).cumsum()


@pytest.mark.parametrize("p", [1, 2, 3.5])
def test_raw_distances_of_any_order(p):
    series = SERIES.copy()
    series[[40, 90]] = 1e9, np.nan
    stream = locum.Stream(8, None, neighbors=3, exclusion=5, raw=True, p=p)
    stream.extend(series)
    windows = sliding_window_view(series, 8)
    pairs = (np.abs(windows[:, None] - windows) ** p).sum(-1) ** (1 / p)
    rows = np.arange(len(windows))
    pairs[np.isnan(pairs) | (np.abs(rows[:, None] - rows) <= 5)] = np.inf
    np.testing.assert_allclose(stream.distance, np.sort(pairs)[:, :3], rtol=1e-9)
    earlier = np.where(rows < rows[:, None], pairs, np.inf)
    np.testing.assert_allclose(stream.left_distance, earlier.min(1), rtol=1e-9)


def test_a_resumed_or_copied_stream_goes_on_as_the_first_does():
    profile = locum.matrix_profile(SERIES[:60], 8, left_right=True)
    resumed, fed = locum.Stream(8, 60), locum.Stream(8, 60)
    resumed.resume(SERIES[:60], profile.distance, profile.neighbor, profile.left_neighbor)
    fed.extend(SERIES[:70])
    resumed.extend(SERIES[60:70])
    streams = [resumed, pickle.loads(pickle.dumps(fed)), copy.deepcopy(fed)]
    distance, neighbor = fed.extend(SERIES[70:100])
    assert fed.first == 40
    for stream in streams:
        last = [stream.push(sample) for sample in SERIES[70:100]][-1]
        assert last == (92, neighbor[-1], distance[-1])
        assert np.array_equal(stream.samples, SERIES[40:100])
        assert np.array_equal(stream.neighbor, fed.neighbor)
        assert np.array_equal(stream.left_neighbor, fed.left_neighbor)
        np.testing.assert_allclose(stream.distance, fed.distance, rtol=1e-9)


def test_windows_marked_as_constant_match_each_other():
    stream = locum.Stream(9, 100)
    found = [stream.push(sample, at in (20, 50)) for at, sample in enumerate(SERIES[:51])]
    assert found[20].distance == 3
    assert found[50] == (42, 12, 0)
    assert list(np.flatnonzero(stream.constant)) == [12, 42]


def test_bad_input_and_timeouts_raise():
    with pytest.raises(locum.ArgumentError, match="shorter than the window"):
        locum.Stream(8, 4)
    stream = locum.Stream(8, None)
    for samples in (np.ones((9, 2)), [1j]):
        with pytest.raises(ValueError, match="one dimension of real numbers"):
            stream.extend(samples)
    with pytest.raises(locum.DeadlineError):
        stream.extend(SERIES, timeout=0)
    assert len(stream.samples) == len(stream.distance) == 0
