"""`locum search`."""

import csv
import itertools
import math
import unittest
from datetime import datetime, timedelta

from support import CommandTest, walk


class SearchTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.values = walk(400)
        self.pattern = self.values[50:70]
        self.values[200:220] = [3 * value + 100 for value in self.pattern]
        self.values[300:320] = [value + 0.01 * (k % 2) for k, value in enumerate(self.pattern)]
        self.values[390] = math.nan
        rows = "".join(f"row {i};{value!r}\n" for i, value in enumerate(self.values))
        self.series = self.write("in.csv", "name;level\n" + rows)

    def indices(self, *flags):
        return [match["index"] for match in self.json("search", self.series, *flags)["matches"]]

    def test_a_query_file_and_a_window_of_the_series_agree(self):
        query = self.write_npy("query.npy", self.pattern)
        self.assertEqual(self.indices(query, "--top", 3), [50, 200, 300])
        self.assertEqual(self.indices("--at", 50, "--window", 20, "--top", 3), [50, 200, 300])
        self.assertEqual(self.indices(query, "--top", 2, "--raw"), [50, 300])

    def test_matches_are_a_window_apart_however_many_are_asked_for(self):
        found = sorted(self.indices("--at", 0, "--window", 20, "--top", 10**18))
        self.assertGreater(len(found), 9)
        self.assertGreaterEqual(min(b - a for a, b in itertools.pairwise(found)), 20)

    def test_the_summary_and_out_carry_the_labels(self):
        flags = ["--at", 50, "--window", 20, "--raw", "--out", "out.csv"]
        summary = self.locum("search", self.series, *flags).stdout
        self.assertRegex(summary, r"match 1 +50 +row 50 +0 +the query itself")
        with open(self.folder / "out.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(rows[-1], {"index": "380", "distance": "inf", "name": "row 380"})
        for at, row in enumerate(rows[:371]):
            expected = math.dist(self.pattern, self.values[at : at + 20])
            self.assertAlmostEqual(float(row["distance"]), expected, 10)

    def test_spacing_finds_repeats_that_lie_back_to_back(self):
        pattern = walk(30, seed=5)
        starts = [29 * k for k in range(20)]
        self.series = self.write_series("tight.txt", pattern[:29] * 20 + pattern[:1] + walk(99))
        flags = ["--at", 0, "--window", 30, "--within", 0]
        self.assertLessEqual(len(self.indices(*flags)), 10)
        self.assertEqual(sorted(self.indices(*flags, "--spacing", 20)), starts)
        self.assertEqual(len(self.indices(*flags, "--spacing", 20, "--top", 3)), 3)
        self.refused("search", self.series, *flags, "--spacing", 0, naming="at least 1")
        self.refused("search", self.series, *flags[:-1], "x", naming="not a distance")

    def test_a_motif_whose_windows_overlap_is_marked(self):
        self.write_series("tight.txt", walk(99) + walk(12, seed=5) * 4 + walk(99, seed=2))
        flags = ["profile", "tight.txt", "--window", 30, "--motifs", 1]
        self.assertTrue(self.json(*flags)["motifs"][0]["overlap"])
        self.assertIn("the two windows overlap", self.locum(*flags).stdout)
        self.assertNotIn("overlap", self.json(*flags, "--exclusion", 30)["motifs"][0])

    def timed(self, form, minutes=30, rows=range(400)):
        start = datetime(2024, 3, 1)
        times = (start + timedelta(minutes=minutes * row) for row in rows)
        lines = (f"{form(time)},{value}\n" for time, value in zip(times, walk(400), strict=False))
        return self.write("timed.csv", "time,v\n" + "".join(lines))

    def test_times_and_durations_stand_for_rows(self):
        for form in [
            str,
            "{:%Y-%m-%dT%H:%M}+02:00".format,
            "{:%d.%m.%Y %H:%M}".format,
            "{0.month}/{0.day}/{0.year} {0.hour}:{0:%M}".format,
            lambda time: int((time - datetime(1970, 1, 1)).total_seconds()) * 1000,
        ]:
            flags = ["--at", "2024-03-02 00:50", "--window", "0.5d"]
            found = self.json("search", self.timed(form), *flags)
            self.assertEqual((found["window"], found["matches"][0]["index"]), (24, 50))
        self.assertEqual(self.json("profile", self.timed(str), "--window", "90min")["window"], 3)
        self.assertEqual(self.indices("--at", "row 50", "--window", 20, "--top", 1), [50])

    def test_times_that_cannot_serve_are_refused(self):
        self.refused("profile", self.series, "--window", "1d", naming='the first has "row 0"')
        plain = self.write_series("plain.txt", walk(50))
        self.refused("profile", plain, "--window", "1d", naming="the file has none")
        self.refused("profile", plain, "--window", "1m", naming="min")
        self.refused("profile", self.timed(str), "--window", "1h", naming="2 rows")
        for time in ["2024-02-01", "2025-01-01"]:
            self.refused("search", "timed.csv", "--at", time, "--window", 9, naming="outside")
        uneven = self.timed(str, rows=[row for row in range(400) if row % 7 < 5])
        self.refused("profile", uneven, "--window", "1d", naming="evenly spaced times")

    def test_a_query_with_a_gap_finds_itself(self):
        found = self.json("search", self.series, "--at", 380, "--window", 20, "--top", 2)
        first, second = found["matches"]
        self.assertEqual((first["index"], first["distance"]), (380, 0))
        self.assertGreater(second["distance"], 0)

    def test_bad_requests_name_their_cause(self):
        for flags, cause in [
            ([], "QUERY"),
            (["--at", 5], "--window"),
            (["--at", 381, "--window", 20], "does not fit"),
            (["--at", 389, "--window", 3], "2 samples besides its gaps"),
            (["--at", 0, "--window", 2], "at least 3"),
            ([self.write_series("long.txt", walk(401))], "does not fit"),
            (["long.txt", "--at", 0, "--window", 20], "--at"),
            (["missing.txt"], "missing.txt"),
        ]:
            self.refused("search", self.series, *flags, naming=cause)


if __name__ == "__main__":
    unittest.main()
