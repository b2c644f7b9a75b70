"""No failure leaves an output changed: closed streams, full disks, failed renames, no threads."""

import itertools
import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import time
import unittest

from support import COMMAND, POCL, CommandTest, environment, walk

ADD_ONE = ["eval", "a+1", "a=a.npy", "--out", "a.npy"]
WRITERS = [
    "eval a+1 a=x.npy",
    "reduce sum x.npy",
    "gemm x.npy x.npy --trans-a t",
    "profile x.npy --window 8",
    "search x.npy --at 0 --window 8",
]
NOBODY = 65534
SANITISED = os.environ.get("LOCUM_TEST_SIZE") == "small"


class Outputs(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_npy("a.npy", [1, 2])
        self.write_npy("x.npy", walk(400))
        self.write("out", "old")

    def start(self, *words, command=COMMAND, settings=POCL, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(
            [command, *words], cwd=self.folder, env=environment(**settings), **streams | options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status, stdin=None):
        errors = process.communicate(stdin, timeout=120)[1]
        self.assertEqual(process.returncode, status, errors)
        return errors

    def await_temporary_files(self, count):
        deadline = time.monotonic() + 120
        while len(list(self.folder.glob(".locum-*"))) < count:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_untouched(self, *new_files):
        self.assertEqual((self.folder / "out").read_text(), "old")
        self.assertEqual(set(os.listdir(self.folder)), {"a.npy", "x.npy", "out", *new_files})

    def test_closed_streams_never_write_into_a_file(self):
        flags = ["--backend", "opencl:gpu,opencl:0", "--report", "r.json"]
        closings = [closed for n in (1, 2, 3) for closed in itertools.combinations(range(3), n)]
        for added, closed in enumerate(closings, 1):
            process = self.start(*ADD_ONE, *flags, preexec_fn=lambda c=closed: [*map(os.close, c)])
            self.assertEqual("warning" in self.finish(process, 0), 2 not in closed)
            self.assertEqual(self.read_npy("a.npy")[0], [1 + added, 2 + added])
            self.assertEqual(self.read_json("r.json")["device"], "opencl:0")

    def test_a_closed_stream_or_descriptor_that_is_needed_is_an_error(self):
        for closed, words, status in [
            (0, "reduce sum - --out out", 2),
            (1, "reduce sum a.npy", 1),
            (1, "reduce sum a.npy --out -", 2),
            (1, "reduce sum a.npy --out /dev/stdout", 2),
            (0, "reduce sum a.npy --out /dev/fd/3", 2),
        ]:
            flags = [*words.split(), "--report", "r.json"]
            self.finish(self.start(*flags, preexec_fn=lambda c=closed: os.close(c)), status)
            self.assertIn("Bad file descriptor", self.read_json("r.json")["error"], words)
            self.assert_untouched("r.json")

    def test_a_report_that_cannot_be_written_keeps_every_output_as_it_was(self):
        for words in WRITERS:
            result = self.locum(*words.split(), "--out", "out", "--report", "/dev/full", status=1)
            self.assertEqual(result.stderr.count("cannot write /dev/full"), 1)
            self.assert_untouched()

    def test_the_report_says_that_an_output_could_not_be_written(self):
        self.locum(*ADD_ONE, "--report", "r.json")
        keys = list(self.read_json("r.json"))
        for words in WRITERS:
            self.locum(*words.split(), "--out", "/dev/full", "--report", "r.json", status=1)
            report = self.read_json("r.json")
            self.assertEqual(list(report), [*keys, "error"])
            self.assertIn("cannot write /dev/full: No space", report["error"])
        flags = ["--out", "out", "--plot", "/dev/full", "--report", "-"]
        result = self.locum("profile", "x.npy", "--window", 8, *flags, status=1)
        self.assertIn("/dev/full", json.loads(result.stdout)["error"])
        self.assert_untouched("r.json")

    def test_a_summary_that_cannot_be_printed_keeps_the_outputs(self):
        with open("/dev/full", "w") as full:
            for words in WRITERS[3:]:
                flags = [*words.split(), "--out", "out", "--report", "r.json"]
                self.finish(self.start(*flags, stdout=full), 1)
                self.assertIn("standard output", self.read_json("r.json")["error"])
                self.assert_untouched("r.json")

    def test_a_later_rename_that_fails_puts_back_the_earlier_files(self):
        flags = ["--out", "out", "--plot", "plot", "--report", "r.json"]
        for blocked in ("r.json", "plot"):
            process = self.start("profile", "-", "--window", "3", *flags, stdin=subprocess.PIPE)
            self.await_temporary_files(3)
            (self.folder / blocked).mkdir()
            self.assertIn(f"cannot write {blocked}", self.finish(process, 1, "1\n2\n4\n3\n7\n"))
            self.assert_untouched("r.json", blocked)
            (self.folder / blocked).rmdir()
        self.assertIn("cannot write plot", self.read_json("r.json")["error"])

    def test_ctrl_c_while_one_output_is_blocked_keeps_the_others(self):
        self.write_npy("x.npy", walk(20_000))
        flags = ["--window", "8", "--out", "-", "--plot", "out", "--report", "r.json"]
        process = self.start("profile", "x.npy", *flags)
        process.stdout.read(100)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(timeout=120), 130)
        self.assertEqual(self.read_json("r.json")["error"], "interrupted")
        self.assert_untouched("r.json")

    def test_a_replaced_file_keeps_its_owner_group_and_mode(self):
        file = self.folder / "a.npy"
        owners = (
            (NOBODY, NOBODY)
            if os.geteuid() == 0
            else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
        )
        os.chown(file, *owners)
        file.chmod(0o640)
        self.locum(*ADD_ONE, "--report", "r.json")
        status = file.stat()
        self.assertEqual((status.st_uid, status.st_gid), owners)
        self.assertEqual(stat.S_IMODE(status.st_mode), 0o640)
        self.assertEqual(self.read_npy("a.npy")[0], [2, 3])
        self.assert_untouched("r.json")

    @unittest.skipIf(SANITISED, "the leak checker needs a thread")
    def test_it_computes_and_stops_where_no_thread_can_start(self):
        # The limit does not bind root, and another user may not be able to reach the build.
        build = os.path.dirname(os.path.dirname(COMMAND))
        shutil.copytree(f"{build}/lib", self.folder / "lib", symlinks=True)
        for path in (self.folder, self.folder / "a.npy"):
            path.chmod(0o777)
        options = {
            "command": shutil.copy(COMMAND, self.folder),
            "settings": {"LD_LIBRARY_PATH": str(self.folder / "lib"), "LOCUM_BACKEND": "cpu"},
            "user": NOBODY if os.geteuid() == 0 else None,
            "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NPROC, (1, 1)),
        }
        self.finish(self.start(*ADD_ONE, **options), 0)
        self.assertEqual(self.read_npy("a.npy")[0], [2, 3])
        waiting = self.start("reduce", "sum", "-", "--out", "new", stdin=subprocess.PIPE, **options)
        self.await_temporary_files(1)
        waiting.send_signal(signal.SIGINT)
        self.assertEqual(waiting.wait(timeout=120), 130)
        self.assert_untouched("lib", "locum")


if __name__ == "__main__":
    unittest.main()
