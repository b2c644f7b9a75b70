"""locum as a source dependency: FetchContent, with clang, and without OpenCL's headers."""

import unittest

from outside import HERE, Outside, run


class Source(Outside):
    def test_fetch_content_builds_a_working_library(self):
        build = self.build(
            HERE / "host",
            f"-DLOCUM_URL={self.git_url()}",
            "-DCMAKE_C_COMPILER=clang",
            "-DCMAKE_CXX_COMPILER=clang++",
            "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON",
            "-DLOCUM_UNITY=target",
        )
        self.assertEqual(run(build / "host"), "cpu:0\n")
        self.assertEqual(run(build / "c_host"), "")
        self.assertEqual(run(build / "kernel_host"), "6\n")
        self.assertEqual(
            [plugin.name for plugin in build.rglob("locum-plugin-*")], ["locum-plugin-cpu.so"]
        )
        self.check_bundle(build, ["cpu:0"])


if __name__ == "__main__":
    unittest.main()
