"""`locum profile`: findings, labels, warnings, --out and --plot."""

import csv
import itertools
import math
import os
import random
import re
import unittest
from datetime import datetime, timedelta
from xml.etree import ElementTree

from support import MESA, POCL, CommandTest, walk

X = [0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7]
SVG = "{http://www.w3.org/2000/svg}"


def hourly(count):
    return [str(datetime(2024, 2, 27) + timedelta(hours=hour)) for hour in range(count)]


class ProfileTest(CommandTest):
    def write_table(self, labels, values, header=("time", "flow")):
        with open(self.folder / "in.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *zip(labels, values, strict=True)])
        return "in.csv"

    def out(self, *arguments):
        self.locum("profile", *arguments, "--out", "out.csv")
        with open(self.folder / "out.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def plot(self, *arguments):
        self.locum("profile", *arguments, "--plot", "plot.svg")
        text = (self.folder / "plot.svg").read_text(encoding="utf-8")
        self.assertNotRegex(text, r'[" ML]-?(nan|inf)\b')
        return ElementTree.fromstring(text)

    def test_the_taxi_discords_are_printed_with_their_dates(self):
        taxi = self.published("nab/nyc_taxi.csv")
        result = self.locum("profile", taxi, "--window", 48, "--discords", 4, "--plot", "taxi.svg")
        self.assertEqual(
            re.findall(r"discord \d +(\d+) +(\S+)", result.stdout),
            [
                ("10098", "2015-01-27"),
                ("5953", "2014-11-02"),
                ("10025", "2015-01-25"),
                ("8795", "2014-12-31"),
            ],
        )
        self.assertRegex(result.stdout, r"Ran on cpu:0 .* in [\d.]+ m?s")
        self.assertEqual(result.stderr, "")

    @unittest.skipIf(os.environ.get("LOCUM_TEST_SIZE") == "small", "too long for a slow build")
    def test_discords_alone_are_printed_as_those_of_the_whole_profile(self):
        noise = random.Random(1)
        values = [math.sin(i * math.tau / 50) + noise.gauss(0, 0.01) for i in range(40_000)]
        values[31_000] += 1
        values[500] = math.nan
        values[9000:9030] = [0.5] * 30
        self.write_npy("long.npy", values)
        self.write_npy("short.npy", values[8800:9200])
        for arguments in [
            ["long.npy"],
            ["short.npy", "--raw", "--exclusion", 250],
            ["short.npy", "--exclusion", 1000],
            ["long.npy", "--against", "short.npy"],
        ]:
            command = ["profile", *arguments, "--window", 20, "--discords", 2]
            alone, whole = self.locum(*command), self.locum(*command, "--plot", "plot.svg")
            self.assertEqual(alone.stdout.split("Ran on")[0], whole.stdout.split("Ran on")[0])
            self.assertEqual(alone.stderr, whole.stderr)
        alone, whole = self.json(*command), self.json(*command, "--plot", "plot.svg")
        for document in alone, whole:
            document["report"] = [stage["name"] for stage in document["report"]["stages"]]
        self.assertEqual(alone, whole)

    def test_the_steam_answers_on_each_backend_and_after_a_fallback(self):
        steam = self.published("steamgen/Steamgen.csv")
        flags = ["--column", "steam flow", "--window", 640, "--motifs", 1, "--discords", 1]
        for backend, driver, device in [
            ("cpu", {}, "cpu:0"),
            ("opencl", POCL, "opencl:0"),
            ("opencl", MESA, "cpu:0"),
        ]:
            found = self.json("profile", steam, *flags, LOCUM_BACKEND=backend, **driver)
            self.assertEqual(found["report"]["device"], device)
            [motif], [discord] = found["motifs"], found["discords"]
            self.assertEqual(
                (motif["index"], motif["neighbor"], discord["index"]), (643, 8724, 3864)
            )
            self.assertAlmostEqual(motif["distance"], 5.4916198277694726, 9)
            self.assertAlmostEqual(discord["distance"], 23.476168367302023, 9)

    def test_out_has_a_row_a_window_and_reads_back_exactly(self):
        series = self.write_series("x.txt", [*X, math.nan])
        rows = self.out(series, "--window", 3, "--left-right")
        self.assertEqual(
            [int(row["neighbor"]) for row in rows], [9, 10, 9, 1, 2, 8, 3, 4, 5, 2, 1, -1]
        )
        self.assertEqual((rows[0]["left_neighbor"], rows[0]["right_neighbor"]), ("-1", "9"))
        self.assertEqual((rows[-1]["index"], rows[-1]["distance"]), ("11", "inf"))
        [discord] = self.json("profile", series, "--window", 3, "--discords", 1)["discords"]
        self.assertEqual(float(rows[discord["index"]]["distance"]), discord["distance"])

    def test_raw_distance_against_a_second_series(self):
        first = self.write("a.csv", "x,y\n0,1\n0,2\n0,3\n")
        second = self.write("b.csv", "y,x\n10,0\n20,0\n30,0\n1,0\n5,0\n7,0\n")
        flags = [first, "--column", "Y", "--against", second, "--window", 3]
        self.assertEqual(self.out(*flags)[0]["neighbor"], "0")
        self.assertEqual(
            self.out(*flags, "--raw"), [{"index": "0", "distance": "5", "neighbor": "3"}]
        )

    def test_a_motif_lists_up_to_ten_other_occurrences(self):
        values = walk(1500)
        for at in range(100, 1500, 100):
            values[at : at + 20] = values[:20]
        found = self.json(
            "profile", self.write_series("x.txt", values), "--window", 20, "--motifs", 1
        )
        [motif] = found["motifs"]
        places = {motif["index"], motif["neighbor"], *(o["index"] for o in motif["occurrences"])}
        self.assertEqual([place % 100 for place in places], [0] * 12)

    def test_chains_follow_a_pattern_that_drifts(self):
        noise = random.Random(1)
        values = []
        for step in range(6):
            values += [50 + noise.gauss(0, 1000) for _ in range(10)]
            values += [math.sin(k) + step for k in range(10)]
        flags = [self.write_series("x.txt", values), "--window", 10, "--raw", "--chains"]
        chain = [link["index"] for link in self.json("profile", *flags)["chain"]]
        self.assertEqual(chain, [10, 30, 50, 70, 90, 110])
        self.assertIn(
            "Longest chain: 10, 30, 50, 70, 90, 110", self.locum("profile", *flags).stdout
        )

    def test_regimes_are_cut_where_the_pattern_changes(self):
        noise = random.Random(1)
        values = [
            (math.sin(i / 3) if i < 700 else i % 11 / 5) + noise.gauss(0, 0.05) for i in range(1500)
        ]
        series = self.write_series("x.txt", values)
        [boundary] = self.json("profile", series, "--window", 20, "--regimes", 2)["regimes"]
        self.assertAlmostEqual(boundary["index"], 700, delta=25)
        result = self.locum("profile", series, "--window", 200, "--regimes", 3)
        self.assertIn("found only 1 of 3 regimes", result.stderr)

    def test_flat_stretches_and_gaps_are_reported(self):
        values = walk(300)
        values[100:130] = [7] * 30
        values[10] = values[250] = "NA"
        flags = [self.write_table(hourly(300), values), "--window", 12, "--discords", 99]
        summary = self.locum("profile", *flags).stdout
        self.assertIn("flow: 300 samples, 2 gaps", summary)
        self.assertIn("100 (2024-03-02 04:00:00) to 129 (2024-03-03 09:00:00)", summary)
        rows = re.findall(r"discord \d+ +(\d+) .*\d( +touches a flat)?.*", summary)
        found = self.json("profile", *flags)
        self.assertEqual(found["flat_stretches"], [{"first": 100, "last": 129}])
        self.assertTrue(any(mark for _, mark in rows))
        for (index, mark), discord in zip(rows, found["discords"], strict=True):
            self.assertEqual(bool(mark), 89 <= int(index) <= 129)
            self.assertEqual(discord.get("flat", False), bool(mark))
            self.assertEqual(discord["label"], hourly(300)[int(index)])

    def test_uneven_times_are_a_warning(self):
        times = hourly(40)
        del times[30], times[5]
        table = self.write_table(times, walk(38))
        self.assertIn(
            "2 jumps, the first on line 7", self.locum("profile", table, "--window", 4).stderr
        )

    def test_labels_stay_text_in_every_output(self):
        labels = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", 'say "a,b"', "two\nlines", "-5"]
        labels += ["</text><script>&\x1b[2J\uffff", "é" * 200, "plain", "a", "b"]
        table = self.write_table(labels, X[:12], header=("=name", "<b>flow"))
        written = [row["'=name"] for row in self.out(table, "--window", 3)]
        self.assertEqual(written, ["'" + label for label in labels[:4]] + labels[4:10])
        self.assertNotIn(
            "\x1b", self.locum("profile", table, "--window", 3, "--discords", 9).stdout
        )
        for finding in self.json("profile", table, "--window", 3)["discords"]:
            self.assertEqual(finding["label"], labels[finding["index"]])
        tags = {node.tag.removeprefix(SVG) for node in self.plot(table, "--window", 3).iter()}
        self.assertEqual(tags, {"svg", "title", "rect", "path", "text", "circle"})

    @unittest.skipIf(os.environ.get("LOCUM_TEST_SIZE") == "small", "too long for a slow build")
    def test_a_long_plot_is_small_and_keeps_every_peak(self):
        values = [math.sin(i / 9) for i in range(1_000_000)]
        for at in range(50_001, 1_000_000, 100_000):
            values[at] = 50
        series = self.write_npy("x.npy", values)
        plot = self.plot(series, "--against", self.write_series("b.txt", walk(30)), "--window", 8)
        self.assertLess((self.folder / "plot.svg").stat().st_size, 80_000)
        line = next(path for path in plot.iter(SVG + "path") if path.get("fill") == "none")
        heights = [float(y) for y in re.findall(r"[ML][\d.]+ ([\d.]+)", line.get("d"))]
        self.assertEqual(heights.count(min(heights)), 10)
        self.assertLessEqual({"M1", "D1", "D3"}, {text.text for text in plot.iter(SVG + "text")})

    def test_long_times_and_large_levels_are_legible_in_the_plot(self):
        times = [time + "+01:00" for time in hourly(600)]
        table = self.write_table(times, [1e12 + math.sin(i / 5) for i in range(600)])
        texts = list(self.plot(table, "--window", 20).iter(SVG + "text"))
        places = [float(text.get("x")) for text in texts if text.text in times]
        self.assertGreater(len(places), 2)
        self.assertGreater(min(b - a for a, b in itertools.pairwise(places)), 7 * len(times[0]))
        self.assertLessEqual({"999999999999", "+0", "+0.5"}, {text.text for text in texts})

    def test_f32_warns_when_it_rounds_the_signal_away(self):
        for offset, scale, warns in [(1e7, 0.01, True), (0, 1e-50, True), (100, 1, False)]:
            values = [offset + scale * math.sin(i / 5) for i in range(200)] + [1e9]
            flags = [self.write_series("x.txt", values), "--window", 20, "--dtype", "f32"]
            self.assertEqual("f32 rounds away" in self.locum("profile", *flags).stderr, warns)

    def test_windows_without_a_neighbour_are_counted(self):
        values = walk(100)
        values[50] = math.nan
        result = self.locum("profile", self.write_series("x.txt", values), "--window", 10)
        self.assertIn("10 of 91 windows have no neighbour", result.stdout)
        self.assertEqual(result.stderr, "")
        values[::5] = [math.nan] * 20
        result = self.locum("profile", self.write_series("x.txt", values), "--window", 10)
        self.assertIn("91 of 91 windows", result.stdout)
        self.assertIn("fill the gaps", result.stderr)

    def test_an_error_in_the_second_file_names_its_own_flag(self):
        first = self.write("a.csv", "v\n1\n2\n4\n")
        second = self.write("b.csv", "x,y\n1,2\n3,4\n5,7\n")
        for column in ([], ["--column", "v"]):
            flags = [first, "--against", second, "--window", 3, *column]
            self.refused("profile", *flags, naming="--against-column")
            self.refused("search", first, second, *column, naming="--query-column")

    def test_degenerate_series_still_plot(self):
        for values in (
            [5] * 9,
            [math.nan] * 9,
            [1, 2, 3],
            [1e308, -1e308, 0] * 4,
            [5e-324, 0, 0] * 4,
        ):
            plot = self.plot(self.write_series("x.txt", values), "--window", 3)
            self.assertIn("window 3", plot.find(SVG + "title").text)

    def test_several_neighbours_match_brute_force(self):
        values, other = walk(80), walk(50, 2)
        series, second = self.write_series("x.txt", values), self.write_series("y.txt", other)
        for rivals, exclusion, more in [(values, 2, []), (other, -1, ["--against", second])]:
            flags = [series, "--window", 8, "--raw", "--neighbors", 3, *more]
            best = [
                sorted(
                    (math.dist(values[i : i + 8], rivals[j : j + 8]), j)
                    for j in range(len(rivals) - 7)
                    if abs(i - j) > exclusion
                )[:3]
                for i in range(73)
            ]
            for row, three in zip(self.out(*flags), best, strict=True):
                for end, (distance, index) in zip(["", "_2", "_3"], three, strict=True):
                    self.assertEqual(int(row["neighbor" + end]), index)
                    self.assertAlmostEqual(float(row["distance" + end]), distance)
            discord = self.json("profile", *flags)["discords"][0]
            expected = [index for _, index in best[discord["index"]]]
            self.assertEqual([one["index"] for one in discord["neighbors"]], expected)
            summary = self.locum("profile", *flags).stdout
            self.assertIn(f"Nearest to discord 1: {expected[0]} at ", summary)

    def test_several_columns_match_brute_force(self):
        table = [walk(60, seed) for seed in (1, 2, 3)]
        lines = [",".join(map(repr, row)) for row in zip(*table, strict=True)]
        name = self.write("in.csv", "\n".join(["a,b,c", *lines]))
        flags = ["--column", "c", "--column", 1, "--column", "b", name, "--window", 8, "--raw"]
        rows = self.out(*flags)
        self.assertEqual(len(rows), 53)
        for i, row in enumerate(rows):
            for count, end in enumerate(["_1_of_3", "_2_of_3", ""], 1):
                total, index = min(
                    (sum(sorted(math.dist(x[i : i + 8], x[j : j + 8]) for x in table)[:count]), j)
                    for j in range(53)
                    if abs(i - j) > 2
                )
                self.assertEqual(int(row["neighbor" + end]), index)
                self.assertAlmostEqual(float(row["distance" + end]), total / count)
        found = self.json("profile", *flags)
        self.assertEqual([one["name"] for one in found["columns"]], ["c", "a", "b"])
        self.assertEqual(found["discords"][0]["distance"], max(float(r["distance"]) for r in rows))
        self.assertIn("c, a, b: 60 samples", self.locum("profile", *flags).stdout)
        self.plot(*flags)
        for more in (["--chains"], ["--left-right"], ["--neighbors", 2], ["--against", name]):
            self.refused("profile", *flags, *more, naming=f"{more[0]} works with only one")

    def test_a_stuck_column_hides_no_motif(self):
        values = walk(100)
        values[70:80] = values[20:30]
        name = self.write("in.csv", "a,b\n" + "".join(f"{value!r},5\n" for value in values))
        motif = self.json("profile", name, "--column", "a", "--column", "b", "--window", 10)
        self.assertEqual([motif["motifs"][0][key] for key in ("index", "neighbor")], [20, 70])
        self.assertEqual(motif["flat_stretches"], [{"first": 0, "last": 99}])

    def test_bad_requests_are_refused_and_write_nothing(self):
        series = self.write_series("x.txt", X)
        for flags, cause in [
            (["--window", 14], "does not fit"),
            (["--window", 2], "at least 3"),
            (["--window", 3, "--regimes", 0], "--regimes"),
            (["--window", 3, "--neighbors", 0], "--neighbors"),
            (["--window", 3, "--neighbors", 5000], "1 to 4096"),
            (["--window", 3, "--chains", "--against", series], "--against"),
            (["--window", 3, "--plot", "out.csv"], "another name"),
            (["--window", 3, "--plot", "./x.txt"], "another name"),
            (["--window", 3, "--plot", "missing/plot.svg"], "missing/plot.svg"),
        ]:
            self.refused("profile", series, "--out", "out.csv", *flags, naming=cause)
        self.refused("profile", "-", "--against", "-", "--window", 3, naming="standard input")
        self.assertEqual([path.name for path in self.folder.iterdir()], [series])


if __name__ == "__main__":
    unittest.main()
