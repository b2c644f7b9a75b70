"""`locum reduce`."""

import math
import unittest

from support import MESA, POCL, CommandTest, walk


class Reduce(CommandTest):
    def printed(self, *arguments, **settings):
        return self.locum("reduce", *arguments, **settings).stdout

    def test_every_operation_prints_its_result(self):
        x = self.write_series("x.txt", [3, -4, 12, -4])
        answers = {"sum": "7", "prod": "576", "min": "-4", "max": "12", "argmin": "1"}
        answers |= {"argmax": "2", "mean": "1.75", "var": "43.1875", "norm": repr(math.sqrt(185))}
        for operation, answer in answers.items():
            self.assertEqual(self.printed(operation, x), answer + "\n", operation)
        self.assertEqual(self.printed("dot", x, x), "185\n")
        self.assertAlmostEqual(float(self.printed("var", x, "--ddof", 1)), 172.75 / 3, places=12)

    def test_numbers_read_back_exactly(self):
        self.assertEqual(self.printed("max", self.write_npy("a.npy", [-128, 65], "i1")), "65\n")
        huge = self.write_npy("b.npy", [2**63, 2**63 - 1], "u8")
        self.assertEqual(int(self.printed("sum", huge)), 2**64 - 1)
        z = self.write_npy("z.npy", [1 + 2j, 0.5 - 3j], "c16")
        self.assertEqual(complex(self.printed("sum", z)), 1.5 - 1j)
        self.assertEqual(complex(self.printed("dot", z, z)), -11.75 + 1j)
        self.assertEqual(complex(self.printed("vdot", z, z)), 14.25)

    def test_an_axis_of_a_table(self):
        table = self.write("t.csv", "left,right\n1,10\n2,\n3,30\n")
        self.assertEqual(self.printed("sum", table, "--axis", 0), "6\nnan\n")
        self.assertEqual(self.printed("mean", table, "--axis", 0, "--skip-nan"), "2\n20\n")
        self.assertEqual(self.printed("max", table, "--axis", -1, "--skip-nan"), "10\n2\n30\n")

    def test_out_keeps_the_type_and_shape(self):
        cube = self.write_npy("cube.npy", range(12), "i4", (2, 3, 2))
        self.assertEqual(self.printed("sum", cube, "--axis", 1), "6 9\n24 27\n")
        self.printed("sum", cube, "--axis", 1, "--out", "sums.npy")
        self.assertEqual(self.read_npy("sums.npy"), ([6, 9, 24, 27], "i8", (2, 2)))
        self.printed("max", cube, "--out", "max.npy")
        self.assertEqual(self.read_npy("max.npy"), ([11], "i4", ()))

    def test_a_fallback_does_not_change_a_sum(self):
        single = self.write_npy("single.npy", walk(50000), "f4")
        double = self.write_npy("double.npy", walk(50000))
        for name, driver, device in ((single, POCL, "opencl:0"), (double, MESA, "cpu:0")):
            there = self.printed("sum", name, "--backend", "opencl", "--report", "r.json", **driver)
            self.assertEqual(there, self.printed("sum", name, "--backend", "cpu"))
            report = self.read_json("r.json")
            self.assertEqual((report["kernel"], report["device"]), ("reduce", device))

    def test_bad_requests_are_named_and_write_nothing(self):
        x = self.write_npy("x.npy", [1, 2, 3])
        empty = self.write_npy("empty.npy", [])
        gaps = self.write_npy("gaps.npy", [math.nan])
        self.refused("reduce", "median", x, naming="choose from sum, prod")
        self.refused("reduce", "dot", x, naming="two files")
        self.refused("reduce", "sum", x, x, naming="one file")
        self.refused("reduce", "dot", x, empty, naming="(3,) and (0,)")
        self.refused("reduce", "sum", x, "--axis", 1, naming="no axis 1")
        self.refused("reduce", "sum", x, "--axis", "rows", naming="--axis")
        self.refused("reduce", "argmin", gaps, "--skip-nan", naming="nothing but NaN")
        self.refused("reduce", "min", empty, "--out", "o.npy", "--report", "r.json", naming="empty")
        self.assertFalse((self.folder / "o.npy").exists())
        self.assertIsNone(self.read_json("r.json")["device"])
        self.assertEqual(self.printed("sum", empty), "0\n")


if __name__ == "__main__":
    unittest.main()
