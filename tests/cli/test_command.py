"""What every command shares: statuses, reports, devices, the terminal and Ctrl-C."""

import os
import pty
import re
import select
import signal
import subprocess
import unittest

from support import COMMAND, MESA, POCL, CommandTest, environment, walk

STEAM = ("--column", "steam flow", "--window", 640, "--motifs", 1, "--discords", 1)


class Statuses(CommandTest):
    def test_bad_usage_and_input_name_their_cause(self):
        short = self.write(
            "short.csv", "time,level\n" + "".join(f"t{i},{i % 3}\n" for i in range(9))
        )
        self.refused("profile", short, "--window", 10, naming="does not fit")
        self.refused("profile", short, "--window", 2, naming="at least 3")
        self.refused("profile", short, "--window", "4.5", naming="whole number")
        self.refused("profile", short, naming="--window")
        self.refused("profile", short, "--window", 3, "--column", "depth", naming="depth")
        self.refused("profile", short, "--window", 3, "--backend", "cuda", naming="cpu, opencl")
        self.refused("profile", short, "--window", 3, "--out", "absent/out.csv", naming="absent")
        self.refused("profile", short, "--window", 3, naming="LOCUM_THREADS", LOCUM_THREADS="many")
        self.refused("profile", "absent.csv", "--window", 3, naming="absent.csv")
        self.refused(
            "profile",
            self.write("cut.npy", b"\x93NUMPY\1\0\x76\0{'de"),
            "--window",
            3,
            naming="header",
        )
        self.refused("prophile", naming="prophile")

    def test_no_device_is_status_3_with_a_report_and_no_output(self):
        series = self.write_series("walk.txt", walk(50))
        flags = (
            "--window",
            8,
            "--out",
            "out.csv",
            "--report",
            "report.json",
            "--backend",
            "opencl",
        )
        result = self.locum("profile", series, *flags, status=3, LOCUM_STRICT="1", **MESA)
        self.assertIn("no f64", result.stderr)
        report = self.read_json("report.json")
        self.assertIsNone(report["device"])
        self.assertEqual([one["outcome"] for one in report["attempts"]], ["unsupported"])
        self.assertIn("llvmpipe", " ".join(device["name"] for device in report["devices"]))
        self.assertEqual(sorted(os.listdir(self.folder)), ["report.json", "walk.txt"])

    def test_bad_input_has_a_report_too(self):
        self.locum("profile", "absent.csv", "--window", 3, "--report", "report.json", status=2)
        self.assertEqual(self.read_json("report.json")["kernel"], "matrix_profile")


class Devices(CommandTest):
    def test_every_listed_id_selects_its_device(self):
        series = self.write_npy("walk.npy", walk(50), "f4")
        devices = self.json("devices", RUSTICL_ENABLE="llvmpipe")["devices"]
        self.assertGreaterEqual(len(devices), 3)
        self.assertEqual({device["f64"] for device in devices}, {True, False})
        for device in devices:
            flags = ("--window", 8, "--backend", device["id"].upper(), "--report", "report.json")
            self.locum("profile", series, *flags, RUSTICL_ENABLE="llvmpipe", LOCUM_STRICT="1")
            self.assertEqual(self.read_json("report.json")["device"], device["id"])

    def test_a_plugin_that_does_not_load_is_listed_with_the_reason(self):
        self.write("libbroken.so", "x" * 200)
        listing = self.locum("devices", LOCUM_PLUGIN_PATH=str(self.folder), **POCL).stdout
        self.assertRegex(listing, "skipped broken.*invalid ELF header")

    def test_doctor_finds_a_fault_and_says_what_stands_in(self):
        self.assertIn("No fault", self.locum("doctor", "--backend", "cpu", LOCUM_STRICT="1").stdout)
        broken = POCL | {"POCL_EXTRA_BUILD_FLAGS": "-DF64=@ -Dreceipt=@ -Werror"}
        table = self.locum("doctor", "--backend", "opencl", status=1, **broken).stdout
        self.assertRegex(table, r"opencl:0 +tuned build_failed \[\d+\]")
        self.assertRegex(table, r"sweep/f64 +cpu:0 +(\w+) +\1 ok")

    def test_the_published_answer_comes_from_each_path(self):
        steam = self.published("steamgen/Steamgen.csv")
        for backend, driver, attempts in [
            ("cpu", {}, ["cpu:0 ok"]),
            ("opencl", POCL, ["opencl:0 ok"]),
            ("opencl", MESA, ["opencl:0 unsupported", "cpu:0 ok"]),
        ]:
            text = self.locum(
                "profile", steam, *STEAM, "--report", "r.json", LOCUM_BACKEND=backend, **driver
            ).stdout
            self.assertRegex(text, r"motif 1 +643 +8724 +5\.491619828")
            self.assertRegex(text, r"discord 1 +3864 +\d+ +23\.47616837")
            tried = self.read_json("r.json")["attempts"]
            self.assertEqual([f"{one['device']} {one['outcome']}" for one in tried], attempts)


class Terminal(CommandTest):
    def test_a_bar_is_drawn_and_ctrl_c_stops_cleanly(self):
        series = self.write_npy("long.npy", walk(1000) * 3000)
        self.write("out.csv", "earlier results")
        for backend in ("cpu", "opencl"):
            ours, theirs = pty.openpty()
            self.addCleanup(os.close, ours)
            flags = [
                "--window",
                "8",
                "--out",
                "out.csv",
                "--report",
                "report.json",
                "--backend",
                backend,
            ]
            with subprocess.Popen(
                [COMMAND, "profile", series, *flags],
                cwd=self.folder,
                env=environment(**POCL),
                stdout=subprocess.PIPE,
                stderr=theirs,
                start_new_session=True,
            ) as process:
                shown = b""
                while (
                    not re.search(rb"\] \d+%, .* left", shown)
                    and select.select([ours], [], [], 120)[0]
                ):
                    shown += os.read(ours, 4096)
                os.killpg(process.pid, signal.SIGINT)
                self.assertEqual(
                    (process.communicate(timeout=60)[0], process.returncode), (b"", 130)
                )
            os.close(theirs)
            self.assertRegex(shown, rb"\[[#.]+\] \d+%, .* left")
            outcomes = {one["outcome"] for one in self.read_json("report.json")["attempts"]}
            self.assertLessEqual(outcomes, {"ok", "cancelled"})
            self.assertEqual((self.folder / "out.csv").read_text(), "earlier results")
            self.assertEqual(
                sorted(os.listdir(self.folder)), ["long.npy", "out.csv", "report.json"]
            )

    def test_nothing_is_drawn_into_a_pipe(self):
        result = self.locum("profile", "-", "--window", 8, stdin="\n".join(map(str, walk(30_000))))
        self.assertEqual(result.stderr, "")


if __name__ == "__main__":
    unittest.main()
