"""Python programs, pickles and reports of release 0.1.0 work with the installed package.

tests/embedding/test_wheel.py runs this with pytest.
"""

import pickle

import locum
import numpy as np
import package
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from package import BEGINNING, SERIES
from programs import STORED, stored


@pytest.fixture(scope="module")
def old():
    return pickle.loads((STORED / "objects.pickle").read_bytes())


def assert_holds(new, old, path=""):
    """`new` is `old`, but its dictionaries may have more keys."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key], f"{path}.{key}")
    elif isinstance(old, list):
        for ours, theirs in zip(new, old, strict=True):
            assert_holds(ours, theirs, f"{path}[]")
    else:
        assert new == old, path


def test_every_name_and_parameter_remains():
    def by_position(parameters):
        return [one for one in parameters if "POSITIONAL" in one]

    surface = package.surface()
    for name, released in stored("surface.json").items():
        assert set(released) <= set(surface[name]), name
        assert by_position(surface[name])[: len(by_position(released))] == by_position(released)
        added = set(surface[name]) - set(released)
        assert not [one for one in added if one.endswith(" required") and "VAR_" not in one], name


def test_pickles_open_whole_and_can_be_pickled_again(old):
    for objects in (old, pickle.loads(pickle.dumps(old))):
        contents = {name: package.contents(value) for name, value in objects.items()}
        assert_holds(contents, stored("objects.json"))


def test_unpickled_objects_still_work(old):
    profile, runtime = old["profile"], old["runtime"]
    assert profile.motifs(2) == old["motifs"]
    assert_array_equal(locum.merge([profile, profile]).neighbor, profile.neighbor)
    assert locum.reduce("sum", old["resident"], runtime=runtime).item() == 1j * SERIES[:6].sum()
    assert_array_equal(old["stump"].I_, locum.stump(SERIES[:12], 4).I_)


@pytest.mark.parametrize("name", ["profile", "raw_profile"])
def test_an_unpickled_profile_extends_but_not_over_a_corrected_sample(old, name):
    earlier = old[name]
    whole = locum.matrix_profile(SERIES, 5, raw=earlier.raw)
    assert_allclose(locum.extend(earlier, SERIES).distance, whole.distance, atol=1e-9)
    for at in range(BEGINNING):
        with pytest.raises(locum.ArgumentError, match="does not begin"):
            locum.extend(earlier, np.where(np.arange(len(SERIES)) == at, 0.123, SERIES))


def test_stored_reports_fill_todays_classes():
    for document in stored("documents.json").values():
        fields = document["report"]
        attempts = [locum.Attempt(**one) for one in fields["attempts"]]
        assert_holds(package.contents(locum.Report(**fields | {"attempts": attempts})), fields)


def test_a_released_program_gets_the_same_types_and_values():
    a = np.array([[1.0, 2.0], [3.0, 4.0]])
    resident = locum.upload(a)
    for ours, expected in [(a - resident, 0 * a), (a @ resident, a @ a), (2**resident, 2**a)]:
        assert ours.report.device == "cpu:0"
        assert_allclose(ours.numpy(), expected, rtol=1e-14)
    # These were NumPy's own arrays. They now stay on the device, and must serve as those did.
    for ours, expected in [(np.exp(resident), np.exp(a)), (a - 1 < resident, a > 0)]:
        ours[0, 0] = expected[0, 0] = 0
        assert_allclose(ours.tolist(), expected, rtol=1e-14)
        assert (ours.dtype, ours.nonzero()[0].tolist()) == (expected.dtype, [0, 1, 1])
    assert np.sum(resident) == locum.reduce("sum", [4, None, 6], skip_nan=True) == 10
    out = np.zeros((2, 2))
    assert locum.gemm_into(out, a, resident, trans_a="t").kernel == "gemm"
    locum.evaluate_into(out, "x + y", {"x": out}, y=1)
    assert_array_equal(out, a.T @ a + 1)
    with pytest.raises(TimeoutError):
        locum.matrix_profile(SERIES, 5, timeout=0)
