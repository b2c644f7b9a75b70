"""`locum search`."""

import csv
import itertools
import math
import unittest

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

    def test_bad_requests_name_their_cause(self):
        for flags, cause in [
            ([], "QUERY"),
            (["--at", 5], "--window"),
            (["--at", 381, "--window", 20], "does not fit"),
            (["--at", 380, "--window", 20], "gap at its sample 10"),
            (["--at", 0, "--window", 2], "at least 3"),
            ([self.write_series("long.txt", walk(401))], "does not fit"),
            (["long.txt", "--at", 0, "--window", 20], "--at"),
            (["missing.txt"], "missing.txt"),
        ]:
            self.refused("search", self.series, *flags, naming=cause)


if __name__ == "__main__":
    unittest.main()
