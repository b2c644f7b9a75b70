"""`locum watch`, on pipes and on files that grow."""

import json
import math
import random
import subprocess
import threading
import unittest
from datetime import datetime, timedelta

from support import COMMAND, CommandTest, environment


def cycle(count, noise=0.05, faults=()):
    generator = random.Random(1)
    values = [math.sin(i * math.tau / 50) + generator.gauss(0, noise) for i in range(count)]
    for first in faults:
        values[first : first + 20] = [value / 5 + 1 for value in values[first : first + 20]]
    return values


def lines(values):
    return "".join(f"{value}\n" for value in values)


class WatchTest(CommandTest):
    def alerts(self, text, *flags, window=50):
        result = self.locum("watch", "--window", window, "--json", *flags, stdin=text)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def start(self, *arguments):
        process = subprocess.Popen(
            [COMMAND, "watch", "--window", "50", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            cwd=self.folder,
            env=environment(),
        )
        if_silent = threading.Timer(60, process.kill)
        if_silent.start()
        for step in (process.communicate, process.kill, if_silent.cancel):
            self.addCleanup(step)
        return process

    def test_each_fault_gives_one_alert_within_its_first_rows(self):
        values = cycle(3000, faults=[1025, 2525])
        for flags in ([], ["--raw"]):
            alerts = self.alerts(lines(values), "--history", 1000, *flags)
            self.assertEqual(len(alerts), 2, alerts)
            for alert, fault in zip(alerts, [1025, 2525], strict=True):
                self.assertIn(alert["end"] - fault, range(1, 6))
                self.assertGreater(alert["distance"], alert["limit"])
        first, other = alerts[0]["start"], alerts[0]["neighbor"]
        expected = math.dist(values[first : first + 50], values[other : other + 50])
        self.assertAlmostEqual(alerts[0]["distance"], expected)

    def test_noise_cycles_and_constants_give_none(self):
        for values in (cycle(4000), cycle(4000, 0), cycle(4000, 100), [7] * 1000):
            for flags in ([], ["--raw"]):
                self.assertEqual(self.alerts(lines(values), *flags), [])

    def test_a_pipe_is_answered_while_it_is_open(self):
        process = self.start()
        process.stdin.write(lines(cycle(1030, faults=[1025])))
        process.stdin.flush()
        self.assertRegex(process.stdout.readline(), r"^alert at row 102[5-9]")

    def test_a_file_is_followed_through_a_half_written_row(self):
        text = lines(cycle(2030, faults=[525, 2025]))
        cut = text.index("\n-", len(text) // 2) + 2
        process = self.start(self.write("log", text[:cut]), "--history", "1000")
        self.assertRegex(process.stdout.readline(), r"^alert at row 52[5-9]")
        with (self.folder / "log").open("a") as log:
            log.write(text[cut:])
        self.assertRegex(process.stdout.readline(), r"^alert at row 202[5-9]")

    def test_a_table_with_times_and_garbled_rows(self):
        times = [datetime(2024, 3, 1) + timedelta(minutes=i) for i in range(1100)]
        values = cycle(1100, faults=[1025])
        rows = [f"{time};1;{value}\n" for time, value in zip(times, values, strict=True)]
        rows[400] = f"{times[400]};1;oops\n"
        rows[500] = f"{times[500]};1;-9999\n"
        rows.insert(600, '"restarting\n')
        text = "time;on;flow\n" + "".join(rows)
        flags = ["--column", "flow", "--missing", "-9999", "--history", "12h"]
        (alert,) = self.alerts(text, *flags, window="50min")
        self.assertEqual(alert["end"] - alert["start"], 50)
        self.assertEqual(alert["label"], str(times[alert["end"] - 1]))
        said = self.locum("watch", "--window", 50, *flags, stdin=text).stderr
        for part in ('line 402: "oops"', "skipped line 602", "1100 samples, 1 alert"):
            self.assertIn(part, said)

    def test_what_cannot_be_watched(self):
        text = lines(cycle(100))
        self.assertIn("nothing was judged", self.locum("watch", "--window", 50, stdin=text).stderr)
        self.refused("watch", "--window", 2, stdin=text, naming="from 3")
        self.refused("watch", "--window", 50, "--history", 60, stdin=text, naming="150 rows")
        self.refused("watch", "--window", "1h", stdin=text, naming="needs a time")
        self.refused("watch", "--window", 3, self.write_npy("a", [1, 2]), naming=".npy")


if __name__ == "__main__":
    unittest.main()
