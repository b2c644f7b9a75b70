"""Operands that are easy to misread: in-place targets, masks, non-numbers and tables."""

import operator
import pickle
from decimal import Decimal

import locum
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

A = np.array([[1.0, 2.0], [3.0, 5.0]])
LEVELS = np.random.default_rng(3).normal(size=40)
TIMES = pd.date_range("2024-03-01", periods=40, freq="5min")
LABELS = [
    TIMES,
    TIMES.tz_localize("UTC"),
    TIMES - TIMES[0],
    TIMES.to_period("min"),
    TIMES.date,
    TIMES.astype(str),
    pd.Categorical(["on", "off"] * 20),
]


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]
)
@pytest.mark.parametrize("kind", [np.array, np.float32, np.ma.array])
def test_in_place_operators_write_the_callers_array(name, kind):
    in_place = getattr(operator, "i" + name)
    resident = locum.upload(A + 1)
    for operand in (resident, pickle.loads(pickle.dumps(resident))):
        x = kind(A.copy())
        assert in_place(x, operand) is x
        assert_array_equal(x, in_place(kind(A.copy()), A + 1), strict=True)


def test_a_function_centres_its_argument_and_a_slice():
    def centre(x):
        x -= locum.reduce("mean", x)

    x = A.copy()
    centre(x[1])
    assert_array_equal(x, [[1, 2], [-1, 1]])
    counts = np.array([1, 2])
    counts += locum.reduce("sum", counts)
    assert_array_equal(counts, np.array([4, 5]), strict=True)
    with pytest.raises(TypeError, match="cast"):
        centre(counts)


def test_out_is_written_unless_it_is_resident():
    resident = locum.upload(A)
    out = np.zeros((2, 2))
    assert np.subtract(2 * A, resident, out=out, where=resident > 1) is out
    assert_array_equal(out, [[0, 2], [3, 5]])
    np.add.at(out, 0, locum.upload([1.0, 1.0]))
    assert_array_equal(out, [[1, 3], [3, 5]])
    for write in (lambda: np.add(A, 1, out=resident), lambda: np.add.at(resident, 0, 1)):
        with pytest.raises(TypeError, match="immutable"):
            write()
    assert_array_equal(resident, A)
    with pytest.warns(UserWarning, match="evaluate_into"):
        locum.evaluate("a + 1", a=A, out=out)


def test_numpy_on_the_left_gives_a_resident():
    resident = locum.upload(A)
    for left in (A, np.float64(2)):
        assert isinstance(left / resident, locum.Resident)
        assert isinstance(operator.mul(left, resident), locum.Resident)
        assert_allclose(left / resident, left / A, rtol=1e-15)
    for function in (np.sqrt, lambda x: np.add(x, A), lambda x: np.maximum(A, x)):
        assert type(function(resident)) is locum.Resident
        assert_array_equal(function(resident), function(A))
    whole = A.astype(int)
    assert np.subtract(whole, locum.upload(whole)).dtype == whole.dtype
    assert (whole - locum.upload(whole)).dtype == np.float64
    assert isinstance(A - resident, locum.Resident)
    assert np.var(A, mean=locum.reduce("mean", A)) == A.var()
    assert (np.ma.array(A, mask=A > 4) - resident).tolist() == [[0, 0], [0, None]]


def test_masks_survive_in_any_nesting():
    row = np.ma.array([1, 50, 2], mask=[0, 1, 0])
    filled = [1, np.nan, 2]
    for data, expected in [
        ([row, row], [filled, filled]),
        ((row, [4, 5, 6]), [filled, [4, 5, 6]]),
        ([[row], (row,)], [[filled], [filled]]),
        (list(row), filled),
        (np.array([1, np.ma.masked, 2], object), filled),
    ]:
        assert_array_equal(locum.upload(data), expected)


@pytest.mark.parametrize(
    "operand", [None, pd.NA, pd.NaT, {"a": 1}, {1}, len, [1, {}], [None, np.datetime64(1, "ns")]]
)
def test_what_is_no_number_is_refused(operand):
    for call in (
        lambda: locum.upload(A) + operand,
        lambda: locum.evaluate("a * b", a=A, b=operand),
        lambda: locum.reduce("sum", operand),
        lambda: locum.gemm(A, operand),
        lambda: locum.upload(operand),
        lambda: locum.search(LEVELS, operand),
    ):
        with pytest.raises(TypeError, match="number"):
            call()


def test_objects_that_are_numbers_or_gaps_are_read():
    assert_array_equal(locum.upload([Decimal("1.5"), None, pd.NA]), [1.5, np.nan, np.nan])
    assert locum.reduce("sum", [np.complex64(2j), None, 1], skip_nan=True).item() == 1 + 2j


@pytest.mark.parametrize("labels", LABELS)
def test_a_table_gives_its_one_series_or_names_the_column_in_the_way(labels):
    table = pd.DataFrame({"when": labels, "level": LEVELS})
    expected = locum.matrix_profile(LEVELS, 5).neighbor
    assert_array_equal(locum.matrix_profile(table, 5).neighbor, expected)
    assert_array_equal(locum.stump(table, 5).I_, expected)
    assert_array_equal(locum.extend(locum.matrix_profile(table[:30], 5), table).neighbor, expected)
    assert locum.search(table, table[7:12]).matches[0].index == 7
    for call in (
        lambda: locum.reduce("sum", table),
        lambda: locum.upload(table[["when"]]),
        lambda: locum.matrix_profile(table.assign(flow=1.0), 5),
    ):
        with pytest.raises((TypeError, ValueError), match="column 'when'"):
            call()


def test_a_column_of_spoiled_numbers_is_not_taken_for_labels():
    table = pd.DataFrame({"level": ["ERR", *map(str, LEVELS[1:])], "row": range(40)})
    with pytest.raises(ValueError, match="column 'level': 'ERR' is not a number"):
        locum.matrix_profile(table, 5)
