"""What `--plot` draws, read back from the SVG's text."""

import math
import unittest
from datetime import datetime, timedelta
from xml.etree import ElementTree

from support import CommandTest, walk


class Plots(CommandTest):
    def texts(self, *arguments):
        document = self.json(*arguments, "--plot", "p.svg")
        root = ElementTree.parse(self.folder / "p.svg").getroot()
        return document, [node.text for node in root.iter() if node.tag.endswith("}text")]

    def test_a_name_that_promises_another_picture_is_refused(self):
        series = self.write_series("x.txt", walk(200))
        for command in (["anomalies"], ["profile", "--window", 9], ["search", series]):
            self.refused(*command, series, "--plot", "p.PNG", naming="only SVG")
        self.assertFalse((self.folder / "p.PNG").exists())

    def test_each_anomaly_is_drawn_beside_its_neighbour(self):
        lines = [f"{math.sin(i / 9) + 3 * (i == 700)},{math.cos(i / 7)}\n" for i in range(1000)]
        document, texts = self.texts("anomalies", self.write("x.csv", "<a&>,b\n" + "".join(lines)))
        [spike] = document["anomalies"]
        self.assertLessEqual({"<a&>", "b", "1: spike in <a&> at 700"}, set(texts))
        self.assertIn(f"Neighbour at {spike['neighbor']}", texts)
        _, texts = self.texts("anomalies", "x.csv", "--column", "b")
        self.assertIn("Nothing stands out", texts)

    def test_a_profile_has_its_chain_arc_curve_and_close_ups(self):
        flags = ["--window", 20, "--chains", "--regimes", 2, "--discords", 1]
        document, texts = self.texts("profile", self.write_series("x.txt", walk(1500)), *flags)
        [discord] = document["discords"]
        self.assertIn(f"Chain's end at {document['chain'][-1]['index']}", texts)
        self.assertIn(f"Discord 1 at {discord['index']}", texts)
        self.assertIn(f"Neighbour at {discord['neighbor']}", texts)
        self.assertTrue(any(text.startswith("Arc curve") for text in texts))

    def test_a_search_has_its_matches_over_round_dates(self):
        start = datetime(2024, 1, 17, 5, 43)
        lines = [f"{start + timedelta(hours=3 * i)},{x}\n" for i, x in enumerate(walk(1500))]
        table = self.write("x.csv", "time,level\n" + "".join(lines))
        document, texts = self.texts("search", table, "--at", 9, "--window", 30, "--top", 2)
        second = document["matches"][1]
        self.assertIn(f"Match 2 at {second['index']} ({second['label']})", texts)
        ticks = [text for text in texts if text.startswith("2024")]
        self.assertEqual(ticks, [f"2024-0{month}" for month in range(2, 8)])


if __name__ == "__main__":
    unittest.main()
