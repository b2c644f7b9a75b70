"""`locum gemm`."""

import unittest

from support import MESA, CommandTest


class Gemm(CommandTest):
    def setUp(self):
        super().setUp()
        self.a = self.write("a.csv", "1,2,3\n4,5,6\n")
        self.b = self.write("b.csv", "1,0\n0,1\n0.1,2\n")

    def test_prints_rows_that_read_back(self):
        text = self.locum("gemm", self.a, self.a, "--trans-b", "t").stdout
        self.assertEqual(text, "14 32\n32 77\n")
        third = self.write("third.txt", f"{1 / 3!r}\n")
        self.assertEqual(float(self.locum("gemm", third, self.write("one", "1\n")).stdout), 1 / 3)

    def test_alpha_beta_and_c(self):
        c = self.write_npy("c.npy", [1, 2, 3, 4], shape=(2, 2))
        flags = ["--trans-b", "T", "--alpha", "-2", "--beta", "0.5", "--c", c, "--out", c]
        self.locum("gemm", self.a, self.a, *flags, "--report", "report.json")
        self.assertEqual(self.read_npy(c), ([-27.5, -63, -62.5, -152], "f8", (2, 2)))
        report = self.read_json("report.json")
        self.assertEqual((report["kernel"], report["device"]), ("gemm", "cpu:0"))

    def test_beta_zero_ignores_nan(self):
        two, three = self.write("two", "2\n"), self.write("three", "3\n")
        c = self.write_npy("c.npy", [float("nan")], shape=(1, 1))
        self.assertEqual(self.locum("gemm", two, three, "--c", c, "--beta", "0").stdout, "6\n")
        self.assertIn("without --beta", self.locum("gemm", two, three, "--c", c).stderr)

    def test_conjugate_transpose_and_complex_factors(self):
        z = self.write_npy("z.npy", [1 + 2j, 3j], "c8", (2, 1))
        for alpha, right in [
            ("1", "14+0j"),
            ("-1j", "0-14j"),
            ("1+2i", "14+28j"),
            ("(2-1j)", "28-14j"),
        ]:
            text = self.locum("gemm", z, z, "--trans-a", "c", "--alpha", alpha).stdout
            self.assertEqual(complex(text), complex(right))

    def test_types_widen_and_never_narrow(self):
        for first, second, alpha, right in [
            ("f4", "f4", "1", "f4"),
            ("f4", "f8", "1", "f8"),
            ("i4", "u1", "1", "f8"),
            ("c8", "f4", "1", "c8"),
            ("c8", "f8", "1", "c16"),
            ("f4", "f4", "1j", "c8"),
        ]:
            a, b = self.write_npy("a.npy", [2], first), self.write_npy("b.npy", [3], second)
            self.locum("gemm", a, b, "--alpha", alpha, "--out", "out.npy")
            self.assertEqual(self.read_npy("out.npy"), ([6 * complex(alpha)], right, (1, 1)))

    def test_batches_vectors_and_empty_matrices(self):
        batch = self.write_npy("batch.npy", [1, 2, 3, 4], shape=(2, 1, 2))
        self.assertEqual(self.locum("gemm", batch, self.write("v", "10\n1\n")).stdout, "12\n\n34\n")
        empty = self.write_npy("empty.npy", [], shape=(2, 0))
        self.assertEqual(self.locum("gemm", empty, empty, "--trans-b", "t").stdout, "0 0\n0 0\n")
        self.locum("gemm", empty, empty, "--trans-a", "t", "--out", "out.npy")
        self.assertEqual(self.read_npy("out.npy"), ([], "f8", (0, 0)))

    def test_bad_input_leaves_no_file(self):
        self.refused("gemm", self.a, self.a, "--out", "out.npy", naming="op(A) is 2 x 3")
        self.assertFalse((self.folder / "out.npy").exists())
        self.refused("gemm", self.a, self.b, "--beta", "1", naming="needs --c")
        self.refused("gemm", self.a, self.b, "--beta", "1", "--c", self.a, naming="C is 2 x 3")
        self.refused("gemm", self.a, self.b, "--trans-a", "x", naming="--trans-a")
        self.refused("gemm", self.a, "absent.npy", naming="absent.npy")
        for alpha in ["two", "1+", "1+2", "1e999", "1,5", "+-1"]:
            self.refused("gemm", self.a, self.b, "--alpha", alpha, naming="--alpha")

    def test_a_strict_device_without_f64_is_status_3(self):
        flags = ["--backend", "opencl:0", "--report", "report.json"]
        self.locum("gemm", self.a, self.b, *flags, status=3, LOCUM_STRICT="1", **MESA)
        self.assertIsNone(self.read_json("report.json")["device"])

    def test_a_vector_is_a_row_where_a_column_would_not_fit(self):
        v = self.write_npy("v.npy", [1, 2])
        m = self.write_npy("m.npy", [1, 2, 3, 4], shape=(2, 2))
        self.assertEqual(self.locum("gemm", v, m).stdout, "7\n10\n")
        self.assertEqual(self.locum("gemm", v, v).stdout, "5\n")


if __name__ == "__main__":
    unittest.main()
