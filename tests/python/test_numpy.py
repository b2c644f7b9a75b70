"""A resident array in code that was written for NumPy's."""

import copy
import pickle

import locum
import numpy as np
import pytest

ON_THE_DEVICE = [
    "np.exp(a)",
    "np.where(a > 0, a, b)",
    "np.clip(a, -1, 1)",
    "a.clip(max=0.5)",
    "np.maximum(a, host)",
    "host < a",
    "~(a < b) & (b != 0)",
    "a.sum(axis=0)",
    "np.mean(a, axis=(0, 2), keepdims=True)",
    "a.std(1, ddof=1)",
    "np.nanmax(a, axis=-1)",
    "a.argmin(axis=2)",
    "np.count_nonzero(a > 0, axis=1)",
    "np.linalg.norm(a, axis=1)",
    "a[1:-1]",
    "a[..., ::-2, None, 3]",
    "a[5:2]",
    "a[-1]",
    "a.T.reshape(-1, 4)",
    "a[:, ::2].reshape(2, 2, 3, 6)",
    "np.transpose(a, (1, 0, 2)).ravel()",
    "np.expand_dims(a, 1)",
    "a.astype(np.int16) // 2 % 3",
    "np.round(a)",
    "a[0] @ b[0, 0]",
    "a[0, :, 0] @ b",
    "a[::-1, ::-1, ::2] @ b[0, 1:4, ::-3]",
    "np.dot(a[0].T, np.broadcast_to(b[0, 0, :5], (3, 5)).T)",
    "a.astype(np.int8) @ b[0].T.astype(np.int8)",
    "(a > 0)[0, 0] @ (b > 0).transpose(0, 2, 1)",
]
ON_THE_HOST = [
    "np.sort(a)",
    "np.concatenate([a, b])",
    "a.cumsum(1)",
    "a[a > 0]",
    "host[a > 0]",
    "host[:1, 0, 0][a[:1, 0, 0] > 9]",
    "a[[0, 2]]",
    "a[1, 2, 3]",
    "np.sum(a)",
    "a.sum(0, np.float64)",
    "np.cbrt(a)",
    "np.sqrt(a > 0)",
    "np.add.reduce(a)",
    "np.where(a > 0)[0]",
    "a.astype(np.float16)",
    "a.astype(np.int32) << 2",
    "np.round(a, 1)",
    "np.array(a.tolist())",
    "a == None",
]


@pytest.mark.parametrize("code", ON_THE_DEVICE + ON_THE_HOST)
def test_it_gives_what_numpy_gives(device, code):
    a, b, host = np.random.default_rng(1).uniform(-4, 4, (3, 4, 5, 6)).astype("f4")
    expected = eval(code, {"np": np, "a": a, "b": b, "host": host})
    found = eval(code, {"np": np, "a": device.upload(a) * 1, "b": device.upload(b), "host": host})
    if code in ON_THE_DEVICE:
        assert found.device == (None if device.is_cpu else device.id)
        found = device.read(found)
    assert (type(found), found.dtype, found.shape) == (
        type(expected),
        expected.dtype,
        expected.shape,
    )
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(
    "code", ["a[6]", "a[0, 0, 0]", "a[::0]", "a.reshape(5)", "a.sum(2)", "np.add(a, a.T)", "a @ a"]
)
def test_a_mistake_raises_what_numpy_raises(code):
    a = np.ones((2, 3))
    with pytest.raises((IndexError, ValueError)) as expected:
        eval(code, {"np": np, "a": a})
    with pytest.raises(expected.type):
        eval(code, {"np": np, "a": locum.upload(a)})


def test_what_used_to_be_an_array_can_still_be_written():
    r = locum.upload(np.arange(3.0))
    mask, grown = r > 0, np.exp(r)
    mask[2] = False
    np.add(grown, 1, out=grown)
    assert (mask.tolist(), grown[0]) == ([False, True, False], 2)
    assert np.add(locum.upload(np.int8([100])), np.int8(100)).tolist() == [-56]
    for immutable in r, r + 1, r[1:], np.conj(r * 1j).imag:
        with pytest.raises(TypeError, match="immutable"):
            immutable[0] = 1


PROGRAMS = [
    "y = ((r > 1) + (r > 2)).sum()",
    "y = np.arange(4)[(r > 1) * (r < 5)]",
    "y = np.arange(10).reshape(5, 2)[np.argmax(m[:1], axis=1) + 1]",
    "y = big[:2] % 2",
    "y = f'{(r > 1).sum()} {r[:2]} {round((r > 1).mean(), 2)}'",
    "y = np.sqrt(r); z = y; z /= z.sum()",
    "y = np.sqrt(m); z = y[1:]; y *= 2; y = z",
    "y = np.sqrt(m) * 2; y[0][1] = 7; y.T[0, 1:] = 8; y.ravel()[-1] = 9; y[2:] += 1",
    "y = np.sqrt(r - 2); np.nan_to_num(y, copy=False)",
    "y = np.sqrt(r); np.clip(r, 0, 2, y)",
    "z = np.sqrt(r); y = copy.deepcopy(z); y[0] = 0; y = y + z",
    "y = np.concatenate([*divmod(r[:2], 2), 1 << big[1:], [m[1:].item(1, 1)]])",
    "y = np.array([(big < 2**64).all(), (big > -(2**63) - 1).all(), (big == 2**64).any()])",
    "y = np.array([mask.any(), mask.all(), mask.sum(), mask.argmax()])",
]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("program", PROGRAMS)
def test_programs_that_take_those_results_for_numpys_own(program):
    arrays = {
        "r": np.array([3.0, 1, 2, 5]),
        "m": np.arange(12.0).reshape(6, 2),
        "big": np.uint64([2**64 - 1, 3]),
        "mask": np.uint8([0, 255, 255]).view(bool),
    }
    expected = {"np": np, "copy": copy} | arrays
    found = expected | {name: locum.upload(array) for name, array in arrays.items()}
    for names in expected, found:
        exec(program, names)
    np.testing.assert_array_equal(np.asarray(found["y"]), expected["y"], strict=True)


def test_every_kernel_takes_views(device):
    walk = np.random.default_rng(1).standard_normal((300, 2)).cumsum(0).astype("f4")
    view = (device.upload(walk) * 1)[::-1, 1]
    expected = locum.matrix_profile(walk[::-1, 1].copy(), 20, runtime=device.runtime)
    found = locum.matrix_profile(view, 20)
    assert found.report.device == device.id
    np.testing.assert_array_equal(found.distance, expected.distance)
    source = """kernel void pick(global const float* x, global const uchar* keep, global float* y) {
        y[get_global_id(0)] = keep[get_global_id(0)] ? x[get_global_id(0)] : 0; }"""

    def stand_in(x, keep, y):
        y[:] = np.where(keep, x, 0)

    pick = locum.Kernel(source, "pick", stand_in=stand_in)
    for x in view, device.upload(walk).ravel()[300:]:
        done = pick((300,), x, x > 0, locum.Output((300,), "f4"))
        assert done.report.device == device.id
        (y,) = done.outputs
        np.testing.assert_array_equal(y, np.maximum(np.asarray(x), 0))


def test_a_view_is_pickled_as_its_own_elements():
    view = pickle.loads(pickle.dumps((locum.upload(np.arange(9)) > 4)[::-2]))
    assert (view.dtype, view[1:].tolist()) == (bool, [True, False, False, False])


class Foreign:
    """Another library's array, which offers nothing but DLPack."""

    def __init__(self, array, **fixed):
        self.array, self.fixed = array, fixed

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords | self.fixed)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("fixed", [{}, {"max_version": None}])
def test_dlpack_shares_host_memory_both_ways(fixed):
    result = locum.evaluate("a + 1", a=Foreign(np.arange(8, dtype="f4")[::2], **fixed))
    shared = np.from_dlpack(Foreign(result, **fixed))
    assert np.shares_memory(shared, result.numpy())
    del result
    assert (shared.dtype, shared.tolist()) == (np.float32, [1, 3, 5, 7])
    x = np.zeros(3)
    assert np.shares_memory(locum._convert.as_array(Foreign(x, **fixed)), x)
