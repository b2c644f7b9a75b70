"""The time-series functions, against STUMPY and brute force."""

import copy
import pickle
import warnings

import locum
import numpy as np
import pandas as pd
import pytest
import stumpy
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(2)
A = RANDOM.normal(size=150).cumsum()
B = RANDOM.normal(size=90).cumsum()
GAPPY = np.where(np.arange(150) == 70, np.nan, A)


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "ignore_trivial"),
    [
        (A, None, True),
        (GAPPY, None, True),
        (pd.Series(A), A, True),
        (A, B, False),
        (A, B, True),
        (A, A, False),
    ],
)
def test_stump_matches_stumpy(first, second, ignore_trivial, normalize):
    ours = locum.stump(first, 12, second, ignore_trivial, normalize)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = stumpy.stump(first, 12, second, ignore_trivial, normalize=normalize)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert_allclose(ours.P_, theirs.P_, atol=1e-5)
    assert_array_equal(ours[:, 1:], theirs[:, 1:])
    for name in ("I_", "left_I_", "right_I_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)


def test_stumps_report_survives_slices_copies_and_pickles():
    result = locum.stump(A, 12)
    for other in (
        result[:],
        result.copy(),
        copy.deepcopy(result),
        pickle.loads(pickle.dumps(result)),
    ):
        assert other.report == other[5:9].report == result.report
        assert_array_equal(other.P_, result.P_)


def test_where_a_spike_misleads_the_recurrence_brute_force_decides():
    spiky = np.where(np.arange(150) == 50, 1e9, RANDOM.uniform(size=150))
    windows = np.lib.stride_tricks.sliding_window_view(spiky, 16)
    shapes = (windows - windows.mean(1, keepdims=True)) / windows.std(1, keepdims=True)
    distances = np.linalg.norm(shapes[:, None] - shapes, axis=2)
    index = np.arange(len(shapes))
    distances[abs(index[:, None] - index) <= 4] = np.inf
    assert_allclose(locum.stump(spiky, 16).P_, distances.min(1), rtol=1e-6)


def test_stump_takes_other_norms_and_more_neighbours():
    ours = locum.stump(A, 12, normalize=False, p=1, k=2)
    theirs = stumpy.stump(A, 12, normalize=False, p=1, k=2)
    assert_allclose(ours.P_, theirs.P_)
    assert_array_equal(ours[:, 2:], theirs[:, 2:])
    with pytest.raises(NotImplementedError):
        locum.stump(A, 12, p=1)


def test_stump_takes_a_runtime_a_timeout_and_progress():
    shares = []
    runtime = locum.Runtime("opencl:pthread", strict=True)
    assert locum.stump(A, 12, runtime=runtime, progress=shares.append).report.device != "cpu:0"
    assert shares[-1] == 1
    with pytest.raises(locum.DeadlineError):
        locum.stump(A, 12, timeout=0)


def test_findings_match_stumpy():
    profile = locum.matrix_profile(A, 6, left_right=True)
    assert profile.motifs()[0].distance == profile.distance.min()
    assert profile.discords()[0].index == profile.distance.argmax()
    longest = stumpy.allc(profile.left_neighbor, profile.right_neighbor)[1]
    assert len(profile.chains()[0]) == len(longest)
    curve, boundaries = stumpy.fluss(profile.neighbor, 6, 2, excl_factor=5)
    assert profile.regimes(2).boundaries == list(boundaries)
    assert len(profile.regimes(2).arc_curve) == len(curve)


def test_search_takes_a_spacing_and_a_greatest_distance():
    found = locum.search(A, B[:12], top=None, spacing=1, within=3)
    near = np.flatnonzero(found.distance <= 3)
    assert 1 < len(near) < len(found.distance)
    assert sorted(match.index for match in found.matches) == list(near)


def test_search_and_occurrences():
    found = locum.search(A, B[:12], top=2)
    assert_allclose(found.distance, stumpy.mass(B[:12], A))
    assert found.matches[0] == (found.distance.argmin(), found.distance.min())
    repeats = np.tile(B[:30], 5) + RANDOM.normal(size=150) / 100
    profile = locum.matrix_profile(repeats, 20)
    (motif,) = profile.motifs()
    others = locum.occurrences(repeats, profile, motif, radius=10).matches
    found = sorted([motif.index, motif.neighbor, *(match.index for match in others)])
    assert found == list(range(motif.index % 30, 131, 30))


def test_extending_batching_and_merging_give_the_whole():
    whole = locum.matrix_profile(A, 12)
    blocks = [
        locum.profile_block(A[i : i + 81], A[j : j + 81], 12, first_row=i, first_column=j)
        for i, j in [(70, 70), (0, 70), (0, 0)]
    ]
    for profile in (
        locum.extend(locum.matrix_profile(A[:100], 12), A),
        locum.matrix_profiles([A[::-1], A], 12)[1],
        locum.merge(part for block in blocks for part in block),
    ):
        assert_array_equal(profile.neighbor, whole.neighbor)
        assert_allclose(profile.distance, whole.distance)


def test_extend_refuses_any_corrected_sample():
    earlier = pickle.loads(pickle.dumps(locum.matrix_profile(GAPPY[:100], 12)))
    for at in range(100):
        with pytest.raises(locum.ArgumentError, match="does not begin"):
            locum.extend(earlier, np.where(np.arange(150) == at, A + 0.01, GAPPY))


def test_extend_is_right_after_a_correction_that_keeps_every_distance():
    # The first window is 1 from [5, 0, 0] either way, but only as [4, 0, 0] is it near [2, 0, 0].
    old = np.array([6, 0, 0, 50, 90, 5, 0, 0, 50, 90, 2, 0, 0, 50, 90, 30])
    for offset in (0, 2**60):
        new = np.array([4, *old[1:], 70]) + offset
        for earlier in (
            locum.matrix_profile(old + offset, 3, raw=True),
            locum.matrix_profiles([old + offset], 3, raw=True)[0],
            locum.extend(locum.matrix_profile(old[:9] + offset, 3, raw=True), old + offset),
        ):
            extended = locum.extend(earlier, new)
            assert (extended.neighbor[10], extended.distance[10]) == (0, 2)


def test_extend_searches_only_new_pairs_when_the_same_values_change_type():
    counts = RANDOM.integers(0, 1000, 150)
    earlier = locum.matrix_profile(counts[:100], 12)
    for same in (counts, counts.astype("f4"), locum.upload(counts.astype("f8"))):
        assert "verify" in [stage["name"] for stage in locum.extend(earlier, same).report.stages]


@pytest.mark.parametrize("against", [None, B])
@pytest.mark.parametrize("raw", [False, True])
def test_discords_alone_are_those_of_the_profile(against, raw):
    options = {"raw": raw, "exclusion": 20 if against is None else None}
    found = locum.find_discords(pd.Series(GAPPY), 8, against, count=3, **options)
    assert found.discords == locum.matrix_profile(GAPPY, 8, against, **options).discords(3)
    assert (len(found.discords), found.without_neighbor) == (3, 8)
    assert found.report.kernel == "matrix_profile"
