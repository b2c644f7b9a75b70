"""Several neighbours, several series and other distances, against brute force."""

import pickle

import locum
import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(3)
TABLE = RANDOM.normal(size=(3, 120)).cumsum(1)
A, B = TABLE[0], TABLE[1, :70]
MASK = RANDOM.random(109) < 0.1


def distances(first, second, window, p=None):
    """Between every two windows: raw by the power `p`, or else z-normalised."""
    a, b = (sliding_window_view(series, window) for series in (first, second))
    if p is None:
        a, b = ((x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) for x in (a, b))
    return (abs(a[:, None] - b) ** (p or 2)).sum(2) ** (1 / (p or 2))


def without_trivial(matrix):
    rows, columns = np.indices(matrix.shape[-2:])
    return np.where(abs(rows - columns) > 3, matrix, np.inf)


@pytest.mark.parametrize("p", [None, 0.5, 1, 2, 3])
@pytest.mark.parametrize("against", [None, B])
def test_neighbours_match_brute_force(p, against):
    found = locum.nearest_neighbors(A, 12, 4, against=against, raw=p is not None, p=p or 2)
    matrix = without_trivial(distances(A, A, 12, p)) if against is None else distances(A, B, 12, p)
    assert_allclose(found.distance, np.sort(matrix)[:, :4].T, atol=1e-9)
    assert_allclose(np.take_along_axis(matrix, found.neighbor.T, 1).T, found.distance, atol=1e-9)
    assert found.left is None


def test_a_mask_and_both_sides_match_brute_force():
    found = locum.nearest_neighbors(A, 12, 3, constant=MASK, left_right=True)
    marked = np.sqrt(12) * (MASK[:, None] != MASK)
    matrix = without_trivial(np.where(MASK[:, None] | MASK, marked, distances(A, A, 12)))
    assert_allclose(found.distance, np.sort(matrix)[:, :3].T, atol=1e-9)
    sides = np.minimum(found.left.distance, found.right.distance)
    assert_allclose(sides, found.distance[0], atol=1e-9)


@pytest.mark.parametrize("discords", [False, True])
@pytest.mark.parametrize("include", [[], [2]])
def test_several_series_match_brute_force(discords, include):
    found = locum.multi_profile(TABLE, 12, include=include, discords=discords)
    each = np.array([distances(row, row, 12) for row in TABLE])
    rest = np.sort(np.delete(each, include, 0), 0)[:: -1 if discords else 1]
    sums = without_trivial(np.concatenate([each[include], rest]).cumsum(0))
    assert_allclose(found.distance, sums.min(2) / [[1], [2], [3]], atol=1e-9)
    assert_array_equal(found.neighbor, sums.argmin(2))


def test_a_dataframes_columns_are_the_series_and_a_layer_has_findings():
    found = pickle.loads(pickle.dumps(locum.multi_profile(pd.DataFrame(TABLE.T), 12)))
    assert_array_equal(found.neighbor, locum.multi_profile(TABLE, 12).neighbor)
    assert found.layer(-1).discords(1)[0].index == found.distance[2].argmax()
    assert found.report.device


def test_a_query_is_compared_on_the_samples_that_it_has():
    query = np.where(np.arange(12) == 5, np.nan, A[40:52])
    expected = np.nansum(abs(sliding_window_view(A, 12) - query), 1)
    assert_allclose(locum.distance_profile(A, query, raw=True, p=1).distance, expected)
    assert locum.search(A, 3 * query + 1).matches[0].index == 40


def test_the_copy_that_is_nearest_in_time_wins():
    found = locum.nearest_neighbors(np.tile(A[:10], 8), 6, 3)
    assert_array_equal(found.neighbor[:, 35], [25, 45, 15])


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"count": 0}, locum.ArgumentError, "0 neighbours"),
        ({"p": 1}, locum.ArgumentError, "unless raw"),
        ({"constant": MASK[1:]}, locum.ArgumentError, "needs 109"),
        ({"constant": MASK.astype(int)}, TypeError, "bool"),
        ({"constant": [MASK]}, ValueError, "shape"),
    ],
)
def test_bad_options_are_refused(options, error, cause):
    with pytest.raises(error, match=cause):
        locum.nearest_neighbors(A, 12, **options)
