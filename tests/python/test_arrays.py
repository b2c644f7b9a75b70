"""Resident arrays, what counts as an operand, and the kernels that give arrays."""

import pickle
import tracemalloc

import locum
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(1)


@pytest.fixture(scope="module", params=["cpu:0", "opencl:0"])
def device(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OCL_ICD_VENDORS", "pocl.icd")
        return request.param, locum.Runtime(request.param, strict=True)


def test_a_pipeline_stays_on_its_device(device):
    name, runtime = device
    a = RANDOM.normal(size=(9, 9))
    resident = locum.upload(a, runtime=runtime)
    product = 1 - a @ resident
    total = locum.reduce("sum", product)
    assert product.device == (None if name == "cpu:0" else name)
    assert product.report.device == total.report.device == name
    assert float(total) == pytest.approx((1 - a @ a).sum())
    assert_array_equal(pickle.loads(pickle.dumps(product)), product)
    assert not product.numpy().flags.writeable


def test_an_unpickled_resident_keeps_its_report_and_needs_no_runtime(device, monkeypatch):
    name, runtime = device
    resident = locum.upload(np.eye(2), runtime=runtime)
    product = resident @ resident
    monkeypatch.setattr(locum._runtime, "_shared", None)
    copied = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(product))))
    assert isinstance(copied, locum.Resident)
    assert (copied.report, copied.device) == (product.report, None)
    assert (copied.shape, copied.dtype) == (product.shape, product.dtype)
    assert not copied.numpy().flags.writeable
    square = copied @ resident
    assert square.report.device == name
    assert_array_equal(square, np.eye(2))


def test_every_operator_matches_numpy():
    a = RANDOM.uniform(1, 2, (3, 3))
    for text in (
        "x+2",
        "2+x",
        "x-a",
        "a-x",
        "x*1j",
        "a*x",
        "x/2",
        "2/x",
        "x**2",
        "2**x",
        "-x",
        "abs(-x)",
        "x@a",
    ):
        result = eval(text, {"x": locum.upload(a), "a": a})
        assert isinstance(result, locum.Resident), text
        assert_allclose(result, eval(text, {"x": a, "a": a}), rtol=1e-14, err_msg=text)


def test_types_promote_as_in_numpy():
    single = np.ones(3, np.float32)
    for other in (2, 2.5, 1j, np.float64(2), np.complex64(1), np.ones(3), [1, 2, 3]):
        assert locum.evaluate("a*b", a=single, b=other).dtype == (single * other).dtype
    assert locum.gemm([[1, 2]], [[3], [4]], alpha=1j).item() == 11j
    assert locum.gemm(np.eye(2, dtype="f4"), np.eye(2, dtype="c8")).dtype == np.complex64


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([1, 2, 3], 6),
        (pd.Series([1.0, 2.0], index=[5, 3]), 3),
        (pd.Series([1, None, 2], dtype="Int64"), 3),
        (np.ma.array([1, 50, 2], mask=[0, 1, 0]), 3),
        (np.arange(10)[::-3], 18),
        (np.broadcast_to(np.float32(2), (3, 4)), 24),
        (np.array([1, 2], ">f8"), 3),
        (np.array([True, True, False]), 2),
        (np.array([0.5, 2], "f2"), 2.5),
        (np.array([(1, 2.0), (3, 4.0)], "i1,f8")["f1"], 6),
        (np.float64(4), 4),
        ([], 0),
    ],
)
def test_whatever_holds_numbers_is_read_rightly(data, expected):
    assert locum.reduce("sum", data, skip_nan=True).item() == expected


def test_arrays_are_not_copied():
    big = np.ones((1000, 2000))[:, ::2].T
    tracemalloc.start()
    assert locum.reduce("sum", big) == 1e6
    locum.evaluate_into(big, "x+1", x=big)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < big.nbytes / 10
    assert big.min() == 2


def test_outputs_are_written_in_place():
    a = RANDOM.normal(size=(4, 3))
    c = np.ones((3, 3), order="F")
    assert locum.gemm_into(c, a, a, trans_a="t", beta=2).device == "cpu:0"
    assert_allclose(c, a.T @ a + 2)
    assert_allclose(locum.gemm(a.T, a, c), a.T @ a + c)
    row = np.zeros(3)
    locum.reduce_into(row, "var", a, axis=0, ddof=1)
    assert_allclose(row, a.var(axis=0, ddof=1))


def test_bad_arguments_are_ordinary_exceptions():
    frozen = np.broadcast_to(1.0, 3)
    for error, words, call in [
        (ValueError, "argmin", lambda: locum.reduce("median", [1])),
        (ValueError, "column", lambda: locum.evaluate("a+*2", a=[1.0])),
        (ValueError, "cuda", lambda: locum.Runtime("cuda")),
        (ValueError, "limit is 8", lambda: locum.upload(np.ones((1,) * 9))),
        (ValueError, "writable", lambda: locum.evaluate_into(frozen, "1")),
        (ValueError, "transpose", lambda: locum.gemm([[1]], [[1]], trans_a="x")),
        (TypeError, "no type", lambda: locum.reduce("sum", ["a"])),
        (
            TypeError,
            "output is float32",
            lambda: locum.gemm_into(np.ones((1, 1), "f4"), [[1.0]], [[1.0]]),
        ),
        (TypeError, "integer", lambda: locum.matrix_profile([1, 2, 3, 4], 3.5)),
    ]:
        with pytest.raises(error, match=words):
            call()
