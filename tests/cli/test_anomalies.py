"""`locum anomalies`, from files to each form of its findings."""

import csv
import math
import random
import unittest
from datetime import datetime, timedelta

from support import POCL, CommandTest


def time_of(row):
    return str(datetime(2024, 3, 1) + timedelta(minutes=5 * row))


def cycle(seed=1):
    generator = random.Random(seed)
    return [round(math.sin(i / 9) + generator.gauss(0, 0.05), 4) for i in range(2000)]


def places(document):
    return sorted((a["start"], a["end"], a["kind"], a["column"]) for a in document["anomalies"])


class Anomalies(CommandTest):
    def write_pump(self, name="flow"):
        """A spike in one column, and a stuck sensor and a gap in the other."""
        flow, heat = cycle(1), cycle(2)
        flow[1500] += 3
        heat[600:700] = [0.5] * 100
        heat[100:110] = [""] * 10
        lines = [f"{time_of(i)},{a},{b}\n" for i, (a, b) in enumerate(zip(flow, heat, strict=True))]
        return self.write("pump.csv", f"time,{name},heat\n" + "".join(lines))

    def test_every_column_is_examined_unless_some_are_chosen(self):
        pump = self.write_pump()
        stuck, spike = (600, 700, "flat", "heat"), (1500, 1501, "spike", "flow")
        document = self.json("anomalies", pump)
        self.assertEqual(places(document), [stuck, spike])
        self.assertEqual((document["samples"], document["gaps"]), (2000, 10))
        self.assertEqual(places(self.json("anomalies", "--column", "flow", pump)), [spike])
        both = self.json("anomalies", pump, "--column", "heat", "--column", 2)
        self.assertEqual(places(both), [stuck, spike])

    def test_the_summary_says_what_where_and_in_which_column(self):
        text = self.locum("anomalies", self.write_pump()).stdout
        self.assertRegex(text, f"600 to 699 +{time_of(600)} +heat +flat +stuck at 0.5\n")
        self.assertRegex(text, f"1500 +{time_of(1500)} +flow +spike +a spike up by about [23]")

    def test_nothing_stands_out_unless_top_asks(self):
        plain = self.write_series("plain.txt", cycle())
        self.assertIn("Nothing stands out.", self.locum("anomalies", plain).stdout)
        self.assertEqual(self.json("anomalies", plain)["anomalies"], [])
        scores = [one["score"] for one in self.json("anomalies", plain, "--top", 3)["anomalies"]]
        self.assertEqual(len(scores), 3)
        self.assertEqual(scores, sorted(scores, reverse=True))
        self.assertLess(scores[0], 1)
        self.assertIn("Nothing stands out", self.locum("anomalies", plain, "--top", 3).stdout)
        constant = self.locum("anomalies", "-", stdin="5\n" * 40).stdout
        self.assertEqual(constant, "40 samples, 0 gaps\n\nNothing stands out.\n")

    def test_the_normal_beginning_is_a_row_or_a_time(self):
        pump = self.write_pump()
        for until in (1000, time_of(1000), "2024-03-04T11:18"):
            found = self.json("anomalies", pump, "--normal-until", until)
            self.assertEqual(places(found), [(1500, 1501, "spike", "flow")])

    def test_out_holds_what_json_does_and_no_formula(self):
        found = self.json("anomalies", self.write_pump('"=a,b"'), "--out", "out.csv")["anomalies"]
        rows = list(csv.DictReader((self.folder / "out.csv").read_text().splitlines()))
        expected = [{name: str(value) for name, value in one.items()} for one in found]
        for one in expected:
            one["column"] = one["column"].replace("=a,b", "'=a,b")
        self.assertEqual(rows, expected)
        self.assertIn((time_of(600), time_of(699)), [(r["label"], r["last_label"]) for r in rows])
        plain = self.write_series("plain.txt", cycle())
        header = "start,end,score,window,kind,column,neighbor,description\n"
        self.assertEqual(self.locum("anomalies", plain, "--out", "-").stdout, header)

    def test_the_columns_of_an_array_are_numbered_from_one(self):
        values = [round(1000 * x) for pair in zip(cycle(1), cycle(2), strict=True) for x in pair]
        values[2 * 800 + 1] = 9000
        array = self.write_npy("x.npy", values, "i2", (2000, 2))
        self.assertEqual(places(self.json("anomalies", array)), [(800, 801, "spike", 2)])

    def test_opencl_finds_a_shape_where_the_cpu_does(self):
        values = cycle()[:800]
        values[509:565] = [-x for x in values[509:565]]
        series = self.write_series("x.txt", values)
        on_cpu = self.json("anomalies", series, "--backend", "cpu")
        other = self.json("anomalies", series, "--backend", "opencl", **POCL)
        self.assertRegex(other["report"]["device"], "^opencl")
        self.assertEqual({one["outcome"] for one in other["report"]["attempts"]}, {"ok"})
        self.assertEqual([one["kind"] for one in on_cpu["anomalies"]], ["shape"])
        self.assertEqual(places(other), places(on_cpu))

    def test_bad_input_is_named(self):
        pump = self.write_pump()
        self.refused("anomalies", self.write_series("few.txt", range(31)), naming="at least 32")
        self.refused("anomalies", pump, "--column", "speed", naming="speed")
        self.refused("anomalies", pump, "--normal-until", 2000, naming="from 0 to 1999")
        self.refused("anomalies", pump, "--normal-until", "2025-01-01", naming="outside")
        self.refused("anomalies", pump, "--top", -1, naming="--top")
        self.refused("anomalies", pump, "--out", pump, naming=pump)

    def test_the_taxis_marathon_new_year_and_blizzard_come_first(self):
        found = self.json("anomalies", self.published("nab/nyc_taxi.csv"))["anomalies"]
        days = sorted(one["last_label"][:10] for one in found[:3])
        self.assertEqual(days[0], "2014-11-02")
        self.assertIn(days[1], ("2015-01-01", "2015-01-02"))
        self.assertEqual(days[2], "2015-01-27")


if __name__ == "__main__":
    unittest.main()
