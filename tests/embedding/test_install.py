"""An install that has been moved: hosts, plugins by others, the manual's examples, and the .deb."""

import csv
import json
import shutil
import unittest

from outside import BUILD, HERE, ROOT, Outside, examples_in_the_manual, run


class Install(Outside):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.lib = next(cls.prefix.rglob("locum-worker")).parent
        cls.locum = cls.prefix / "bin/locum"
        cls.found = f"-DCMAKE_PREFIX_PATH={cls.prefix}"
        (cls.folder / "a.csv").write_text("a,b\n1,2\n3,4\n")

    def flags(self, package):
        found = run(
            "pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=self.lib / "pkgconfig"
        )
        return [*found.split(), f"-Wl,-rpath,{self.lib}"]

    def attempts(self, *arguments, command=None, **settings):
        run(command or self.locum, *arguments, "--report", "r.json", cwd=self.folder, **settings)
        report = json.loads((self.folder / "r.json").read_text())
        return [f"{one['device']} {one['outcome']}" for one in report["attempts"]]

    def test_find_package_serves_cpp_and_c(self):
        build = self.build(HERE / "host", self.found)
        self.assertEqual(run(build / "host"), "cpu:0\n")
        self.assertEqual(
            run(build / "host", LOCUM_BACKEND="opencl", OCL_ICD_VENDORS="pocl.icd"), "opencl:0\n"
        )
        self.assertEqual(run(build / "c_host"), "")
        self.assertEqual(run(build / "kernel_host"), "6\n")

        included = build.parent / "kernels/factor.cl"
        included.write_text("#define FACTOR 5\n")
        run("cmake", "--build", build)
        self.assertEqual(run(build / "kernel_host"), "15\n")
        included.write_text("#define FACTOR missing\n")
        with self.assertRaisesRegex(AssertionError, "scale.cl:4: 'missing' is not declared"):
            run("cmake", "--build", build)

    def test_the_manuals_examples_build_with_pkg_config_and_run(self):
        for language, compiler, package in (
            ("cpp", ["c++", "-std=c++20"], "locum"),
            ("c", ["cc"], "locum_c"),
        ):
            examples = list(examples_in_the_manual(language))
            self.assertTrue(examples)
            for page, text in examples:
                with self.subTest(page):
                    (self.folder / f"example.{language}").write_text(text)
                    run(*compiler, f"example.{language}", *self.flags(package), cwd=self.folder)
                    run("./a.out", cwd=self.folder)

    def test_libraries_have_sonames_and_export_only_their_own(self):
        for name, own in [
            ("liblocum.so", r"^(typeinfo for |typeinfo name for |vtable for )?locum::"),
            ("liblocum_c.so", "^locum_"),
            ("liblocum_cblas.so", "^(cblas_[sdcz]gemm|[sdcz]gemm_)$"),
            ("locum-plugin-cpu.so", "^locum_plugin_entry$"),
            ("locum-plugin-opencl.so", "^locum_plugin_entry$"),
        ]:
            symbols = run(
                "nm", "-DC", "--defined-only", "--format=just-symbols", self.lib / name
            ).splitlines()
            self.assertTrue(symbols)
            for symbol in symbols:
                self.assertRegex(symbol, own)
        headers = run("readelf", "-d", self.lib / "liblocum.so")
        self.assertIn("soname: [liblocum.so.0]", headers)
        self.assertNotRegex(headers, "spdlog|boost|tbb|OpenCL|fmt")

    def test_a_host_may_load_and_unload_it(self):
        run(
            "cc",
            HERE / "unloader.c",
            f"-I{self.prefix}/include",
            "-ldl",
            "-o",
            self.folder / "unloader",
        )
        run(self.folder / "unloader", self.lib / "liblocum_c.so")

    def test_it_runs_where_no_opencl_library_is_installed(self):
        bare = shutil.copytree(self.prefix, self.folder / "bare", symlinks=True)
        plugin = next(bare.rglob("locum-plugin-opencl.so"))
        run("patchelf", "--replace-needed", "libOpenCL.so.1", "libAbsent.so.1", plugin)
        self.assertRegex(run(bare / "bin/locum", "devices"), "skipped opencl.*libAbsent")
        attempts = self.attempts(
            "reduce", "sum", "a.csv", command=bare / "bin/locum", LOCUM_BACKEND="opencl"
        )
        self.assertEqual(attempts, ["opencl unsupported", "cpu:0 ok"])

    def without(self, plugin):
        bare = shutil.copytree(self.prefix, self.folder / f"no-{plugin}", symlinks=True)
        next(bare.rglob(f"locum-plugin-{plugin}.so")).unlink()
        return bare / "bin/locum"

    def test_it_runs_without_the_opencl_plugin(self):
        attempts = self.attempts(
            "reduce", "sum", "a.csv", command=self.without("opencl"), LOCUM_BACKEND="opencl:gpu,cpu"
        )
        self.assertEqual(attempts[-1], "cpu:0 ok")

    def test_every_kernel_runs_on_pocl_without_the_cpu_plugin(self):
        command = self.without("cpu")
        walk = [1e9 + (i * i * 7919 % 101) + i / 7 for i in range(300)]
        series = [*walk[:100], *[5.0] * 30, float("nan"), *walk[100:]]
        (self.folder / "series.csv").write_text("\n".join(map(repr, series)))
        for arguments in (
            ["reduce", "sum", "a.csv"],
            ["gemm", "a.csv", "a.csv"],
            ["eval", "a*a+1", "a=a.csv"],
            ["profile", "series.csv", "--window", "12"],
            ["profile", "series.csv", "--window", "12", "--raw"],
        ):
            with self.subTest(arguments):
                settings = {"OCL_ICD_VENDORS": "pocl.icd"}
                suffix = ".csv" if arguments[0] == "profile" else ".npy"
                want, got = (self.folder / (name + suffix) for name in ("want", "got"))
                self.attempts(*arguments, "--out", want.name, **settings)
                attempts = self.attempts(*arguments, "--out", got.name, command=command, **settings)
                self.assertIn("opencl:0 ok", attempts)
                if suffix == ".npy":
                    self.assertEqual(got.read_bytes(), want.read_bytes())
                else:
                    self.assert_same_distances(got, want)

    def assert_same_distances(self, *files):
        """Either may pick a near tie, within the manual's bound of 1e-6 of the squared distance."""
        tables = (csv.DictReader(file.read_text().splitlines()) for file in files)
        got, want = ([row["distance"] for row in table] for table in tables)
        for one, other in zip(got, want, strict=True):
            if one != other:
                gap = abs(float(one) - float(other))
                self.assertLess(gap, 1e-7 + 5e-7 * float(other), (one, other))

    def check_gemm_plugin(self, folder, name):
        chosen = {"LOCUM_PLUGIN_PATH": folder, "LOCUM_BACKEND": name}
        self.assertIn(f"{name}:0", run(self.locum, "devices", **chosen))
        self.assertRegex(
            run(self.locum, "doctor", LOCUM_STRICT=1, **chosen),
            rf"gemm +f64 +{name}:0 +(\S+) +\1 ok",
        )
        self.assertEqual(self.attempts("gemm", "a.csv", "a.csv", **chosen), [f"{name}:0 ok"])
        self.assertEqual(
            self.attempts("reduce", "sum", "a.csv", **chosen), [f"{name}:0 unsupported", "cpu:0 ok"]
        )

    def test_the_blas_plugin_is_a_third_backend(self):
        self.check_gemm_plugin(self.build(ROOT / "examples/blas-plugin", self.found), "blas")

    def test_a_c_plugin_of_version_1_still_works(self):
        folder = self.folder / "old"
        folder.mkdir()
        run(
            "cc",
            "-std=c99",
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            f"-I{ROOT}/tests/release/include",
            HERE / "abi_v1/plugin.c",
            "-o",
            folder / "old.so",
        )
        self.check_gemm_plugin(folder, "old")

    def test_a_hosts_own_kernel_runs_with_and_without_a_driver(self):
        program = self.build(ROOT / "examples/own-kernel", self.found) / "heat"
        for vendors, device in (("pocl.icd", "opencl:0"), ("/dev/null", "cpu:0")):
            printed = run(program, OCL_ICD_VENDORS=vendors, LOCUM_BACKEND="opencl,cpu")
            self.assertEqual(printed, f"13.000, on {device}\n")

    def test_a_hosts_own_stage_gets_proofs_and_fallback(self):
        program = self.build(ROOT / "examples/own-stage", self.found) / "polynomial"
        self.assertEqual(run(program), "horner:0 ok\n3\n9\n19\n")
        for fault, outcome in (("wrong", "wrong_result"), ("crash", "crashed")):
            self.assertEqual(
                run(program, HORNER_FAULT=fault), f"horner:0 {outcome}\nhorner:1 ok\n3\n9\n19\n"
            )

    def test_the_deb_depends_on_what_it_needs_and_works(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "deb")
        (package,) = (self.folder / "deb").glob("*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends")
        for name in ("libtbb12", "libhwy1", "libopencl1", "libstdc++6"):
            self.assertIn(name, depends)
        self.assertNotIn("-dev", depends)
        run("dpkg-deb", "--extract", package, self.folder / "root")
        self.assertIn("cpu:0", run(self.folder / "root/usr/bin/locum", "devices"))


if __name__ == "__main__":
    unittest.main()
