"""The examples' answers, and the bytes that a driver is asked to move for them."""

import os
import runpy
from pathlib import Path

import locum
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples/arrays"


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


class Counted:
    """PoCL under the fault layer, which lists the size of each transfer."""

    def __init__(self, folder, monkeypatch):
        self.list = folder / "transfers"
        (folder / "script").write_bytes(bytes(1 << 20))
        monkeypatch.setenv("LOCUM_TEST_SCRIPT", str(folder / "script"))
        monkeypatch.setenv("LOCUM_TEST_TRANSFERS", str(self.list))
        monkeypatch.setenv("OPENCL_LAYERS", os.environ["LOCUM_TEST_FAULT_LAYER"])
        monkeypatch.setenv("OCL_ICD_VENDORS", "pocl.icd")
        self.runtime = locum.Runtime("opencl:0", strict=True)

    def upload(self, *arrays):
        uploaded = [locum.upload(array, runtime=self.runtime) for array in arrays]
        assert self.moved() >= sum(array.nbytes for array in arrays)
        return uploaded

    def moved(self):
        sizes = self.list.read_text().split()
        self.list.write_text("")
        return sum(map(int, sizes))

    def run(self, function, *arguments):
        """Its result and its bytes. A first call builds and proves the programs."""
        function(*arguments)
        self.moved()
        return function(*arguments), self.moved()


@pytest.fixture
def counted(tmp_path, monkeypatch):
    return Counted(tmp_path, monkeypatch)


def test_kmeans(counted):
    random = np.random.default_rng(1)
    truth = random.uniform(-10, 10, (16, 8))
    data = (truth[np.arange(200_000) % 16] + random.normal(size=(200_000, 8))).astype("f4")
    operands = counted.upload(data, data[:16], np.arange(16))
    centres, moved = counted.run(example("kmeans")["better_centres"], *operands)
    labels = ((data[:, None] - data[:16]) ** 2).sum(-1).argmin(1)
    expected = [data[labels == k].mean(0, "f8") for k in range(16)]
    np.testing.assert_allclose(centres.numpy(), expected, atol=1e-3)
    assert moved < 16_000  # The counts come back as 256 partial sums.


def test_mandelbrot(counted):
    xs, ys = np.linspace(-2, 0.6, 300, dtype="f4"), np.linspace(-1.2, 1.2, 250, dtype="f4")
    counts, moved = counted.run(example("mandelbrot")["escape_times"], *counted.upload(xs, ys), 100)
    z = c = xs + 1j * ys[:, None]
    expected = np.zeros(c.shape, "u2")
    for _ in range(100):
        inside = z.real**2 + z.imag**2 <= 4
        expected += inside
        z = np.where(inside, z * z + c, z)
    assert (counts.dtype, counts.device) == (np.uint16, "opencl:0")
    assert np.mean(counts.numpy() != expected) < 0.002  # Rounding tells, at the set's very edge.
    assert moved < 100 * 4000


def test_image(counted):
    image = np.random.default_rng(1).integers(0, 200, (1000, 1500), "u1")
    (bright, edges), moved = counted.run(example("image")["process"], *counted.upload(image))
    a = image.astype("u2")
    smooth = (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) // 4
    scaled = smooth.astype("f4") * (255 / int(smooth.max()))
    expected = np.where(smooth > 16, scaled, 0).clip(0, 255).astype("u1")
    np.testing.assert_array_equal(bright.numpy(), expected, strict=True)
    assert edges == (abs(expected[1:, 1:].astype("i2") - expected[:-1, :-1]) > 40).sum()
    assert moved < 32_000


def test_views_move_nothing(counted):
    (a,) = counted.upload(np.arange(24.0).reshape(2, 3, 4))
    b = a * 2
    counted.moved()
    view = np.broadcast_to(b.reshape(6, 4).T[::-2, 1:, None], (7, 2, 5, 3))
    assert (view.device, counted.moved()) == ("opencl:0", 0)
