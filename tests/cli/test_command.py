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
        result = self.locum("profile", series, "--raw", *flags, status=3, LOCUM_STRICT="1", **MESA)
        self.assertIn("no f64", result.stderr)
        report = self.read_json("report.json")
        self.assertIsNone(report["device"])
        self.assertEqual([one["outcome"] for one in report["attempts"]], ["unsupported"])
        self.assertIn("llvmpipe", " ".join(device["name"] for device in report["devices"]))
        self.assertEqual(sorted(os.listdir(self.folder)), ["report.json", "walk.txt"])

    def test_bad_input_has_a_report_too(self):
        self.locum("profile", "absent.csv", "--window", 3, "--report", "report.json", status=2)
        self.assertEqual(self.read_json("report.json")["kernel"], "matrix_profile")

    def test_bad_usage_has_a_report_that_replaces_no_other_file(self):
        series = self.write("in.json", "1\n2\n3\n")
        for report in (["--report", "r.json"], ["--report=r.json"]):
            self.refused("profile", series, "--window", "abc", *report, naming="abc")
            self.assertEqual(self.read_json("r.json")["kernel"], "matrix_profile")
            (self.folder / "r.json").unlink()
        self.refused("profile", series, "--window", "abc", "--report", series, naming="abc")
        self.refused("profile", "--report", self.write("in.csv", "1\n2\n3\n"), naming="required")
        self.assertEqual({path.read_text() for path in self.folder.iterdir()}, {"1\n2\n3\n"})

    def test_integers_are_decimal(self):
        self.refused("reduce", "sum", self.write("a.csv", "1\n"), "--axis", "010", naming="'010'")
        self.assertEqual(self.locum("reduce", "sum", "a.csv", "--axis", "-01").stdout, "1\n")


class Paths(CommandTest):
    def test_no_output_replaces_an_input_or_another_output(self):
        text = "1\n2\n4\n3\n"
        self.write("a.csv", text)
        (self.folder / "link").symlink_to("x")
        for command in [
            "profile a.csv --window 3",
            "search a.csv --at 0 --window 3",
            "reduce sum a.csv --axis 0",
            "eval 2*a a=a.csv",
            "gemm a.csv a.csv --trans-a t",
        ]:
            for flags in [
                ["--report", "a.csv"],
                ["--out", "./a.csv"],
                ["--out", "x", "--report", self.folder / "x"],
                ["--out", "x", "--report", "link"],
            ]:
                self.refused(*command.split(), *flags, naming="another name")
        self.assertEqual((self.folder / "a.csv").read_text(), text)
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.csv", "link"])

    def test_an_array_may_be_updated_in_place(self):
        self.locum("eval", "2*a", "a=" + self.write_npy("a.npy", [1, 2]), "--out", "a.npy")
        self.refused("eval", "2*a", "a=a.npy", "--report", "a.npy", naming="another name")
        self.assertEqual(self.read_npy("a.npy")[0], [2, 4])

    def test_a_dash_is_a_standard_stream_with_one_use(self):
        flags = ["profile", "-", "--window", 3, "--out", "-"]
        result = self.locum(*flags, stdin="1\n2\n4\n")
        self.assertEqual(result.stdout, "index,distance,neighbor\n0,inf,-1\n")
        self.assertIn("3 samples", result.stderr)
        self.refused(*flags, "--json", naming="standard output")
        self.refused("reduce", "dot", "-", "-", naming="only one of the inputs")
        self.assertEqual(os.listdir(self.folder), [])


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

    def test_the_report_of_doctor_has_its_devices_and_time(self):
        self.locum("doctor", "--backend", "cpu", "--report", "r.json", LOCUM_STRICT="1")
        report = self.read_json("r.json")
        self.assertIn("cpu:0", [device["id"] for device in report["devices"]])
        self.assertGreater(report["seconds"], 0)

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

    def test_a_closed_or_blocked_pipe_ends_cleanly_with_a_report(self):
        self.write_npy("a.npy", walk(100_000))
        for out in ([], ["--out", "-"]):
            for stop, status in [(None, 1), (signal.SIGINT, 130), (signal.SIGHUP, 130)]:
                with subprocess.Popen(
                    [COMMAND, "eval", "2*a", "a=a.npy", "--report", "r.json", *out],
                    cwd=self.folder,
                    env=environment(),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
                ) as process:
                    process.stdout.read(10_000)
                    if stop:
                        process.send_signal(stop)
                    else:
                        process.stdout.close()
                    self.assertEqual(process.wait(timeout=60), status)
                self.assertEqual(sorted(os.listdir(self.folder)), ["a.npy", "r.json"])
                (self.folder / "r.json").unlink()

    def test_nothing_is_drawn_into_a_pipe(self):
        result = self.locum("profile", "-", "--window", 8, stdin="\n".join(map(str, walk(30_000))))
        self.assertEqual(result.stderr, "")


if __name__ == "__main__":
    unittest.main()
