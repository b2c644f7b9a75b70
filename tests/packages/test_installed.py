"""An installed wheel, on any system. LOCUM_TEST_DEVICES lists the devices that must work."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import locum
import numpy as np

DEVICES = os.environ.get("LOCUM_TEST_DEVICES", "cpu:0").split(",")


class Installed(unittest.TestCase):
    def test_each_kernel_runs_on_each_device(self):
        a = np.arange(12, dtype=np.float32).reshape(3, 4)
        series = np.tile(np.random.default_rng(1).normal(size=40).astype(np.float32), 2)
        for device in DEVICES:
            on = {"runtime": locum.Runtime(backend=device, strict=True)}
            product = locum.gemm(a, a.T, **on)
            total = locum.reduce("sum", a, **on)
            doubled = locum.evaluate("2*a", a=a, **on)
            profile = locum.matrix_profile(series, window=8, **on)
            np.testing.assert_array_equal(product, a @ a.T)
            np.testing.assert_array_equal(doubled, 2 * a)
            self.assertEqual((total.item(), profile.neighbor[0]), (66, 40))
            for result in (product, total, doubled, profile):
                self.assertEqual(result.report.device, device)

    def test_errors_cross_from_the_library(self):
        with self.assertRaisesRegex(locum.ArgumentError, "window"):
            locum.matrix_profile([1.0, 2.0], window=8)

        def give_up(_):
            raise KeyError

        with self.assertRaises(KeyError):
            locum.matrix_profile(np.sin(np.arange(20_000.0)), window=8, progress=give_up)

    def test_it_carries_the_licences(self):
        folder = Path(locum.__file__).parent / "licenses"
        libraries = ("Boost", "CLI11", "fmt", "hwy", "nanobind", "robin-map", "TBB", "ZLIB")
        for name in ("locum", *libraries):
            self.assertGreater((folder / f"{name}.txt").stat().st_size, 500, name)

    def test_the_command_runs_and_gives_its_status(self):
        command = [sys.executable, "-c", "import _locum_command as c; c.main()"]
        listing = subprocess.check_output([*command, "devices"], text=True)
        for device in DEVICES:
            self.assertIn(device, listing)
        self.assertEqual(subprocess.run([*command, "?"], capture_output=True).returncode, 2)


if __name__ == "__main__":
    unittest.main()
