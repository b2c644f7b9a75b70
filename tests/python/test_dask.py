"""A matrix profile on a Dask cluster, whose workers may die."""

import os
import pickle
import signal

import locum
import locum.dask
import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal

WALK = np.random.default_rng(3).normal(size=6000).cumsum()
WALK[3000] = np.nan
WALK[4000:4100] = 1


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as made:
        yield made


def assert_same(profile, expected):
    assert_allclose(profile.distance, expected.distance, atol=1e-9)
    assert_allclose(profile.left_distance, expected.left_distance, atol=1e-9)
    # Windows that are flat, or all but one sample flat, tie.
    untied = np.r_[0:3950, 4150 : len(expected.neighbor)]
    assert_array_equal(profile.neighbor[untied], expected.neighbor[untied])


@pytest.mark.parametrize(
    "options",
    [{}, {"left_right": True, "exclusion": 1500}, {"raw": True}, {"against": WALK[2499::-1]}],
)
def test_the_answer_is_one_machines(client, options):
    profile = locum.dask.matrix_profile(client, WALK, 32, stripe=1100, **options)
    assert_same(profile, locum.matrix_profile(WALK, 32, **options))
    assert {(one.device, one.outcome) for one in profile.report.attempts} == {("cpu:0", "ok")}


def test_a_short_series_and_a_bad_window(client):
    assert list(locum.dask.matrix_profile(client, [1, 2, 3, 4, 5], 3).neighbor) == [2, -1, 0]
    with pytest.raises(ValueError, match="does not fit"):
        locum.dask.matrix_profile(client, WALK, 7000)


def test_graphs_hold_no_samples_and_each_slice_goes_out_once_at_1e8(client, monkeypatch):
    scatter, compute = client.scatter, client.compute
    lengths, graph_bytes = [], []

    def scatter_a_stand_in(samples, **keywords):
        lengths.append(len(samples))
        return scatter(WALK[:40], **keywords)

    def measure(graphs, **keywords):
        graph_bytes.append(len(pickle.dumps([dict(graph.dask) for graph in graphs])))
        assert graph_bytes[-1] < 50_000
        return compute(graphs, **keywords)

    def stop_before_the_whole_is_made(fraction):
        if fraction > 0.9999:
            raise InterruptedError

    monkeypatch.setattr(client, "scatter", scatter_a_stand_in)
    monkeypatch.setattr(client, "compute", measure)
    series = np.broadcast_to(0.0, 10**8)
    with pytest.raises(InterruptedError):
        locum.dask.matrix_profile(client, series, 32, progress=stop_before_the_whole_is_made)
    assert sum(lengths) == len(series) + 31 * (len(lengths) - 1)
    assert sum(graph_bytes) < 500_000


def test_blocks_that_are_always_lost_end_the_call(client, monkeypatch):
    compute = client.compute

    def lose(graphs, **keywords):
        futures = compute(graphs, **keywords)
        client.cancel(futures)
        return futures

    monkeypatch.setattr(client, "compute", lose)
    with pytest.raises(RuntimeError, match="lost the same blocks"):
        locum.dask.matrix_profile(client, WALK, 32)


def test_a_worker_killed_midway_changes_nothing_and_the_graph_stays_small(client):
    victims = list(client.run(os.getpid).values())[:1]
    sizes = []

    def strike(fraction):
        sizes.append(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        if fraction > 0.3 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    profile = locum.dask.matrix_profile(client, WALK, 32, stripe=250, progress=strike)
    assert not victims
    assert_same(profile, locum.matrix_profile(WALK, 32))
    assert max(sizes) < 24 * 25 / 2  # Fewer than the blocks alone.


def test_slices_that_die_with_every_worker_are_scattered_again(client):
    victims = list(client.run(os.getpid).values())

    def strike(_):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)

    profile = locum.dask.matrix_profile(client, WALK, 32, stripe=500, progress=strike)
    assert_same(profile, locum.matrix_profile(WALK, 32))
