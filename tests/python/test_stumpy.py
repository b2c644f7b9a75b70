"""`locum.stumpy` beside STUMPY: the same call gives the same result, exception and warnings."""

import copy
import inspect
import pickle
import warnings
from functools import partial

import locum
import locum.stumpy as ours
import numpy as np
import pandas as pd
import pytest
import stumpy as theirs
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(7)
T, B, C = (RANDOM.normal(size=size) for size in (72, 50, 61))
X = RANDOM.normal(size=(4, 48))
Q = T[5:13].copy()
GAPS = T.copy()
GAPS[[20, 55]] = np.nan, np.inf
INFINITE = np.where(np.isnan(GAPS), np.inf, GAPS)
FLAT = np.r_[T[:30], np.ones(8), T[38:]]
QUIET = np.r_[T[:30], T[30:38] / 100, T[38:]]
X_GAPS, X_FLAT = X.copy(), X.copy()
X_GAPS[1, 5], X_FLAT[2, 30:38] = np.nan, 1
WAVES = np.r_[np.sin(np.arange(70) / 1.1), np.arange(70) % 5] + RANDOM.normal(size=140) / 10
P = np.asarray(locum.stump(T, 8))
LINKS = locum.stump(WAVES, 8).I_


def quiet(a, w, below=0.1):
    return np.lib.stride_tricks.sliding_window_view(a, w).std(1) < below


def outcome(script, stumpy):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = script(stumpy)
        except Exception as error:
            return type(error), None
    # NumPy warns of STUMPY's own arithmetic too.
    return result, sum(one.category is UserWarning and "'where'" not in str(one) for one in caught)


def assert_same(mine, expected):
    if isinstance(expected, type):
        assert isinstance(mine, type) and issubclass(mine, expected)
    elif isinstance(expected, tuple | list):
        assert type(mine).__name__ == type(expected).__name__
        for pair in zip(mine, expected, strict=True):
            assert_same(*pair)
    else:
        assert not isinstance(mine, type), mine
        assert isinstance(mine, np.ndarray) == isinstance(expected, np.ndarray)
        mine, expected = np.asarray(mine), np.asarray(expected)
        assert mine.flags.writeable or not expected.flags.writeable
        assert (mine.shape, mine.dtype) == (expected.shape, expected.dtype)
        assert_allclose(mine.astype(float), expected.astype(float), rtol=1e-9, atol=1e-6)


def compare(script):
    (mine, warned), (expected, they_warned) = outcome(script, ours), outcome(script, theirs)
    assert_same(mine, expected)
    assert bool(warned) == bool(they_warned)


def columns(profile):
    return type(profile).__name__ == "mparray", profile.P_, profile[:, -2], profile[3:9].I_, profile


def streamed(stream, samples):
    for sample in samples:
        stream.update(sample)
    return stream.P_, stream.I_, stream.left_P_, stream.left_I_, stream.T_


def panned(pan, updates):
    for _ in range(updates):
        pan.update()
    # Two windows that are each other's nearest tie, so their ranks are a matter of rounding.
    contrast = (
        np.sort(pan.pan(0.3, binary=False)[pan.M_[0] - pan.M_.min()]).round(1).mean().round(1)
    )
    plain = pan.pan(contrast=False, binary=False), pan.pan(3, False, False, False, False)
    return pan.M_, pan.P_, *plain, pan.pan(0.3, contrast=False), contrast, pan.PAN_.mean().round(2)


# Each line is run with `s` as either package.
CALLS = """
columns(s.stump(T, 8))
columns(s.stump(pd.Series(GAPS), np.int64(8), k=3))
columns(s.stump(list(T), 8, B, False, k=2))
s.stump(T[::-2], 8, p=1)
s.stump(T, 8, B)
s.stump(T, 8, T, False)
s.stump(T, 8, None, False)
s.stump(GAPS, 8, GAPS)
s.stump(T[:20], 8, k=12)
s.stump(T, 50)
s.stump(T, 72)
s.stump(FLAT, 8).P_
s.stump(np.ones(30), 8).P_
s.stump(QUIET, 8, T_A_subseq_isconstant=quiet).P_
s.stump(T, 8, T_A_subseq_isconstant=partial(quiet, below=0.6)).P_
s.stump(T, 8, B, False, T_B_subseq_isconstant=quiet(B, 8, 0.8)).P_
s.stump(GAPS, 8, T_A_subseq_isconstant=np.arange(65) < 15).P_
s.stump(GAPS, 8, normalize=False, p=3, k=2)
columns(s.aamp(T, 8, p=0.5))
s.aamp(T, 8, B, False)
s.stump(T.astype(int), 8)
s.stump(T.astype("f4"), 8)
s.stump(T, 8.0)
s.stump(T, 2)
s.stump(T, 73)
s.stump(T, 51, B, False)
s.stump(T, 8, k=0)
s.stump(X, 8)
s.stump(pd.DataFrame(T), 8)
s.stump(T, 8, normalize=False, T_A_subseq_isconstant=quiet)
s.stump(T, 8, T_A_subseq_isconstant=np.zeros(65))
s.stump(T, 8, T_A_subseq_isconstant=np.zeros(5, bool))
s.stump(T, 8, T_A_subseq_isconstant=lambda x, y: 0)
s.mass(Q, GAPS)
s.core.mass(pd.Series(Q), pd.Series(FLAT))
s.mass(np.ones(8), FLAT)
s.mass(GAPS[15:23], T)
s.mass(Q[:, None], T[:, None])
s.mass(Q, T, query_idx=0)
s.mass(Q, T, query_idx=5)
s.mass(Q, GAPS, *s.core.compute_mean_std(GAPS, 8))
s.mass(Q, QUIET, T_subseq_isconstant=quiet, Q_subseq_isconstant=np.array([True]))
s.mass(Q, GAPS, normalize=False, p=1)
s.mass(Q, T, normalize=False, T_subseq_isfinite=np.arange(65) > 9)
s.mass(Q, T[:5])
s.mass(Q[:2], T)
s.mass(Q, X)
s.mass(Q, T, query_idx=100)
s.mass(Q, T.astype(int))
s.match(Q, T)
s.match(Q, GAPS, max_distance=np.inf)
s.match(Q, T, max_distance=lambda D: max(np.mean(D) - np.std(D), np.min(D)), max_matches=4)
s.match(B[:8], T, max_distance=0.0)
s.match(B[:8], T, max_distance=2.0, atol=1)
s.match(Q, T, query_idx=0)
s.match(Q, T, query_idx=0, normalize=False)
s.match(Q, T, max_distance=9.0, normalize=False, p=1)
s.match(Q, QUIET, max_distance=3.0, T_subseq_isconstant=quiet)
s.match(X[:, :8], X, max_distance=4.0)
s.match(pd.DataFrame(Q), pd.DataFrame(T))
s.match(GAPS[15:23], T)
s.match(Q, T, max_distance=lambda D: 1 / 0)
s.motifs(T, P[:, 0] + np.arange(65) / 1e6)
s.motifs(T, np.arange(65) / 50, max_motifs=4, cutoff=np.inf, max_matches=None)
s.motifs(T, np.arange(65) / 50, 2, 2.2, 1.0, 3, 9)
s.motifs(T, np.arange(65) / 4, 0, 2.0, np.inf, 3, 9)
s.motifs(T, np.arange(65) / 50, 1, lambda D: 2.5, 1.0, 3, 2)
s.motifs(T, np.arange(65) / 50, 1, 6.0, 1.0, 3, 2, normalize=False, p=1)
s.motifs(QUIET, abs(np.arange(65) - 30.2), 1, 3.0, 9.0, 1 + 1, T_subseq_isconstant=quiet)[0]
s.motifs(T, P[:, 0], cutoff=0.0)
s.motifs(T, np.arange(65.0), max_motifs=0)
s.motifs(T, P[:, 0], max_matches=1)
s.motifs(T, P)
s.motifs(X, P[:, 0])
s.mstump(X, 8)
s.mstump(pd.DataFrame(X.T), 8, discords=True)
s.mstump(X, 8, include=[3, 1, 3])
s.mstump(X, 8, np.array([2]), True, normalize=False, p=1)
s.mstump(X_GAPS, 8)
s.mstump(X_GAPS, 8, normalize=False)
s.mstump(X_FLAT, 8).P_
s.mstump(X, 8, T_subseq_isconstant=[None, partial(quiet, below=0.7), None, quiet(X[3], 8, 0.7)]).P_
s.mstump(X[:1], 8)
s.mstump(X, 44)
s.mstump(T, 8)
s.mstump(X, 8, include=[7])
s.mstump(X, 8, T_subseq_isconstant=[None] * 3)
[s.subspace(X, 8, i, 30, 2) for i in range(9)]
[s.subspace(X_GAPS, 8, i, 30, 3, [3, 0], True) for i in range(9)]
[s.subspace(X_GAPS, 8, i, 30, 3, n_bit=3, normalize=False, p=1) for i in range(9)]
[s.subspace(X, 8, i, 30, 3, T_subseq_isconstant=partial(quiet, below=1)) for i in range(9)]
s.subspace(pd.DataFrame(X.T), 8, 3, 30, 9, discretize_func=np.round)
s.subspace(X, 8, 3, 45, 1)
s.mdl(X, 8, np.arange(4), np.arange(4) + 30)
s.mdl(X_FLAT, 8, [3] * 4, [30] * 4, [1], True, n_bit=4)
s.mdl(X, 8, [3] * 4, [30] * 4, discretize_func=np.round)
s.mdl(X_GAPS, 8, [3] * 4, [30] * 4, normalize=False)
s.mdl(X, 8, [3] * 4, [30] * 4, discords=True, T_subseq_isconstant=partial(quiet, below=0.9))
s.mdl(X, 8, [3] * 2, [30] * 2)
streamed(s.stumpi(B, 8), T[:60])
streamed(s.stumpi(B, 8, egress=False, k=2), GAPS[:30])
streamed(s.stumpi(pd.Series(B), 8, k=3), GAPS[:30])
streamed(s.stumpi(B, 8, normalize=False, p=1), GAPS[:30])
streamed(s.stumpi(T, 8, mp=P), B[:9])
streamed(s.stumpi(B, 8, T_subseq_isconstant_func=quiet), QUIET[20:45])[::2]
s.stumpi(T, 8, mp=P[:5])
s.stumpi(T, 8, T_subseq_isconstant_func=3)
s.stumpi(T.astype(int), 8)
s.fluss(LINKS.astype(object), 8, 3, 1)
s.fluss(LINKS, 5, 6, custom_iac=np.r_[np.full(60, 30.0), 0, np.full(72, 20.0)])
s.fluss(LINKS, 5, 3, 0, np.full(133, 30.0))
s.fluss(LINKS, 5, 0, custom_iac=np.ones(133))
s.fluss(LINKS, 5, 2, custom_iac=np.ones(5))
[s.atsc(P[:, 2], P[:, 3], j) for j in range(65)]
s.atsc(P[:, 2], P[:, 3], 65)
s.allc(P[:, 2], P[:, 3])
[s.mpdist(T, B, 8, share) for share in (-1, 0.05, 0.5, 2)]
[s.mpdist(GAPS, pd.Series(B), 8, k=k) for k in (0, 9, 100, 999, -30)]
[s.mpdist(T, B, 8, normalize=False, p=p) for p in (1, 2)]
s.mpdist(FLAT, np.r_[B, np.zeros(12)], 8, k=4)
s.mpdist(T, B, 8, 0.9, T_B_subseq_isconstant=partial(quiet, below=0.9))
s.mpdist(T, B * np.nan, 8)
s.mpdist(T, B, 51)
s.ostinato([T, B, C], 8)
s.ostinato([*X, pd.Series(T), B], 5)
s.ostinato([GAPS, B, C], 8, normalize=False)
s.ostinato([T, B, C], 8, normalize=False, p=1)
s.ostinato([T, B, C], 8, Ts_subseq_isconstant=[partial(quiet, below=0.8), None, quiet(C, 8, 0.8)])
s.ostinato([T, B], 8)[0]
s.ostinato((T, B), 8)
s.ostinato([T, B], 51)
s.snippets(WAVES, 20, 3)
s.snippets(pd.Series(WAVES), 22, 2, 0.4)
s.snippets(WAVES, 20, 2, s=15, mpdist_k=3)
s.snippets(GAPS, 12, 2, s=4, mpdist_percentage=0.5)
s.snippets(GAPS, 12, 2)
s.snippets(FLAT, 12, 2, s=7, mpdist_k=2)[:3]
s.snippets(QUIET, 12, 2, s=8, mpdist_k=2, mpdist_T_subseq_isconstant=quiet)[:3]
s.snippets(T, 12, 6, normalize=False)
s.snippets(INFINITE, 14, 2, 0.5, normalize=False, p=1)[:3]
s.snippets(T, 14, 2, 0.5, normalize=False, p=3)[:3]
s.snippets(T, 37, 2)
s.snippets(T, 12, 0)
panned(s.stimp(T, 5, 14, percentage=1), 4)
panned(s.stimp(GAPS, 9, 6, percentage=1, normalize=False), 9)
panned(s.stimp(QUIET, 7, 9, percentage=1, T_subseq_isconstant_func=quiet), 2)[:2]
[s.stimp(T, *range).M_ for range in [(), (1,), (60,), (1, 500, 7)]]
s.stimp(T).PAN_
s.core.z_norm(X_FLAT[:, 30:38], 1), s.core.z_norm(Q), s.core.rolling_window(X, 5)
""".strip().splitlines()


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setattr(ours.config, "RUNTIME", locum.Runtime("cpu", strict=True))


def script_of(line):
    return lambda stumpy: eval(line, globals() | {"s": stumpy, "pd": pd, "partial": partial})


@pytest.mark.parametrize("line", CALLS)
def test_a_call_does_what_stumpys_does(line):
    compare(script_of(line))


@pytest.mark.parametrize("denominator", [1, 2.5, np.inf])
def test_the_exclusion_follows_the_setting(denominator, monkeypatch):
    for stumpy in ours, theirs:
        monkeypatch.setattr(stumpy.config, "STUMPY_EXCL_ZONE_DENOM", denominator)
    walk = B.cumsum()
    compare(lambda s: (s.stump(walk, 8), s.mstump(X[:2].cumsum(1), 8)))
    compare(lambda s: s.match(walk[:8], walk, max_distance=3.0))
    compare(lambda s: streamed(s.stumpi(walk[:40], 8), walk[40:]))


def test_the_signatures_are_stumpys():
    def parameters(function):
        return [(one.name, one.default) for one in inspect.signature(function).parameters.values()]

    for name in set(ours.__all__) - {"config", "core", "mparray", "last_report"}:
        assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name)), name


def test_what_is_not_supported_raises():
    with pytest.raises(NotImplementedError):
        ours.mass(Q, T, np.zeros(65), np.ones(65))
    with pytest.raises(NotImplementedError):
        ours.stump(T, 8, T, T_B_subseq_isconstant=np.ones(65, bool))
    with pytest.raises(NotImplementedError):
        ours.config.STUMPY_STDDEV_THRESHOLD = 1e-3
    with pytest.raises(ValueError, match="p is"):
        ours.aamp(T, 8, p=np.inf)


@pytest.mark.filterwarnings("ignore:All-NaN")
def test_what_stumpy_overlooks_counts():
    assert_same(ours.stump(T, 8, None, True, False), theirs.aamp(T, 8))
    pan = ours.stimp(T, 8, 8, normalize=False, p=1)
    pan.update()
    assert_same(pan.P_[0], theirs.aamp(T, 8, p=1).P_)
    expected = theirs.snippets(INFINITE, 14, 2, 0.5, normalize=False)
    assert_same(ours.snippets(GAPS, 14, 2, 0.5, normalize=False), expected)


def test_a_warning_points_at_the_users_line():
    with pytest.warns(UserWarning) as caught:
        ours.aamp(T, 8, B)
    assert caught[0].filename == __file__


def test_an_estimate_is_met_by_the_exact_profile():
    pan = ours.stimp(T, 8, 8)
    pan.update()
    assert_allclose(pan.P_[0], P[:, 0].astype(float))


def test_results_survive_pickles_and_copies():
    profile = ours.stump(T, 8, k=2)
    for other in pickle.loads(pickle.dumps(profile)), copy.deepcopy(profile):
        assert type(other) is ours.mparray.mparray and other.report == profile.report
        assert_array_equal(other.I_, profile.I_)
    stream = ours.stumpi(B, 8)
    assert_same(streamed(pickle.loads(pickle.dumps(stream)), Q), streamed(stream, Q))


@pytest.mark.parametrize("line", ["s.mpdist(T, B, 8)", "s.ostinato([T, B, C], 8)", "s.match(Q, T)"])
def test_the_runtime_can_be_chosen(line):
    ours.config.RUNTIME = locum.Runtime("opencl:pthread", strict=True)
    compare(script_of(line))
    report = ours.last_report()
    assert report.device.startswith("opencl:")
    assert {(one.device, one.outcome) for one in report.attempts} == {(report.device, "ok")}
