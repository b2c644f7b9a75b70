"""The command on Windows: names, binary pipes, whole outputs, and Ctrl-C."""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import COMMAND, CommandTest, environment, walk

NAME = "données 数据 😀"

# Runs on a console of its own, so that the Ctrl-C reaches no other process.
PRESS_CTRL_C = """
import ctypes, glob, signal, subprocess, sys, time
signal.signal(signal.SIGINT, lambda *_: None)
pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
command = subprocess.Popen(sys.argv[1:], **pipes)
while not glob.glob(".locum-*") and command.poll() is None:
    time.sleep(0.01)
time.sleep(1)
ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)
sys.exit(command.wait(60))
"""


class Windows(CommandTest):
    def test_names_may_be_in_any_script(self):
        self.write(f"{NAME}.csv", f"time,{NAME}\n1,2\n2,4\n3,3\n4,9\n")
        flags = ["--window", 3, "--column", NAME, "--out", f"{NAME}.npy"]
        self.locum("profile", f"{NAME}.csv", *flags)
        self.assertEqual(sorted(os.listdir(self.folder)), [f"{NAME}.csv", f"{NAME}.npy"])
        self.refused("reduce", "sum", f"no {NAME}", naming=f"no {NAME}")

    def test_paths_may_be_long(self):
        folder = self.folder / ("a" * 150) / ("b" * 150)
        marked = Path(f"\\\\?\\{folder}")
        marked.mkdir(parents=True)
        self.addCleanup(shutil.rmtree, marked.parent)
        (marked / "a.csv").write_text("1\n2\n")
        for _ in range(2):
            self.locum("eval", "2*a", f"a={folder / 'a.csv'}", "--out", folder / "b.npy")
        self.assertEqual(self.locum("reduce", "sum", folder / "b.npy").stdout, "6\n")

    def test_it_runs_from_a_folder_in_any_script(self):
        (self.folder / NAME).mkdir()
        for pattern in ("locum.exe", "liblocum.dll", "locum-*"):
            for file in Path(COMMAND).parent.glob(pattern):
                shutil.copy(file, self.folder / NAME)
        listing = subprocess.check_output([self.folder / NAME / "locum.exe", "devices"])
        self.assertRegex(listing.decode(), r"cpu:0[^$]*opencl:0")

    def test_pipes_are_binary(self):
        values = [10.0, 13.0, 26.0, *(memoryview(b"\r\n\x1a\n\r\n\0@").cast("d"))]
        data = (self.folder / self.write_npy("a.npy", values)).read_bytes()
        words = [COMMAND, "eval", "1*a", "a=-", "--out", "-"]
        self.write("b.npy", subprocess.check_output(words, input=data, env=environment()))
        self.assertEqual(self.read_npy("b.npy")[0], values)

    def test_no_output_replaces_an_input_by_another_spelling(self):
        self.write("a.csv", "1\n2\n4\n3\n")
        for name in ("A.CSV", ".\\a.csv", self.folder / "a.csv"):
            self.refused("profile", "a.csv", "--window", 3, "--out", name, naming="another name")

    def test_an_array_may_be_updated_in_place(self):
        self.locum("eval", "2*a", "a=" + self.write_npy("a.npy", [1, 2]), "--out", "a.npy")
        self.assertEqual(self.read_npy("a.npy")[0], [2, 4])
        self.assertEqual(os.listdir(self.folder), ["a.npy"])

    def test_a_closed_pipe_ends_cleanly_with_a_report(self):
        self.write_npy("a.npy", walk(100_000))
        words = [COMMAND, "eval", "2*a", "a=a.npy", "--report", "r.json"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE) as process:
            process.stdout.read(10_000)
            process.stdout.close()
            self.assertEqual(process.wait(timeout=60), 1)
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.npy", "r.json"])

    def test_ctrl_c_stops_it_computing_reading_or_writing_and_keeps_the_output(self):
        self.write_npy("long.npy", walk(1000) * 3000)
        self.write("out", "old")
        for words in (
            "profile long.npy --window 8 --backend cpu --out out",
            "reduce sum - --out out",
            "eval 2*a a=long.npy --out -",
        ):
            driver = [sys.executable, "-c", PRESS_CTRL_C, COMMAND, *words.split()]
            result = subprocess.run(
                [*driver, "--report", "r.json"],
                cwd=self.folder,
                creationflags=subprocess.CREATE_NO_WINDOW,
                timeout=120,
                check=False,
            )
            self.assertEqual(result.returncode, 130, words)
            self.assertEqual((self.folder / "out").read_text(), "old")
            self.assertEqual(sorted(os.listdir(self.folder)), ["long.npy", "out", "r.json"])
            (self.folder / "r.json").unlink()


if __name__ == "__main__":
    unittest.main()
