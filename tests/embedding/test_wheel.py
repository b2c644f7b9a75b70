"""Builds a wheel from a git URL, installs it, and runs the Python tests and examples on that."""

import re
import sys
import unittest

from outside import BUILD, ROOT, Outside, examples_in_the_manual, run

PYTHON = BUILD / "python/bin"


class Wheel(Outside):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(sys.executable, "-m", "venv", PYTHON.parent)
        pip = [PYTHON / "pip", "--quiet"]
        # The same compiler commands as this build's, so that most of them are in the cache.
        ours = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
        settings = ["build-dir=build/wheel", f"cmake.define.LOCUM_WERROR={ours['LOCUM_WERROR']}"]
        run(
            *pip,
            "wheel",
            "--no-deps",
            "--wheel-dir",
            cls.folder,
            f"git+{cls.git_url()}",
            *(f"--config-settings={setting}" for setting in settings),
            CXX=ours["CMAKE_CXX_COMPILER"],
            CMAKE_CXX_COMPILER_LAUNCHER=ROOT / "scripts/cached",
        )
        (wheel,) = cls.folder.glob("*.whl")
        run(*pip, "install", "--force-reinstall", "--no-deps", wheel)
        run(*pip, "install", "--no-compile", f"{wheel}[dask]", "pytest", "pandas", "stumpy")

    def test_the_command_and_all_that_it_needs_are_inside(self):
        self.assertRegex(
            run(PYTHON / "locum", "devices", OCL_ICD_VENDORS="pocl.icd"), r"cpu:0[^$]*opencl:0"
        )
        for plugin in ("cpu", "opencl"):
            (file,) = PYTHON.parent.rglob(f"locum/lib/locum-plugin-{plugin}.so")
            for line in run("ldd", file).splitlines():
                self.assertRegex(
                    line, r"site-packages/locum/lib|lib(c|m|gcc_s|stdc\+\+)\.so|ld-linux|vdso"
                )

    def test_the_package(self):
        run(
            PYTHON / "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            ROOT / "tests/python",
            ROOT / "tests/release/test_package.py",
            cwd=self.folder,
            NUMBA_DISABLE_JIT=1,
            LOCUM_TEST_FAULT_LAYER=BUILD / "bin/fault_layer.so",
        )

    def test_the_manuals_examples(self):
        examples = list(examples_in_the_manual("python"))
        self.assertTrue(examples)
        for page, text in examples:
            with self.subTest(page):
                (self.folder / "example.py").write_text(text)
                run(PYTHON / "python", "example.py", cwd=self.folder)


if __name__ == "__main__":
    unittest.main()
