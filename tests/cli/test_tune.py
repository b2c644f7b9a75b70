"""`locum tune`. tests/tuning has the search itself."""

import unittest

from support import CommandTest


class Tune(CommandTest):
    def test_the_cpu_has_nothing_to_tune(self):
        arguments = "tune", "--backend", "cpu", "--seconds", 99.5, "--report", "r.json"
        output = self.locum(*arguments, LOCUM_CACHE_DIR=str(self.folder / "cache")).stdout
        self.assertRegex(output, r"^cpu:0 \(.*\) is left as it is.\nNo device has shapes to tune.")
        report = self.read_json("r.json")
        self.assertEqual((report["kernel"], report["devices"][0]["id"]), ("tune", "cpu:0"))

    def test_what_cannot_work_is_refused(self):
        for seconds in "0", "-1", "nan", "1e30":
            self.refused("tune", f"--seconds={seconds}", naming="must be above 0")
        self.refused("tune", "--seconds", "soon", naming="--seconds")
        cache = self.folder / self.write("file", "not a folder")
        self.refused("tune", naming="cannot be written", LOCUM_CACHE_DIR=str(cache))
        absent = self.locum("tune", "--backend=cpu:7", status=3, LOCUM_CACHE_DIR=str(self.folder))
        self.assertIn("cpu:7: no such device", absent.stderr)


if __name__ == "__main__":
    unittest.main()
