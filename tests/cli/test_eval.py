"""`locum eval`."""

import cmath
import unittest

from support import MESA, CommandTest


class EvalTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.a = [1 + 2j, -0.5j, 3, 0.25 - 1j, -2, 1j]
        self.write_npy("a.npy", self.a, "c8", (2, 3))
        self.write_npy("b.npy", [1, 2, -4], "f4")
        self.write("t.csv", "x\n1\n-2.5\n")

    def test_broadcasts_and_keeps_the_precision(self):
        arguments = ["exp(a)*conj(a) + 0.5*b", "a=a.npy", "b=b.npy"]
        result = self.locum("eval", *arguments, "--out", "y.npy", "--report", "r.json")
        values, dtype, shape = self.read_npy("y.npy")
        self.assertEqual((dtype, shape, result.stdout), ("c8", (2, 3), ""))
        for value, a, b in zip(values, self.a, [1, 2, -4] * 2, strict=True):
            self.assertAlmostEqual(value, cmath.exp(a) * a.conjugate() + b / 2, delta=2e-5)
        report = self.read_json("r.json")
        self.assertEqual((report["kernel"], report["device"]), ("elementwise", "cpu:0"))

    def test_prints_numbers_that_read_back(self):
        self.assertEqual(self.locum("eval", "t/10", "t=t.csv").stdout, "0.1\n-0.25\n")
        self.assertEqual(self.locum("eval", "sqrt(t)", "t=t.csv").stdout, "1\nnan\n")
        self.assertEqual(self.locum("eval", "2**10").stdout, "1024\n")
        rows = self.locum("eval", "a", "a=a.npy").stdout.splitlines()
        self.assertEqual(
            [[complex(z) for z in row.split()] for row in rows], [self.a[:3], self.a[3:]]
        )

    def test_an_8_bit_image_its_views_and_a_mask(self):
        self.write_npy("i.npy", [10, 200, 30, 250, 0, 7], "u1", (2, 3))
        self.assertEqual(
            self.locum("eval", "i[:, 1:] + i[:, :-1]", "i=i.npy").stdout, "210 230\n250 7\n"
        )
        self.locum("eval", "i > 20", "i=i.npy", "--out", "m.npy")
        self.assertIn(b"b1'", (self.folder / "m.npy").read_bytes())
        masked = ["eval", "where(~m, i*30, 1)", "i=i.npy", "m=m.npy", "--reduce", "sum", "--axis"]
        self.assertEqual(self.locum(*masked, "-1").stdout, "46\n211\n")
        self.assertEqual(self.locum(*masked, "0,1").stdout, "257\n")
        self.assertEqual(self.locum("reduce", "all", "m.npy", "--axis", "0").stdout, "0\n0\n0\n")

    def test_an_expression_may_start_with_a_minus(self):
        for arguments in (["-t"], ["-1*t"], ["-h"], ["--", "-t"], ["--backend", "cpu", "-(h)"]):
            result = self.locum("eval", *arguments, "t=t.csv", "h=t.csv")
            self.assertEqual(result.stdout, "-1\n2.5\n")
        self.assertIn("NAME=FILE", self.locum("eval", "-h").stdout)

    def test_the_output_may_replace_an_input(self):
        self.locum("eval", "b*b", "b=b.npy", "--out", "b.npy")
        self.assertEqual(self.read_npy("b.npy"), ([1, 4, 16], "f4", (3,)))

    def test_mistakes_are_named_and_nothing_is_written(self):
        self.write_npy("i.npy", [1, 2], "i4")
        for arguments, naming in [
            ([], "expression is required"),
            (["a + * 2", "a=a.npy"], "column 5"),
            (["a + * 2", "a=a.npy"], "\n  a + * 2\n      ^"),
            (["a + q", "a=a.npy"], "no operand is named 'q'"),
            (["a", "+", "b"], "needs quotes"),
            (["a", "a=missing.npy"], "missing.npy"),
            (["a", "a=a.npy", "a=b.npy"], "two operands"),
            (["a", "a=a.npy", "--fast"], "--fast"),
            (["a + t", "a=a.npy", "t=t.csv"], "(2, 3) and (2,)"),
            (["i & 0.5", "i=i.npy"], "takes integers or bool"),
            (["i", "i=i.npy", "--axis", "0"], "need --reduce"),
            (["(" * 5000 + "a", "a=a.npy"], "deeper than 100"),
        ]:
            with self.subTest(naming):
                self.refused("eval", *arguments, "--out", "y.npy", naming=naming)
                self.assertFalse((self.folder / "y.npy").exists())

    def test_doubles_pass_over_a_device_without_them(self):
        arguments = ["eval", "t*t", "t=t.csv", "--backend", "opencl", "--report", "r.json"]
        self.assertEqual(self.locum(*arguments, **MESA).stdout, "1\n6.25\n")
        outcomes = [attempt["outcome"] for attempt in self.read_json("r.json")["attempts"]]
        self.assertEqual(outcomes, ["unsupported", "ok"])
        self.locum(*arguments, status=3, LOCUM_STRICT="1", **MESA)


if __name__ == "__main__":
    unittest.main()
