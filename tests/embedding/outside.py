"""Helpers for building against locum in a scratch folder. LOCUM_BUILD names the build tree."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("LOCUM_BUILD", ROOT / "build/release"))


def run(*command, cwd=None, **settings):
    """Returns standard output. It fails, with all that was printed, unless the status is 0."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LOCUM_")}
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in settings.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def examples_in_the_manual(language):
    """Each fenced block in that language, with its page. C and C++ ones need a main function."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M):
            if language == "python" or "int main(" in block:
                yield page.name, block


class Outside(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="locum-outside-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    @classmethod
    def git_url(cls):
        """A repository of the sources as they are now, committed or not."""
        copy = cls.folder / "repository"
        ignored = shutil.ignore_patterns(".*", "build", "__pycache__")
        shutil.copytree(ROOT, copy, ignore=ignored)
        run("git", "init", "--quiet", "--initial-branch=main", cwd=copy)
        run("git", "add", ".", cwd=copy)
        identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
        run("git", *identity, "commit", "--quiet", "--message=Copy", cwd=copy)
        return copy.as_uri()

    def build(self, source, *options):
        """Builds a copy of a CMake project, and returns the build folder."""
        copy = shutil.copytree(source, self.folder / source.name)
        run("cmake", "-S", copy, "-B", copy / "build", "-G", "Ninja", *options)
        run("cmake", "--build", copy / "build", "--parallel", os.cpu_count())
        return copy / "build"

    def check_bundle(self, build, devices):
        """What locum_deploy installs runs after a move, through links, on its own libraries."""
        run("cmake", "--install", build, "--component", "bundle", "--prefix", self.folder / "made")
        bundle = (self.folder / "made").rename(self.folder / "a bundle")
        (self.folder / "linked").symlink_to(bundle)
        hidden = build.rename(build.with_name("hidden"))
        for name, printed in (("c_host", ""), ("kernel_host", "6\n")):
            (link := self.folder / name).symlink_to(self.folder / "linked/bin" / name)
            self.assertEqual(run(link, OCL_ICD_VENDORS="/dev/null"), printed)
        for device in devices:
            printed = run(self.folder / "kernel_host", device, OCL_ICD_VENDORS="pocl.icd")
            self.assertEqual(printed, "6\n")

        private = bundle / "lib/private"
        for file in [*bundle.glob("bin/*"), *private.glob("*.so*"), private / "locum-worker"]:
            for line in run("ldd", file).splitlines():
                self.assertRegex(line, r"a bundle/|lib(c|m|gcc_s|stdc\+\+)\.so|ld-linux|vdso")
        for name in ("locum", "TBB", "hwy", "Apache-2.0", "spdlog"):
            self.assertGreater((private / f"locum-licenses/{name}.txt").stat().st_size, 500)
        hidden.rename(build)
