"""Tables as instruments and agencies save them, through the command."""

import gzip
import unittest

from support import CommandTest

LEVELS = [375 + (7 * i % 16) / 4 for i in range(16)]


def table(top, row, bottom=""):
    return (
        top + "".join(row.format(i=i, n=i + 1, v=v) + "\n" for i, v in enumerate(LEVELS)) + bottom
    )


# The text, the column, and what the warning says.
SAVED = [
    (table("Date;Time;Power;Volts\n", "3/8/2011;00:{i:02}:00;0.350;{v:.3f}"), "Volts", ""),
    (table("temp,sun (W/m²)\n", "{v},0"), "temp", ""),
    (table("Month,Day,Hour,Watts\n", "1,1,{i},{v}", "Totals, , ,89\n"), "Watts", "line 18 below"),
    (
        table(
            "#10. Angle of the sun\n#11. Flag, 1.0 by day\n# period;roof;yard\n",
            "2011-03-01T12:{i:02}:00;{v};1.5",
        ),
        "roof",
        "lines 1 to 2 above",
    ),
    (table("'sample interval','P'\n'0.004 sec','mmHg'\n", "{i},{v}"), "P", "line 2 under"),
    (
        table("CH1,CH2,Start,Increment,\nVolt,Volt,-1.0e-03,1.0e-05\n", "{v:e},-3.50e+00,"),
        "CH1",
        "line 2 under",
    ),
    (table("time,air,wind\n", "00:{i:02},{v},3", "\nair: in degrees\n"), "air", "line 19 below"),
]


class TablesTest(CommandTest):
    def read(self, data, *flags):
        """The raw distances from the first window, which stand for the values, and the warnings."""
        arguments = ["search", self.write("in", data), "--at", 0, "--window", 3, "--raw"]
        result = self.locum(*arguments, *flags, "--out", "-")
        return [line.split(",")[1] for line in result.stdout.splitlines()], result.stderr

    def test_each_gives_its_16_samples_with_or_without_gzip(self):
        expected, _ = self.read(table("", "{v}"))
        self.assertEqual(len(expected), 15)
        for text, column, warning in SAVED:
            for pack in (bytes, gzip.compress):
                distances, said = self.read(pack(text.encode("latin1")), "--column", column)
                self.assertEqual(distances, expected, text)
                self.assertEqual(said.count("warning"), 1 if warning else 0, said)
                self.assertIn(warning, said)

    def test_a_sentinel_is_warned_of_and_can_be_made_a_gap(self):
        text = table("# -99.99 marks a missing month\n", "2001 {n} {v}")
        self.write("in", text.replace(f"10 {LEVELS[9]}", "10 -99.99"))
        flags = ["profile", "in", "--window", 3, "--column", 3]
        self.assertIn("--missing -99.99", self.locum(*flags).stderr)
        self.assertEqual(self.json(*flags, "--missing", "-99.99")["gaps"], 1)

    def test_gzip_and_encodings_stream_across_reads(self):
        text = "Größe;名前\n" + "1,5;名前\n" * 40_000
        data = text.encode("utf-16")
        self.write("in", gzip.compress(data[:100_001]) + gzip.compress(data[100_001:]))
        flags = ["reduce", "sum", "in", "--encoding=UTF-16", "--separator=;", "--decimal=,"]
        self.assertEqual(self.locum(*flags).stdout, "60000\n")
        self.write("in", gzip.compress(data)[:-4])
        self.refused(*flags, naming="cut short")

    def test_limits_apply_to_what_comes_out_of_gzip(self):
        self.write("in", gzip.compress(b"1" * (1 << 20), 1) * 17)
        self.refused("reduce", "sum", "in", naming="limit of 16 MiB")
        self.write_npy("in", [1, 2, 4])
        self.write("in", gzip.compress((self.folder / "in").read_bytes()))
        self.assertEqual(self.locum("reduce", "sum", "in").stdout, "7\n")


if __name__ == "__main__":
    unittest.main()
