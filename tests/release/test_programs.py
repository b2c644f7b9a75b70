"""Programs and plugins of release 0.1.0 work on this build, which LOCUM_BUILD names."""

import hashlib
import os
import unittest
from pathlib import Path

import programs
from programs import HERE, run, stored

BUILD = Path(os.environ.get("LOCUM_BUILD", HERE.parents[1] / "build/release"))
BUILT = BUILD / "tests/release"
HEADERS_DIGEST = "b1a0de15db323c88ef5c95c0bd893cd217efb4cd085c38b3e8374c936e916c81"
# Resident's private constructor. No code in a header calls it, so no program can have linked it.
UNREACHABLE = [
    f"_ZN5locum8ResidentC{form}ERKNS_6LayoutESt10shared_ptrINS_6detail7HoldingEE" for form in (1, 2)
]


def keys_and_types(value, path=""):
    """Such as ".attempts[].code int", for everything in a JSON document."""
    yield f"{path} {type(value).__name__}"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from keys_and_types(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys_and_types(item, f"{path}[]")


def layouts(headers):
    lines = run(BUILT / headers / "host", "layouts").stdout.splitlines()
    return {name: (int(size), members) for name, size, *members in map(str.split, lines)}


class Release(unittest.TestCase):
    def assert_none_lost(self, old, new):
        for name, items in old.items():
            self.assertTrue(items, name)
            self.assertEqual(set(items) - set(new[name]), set(), name)

    def test_the_frozen_headers_are_as_released(self):
        digest = hashlib.sha256()
        for header in sorted((HERE / "include").rglob("*.h*")):
            digest.update(header.read_bytes())
        self.assertEqual(digest.hexdigest(), HEADERS_DIGEST)

    def test_every_header_is_still_there(self):
        frozen = {path.relative_to(HERE / "include") for path in HERE.glob("include/**/*.h*")}
        folders = [*HERE.parents[1].glob("*/include"), *HERE.parents[1].glob("bindings/*/include")]
        lost = {name for name in frozen if not any((folder / name).exists() for folder in folders)}
        self.assertEqual(lost, set())

    def test_hosts_and_plugins_work_whichever_headers_they_were_built_with(self):
        for headers in ("frozen", "current"):
            settings = {"LOCUM_PLUGIN_PATH": BUILT / headers / "plugins"}
            for host in ("host", "c_host"):
                with self.subTest(headers=headers, host=host):
                    result = run(BUILT / headers / host, OCL_ICD_VENDORS="pocl.icd", **settings)
                    self.assertEqual((result.stdout, result.returncode), ("", 0), result.stderr)

    def test_types_keep_their_layout_and_only_c_structs_grow(self):
        old, new = layouts("frozen"), layouts("current")
        self.assertGreater(len(old), 60)
        for name, (size, members) in old.items():
            self.assertEqual(new[name][1], members, name)
            compare = self.assertGreaterEqual if name.startswith("locum_") else self.assertEqual
            compare(new[name][0], size, name)

    def test_every_exported_symbol_remains(self):
        present = programs.symbols(BUILD)
        present["liblocum.so.0"] += UNREACHABLE
        self.assert_none_lost(stored("symbols.json"), present)

    def test_every_flag_remains(self):
        self.assert_none_lost(stored("flags.json"), programs.flags(BUILD))

    def test_reports_and_printed_json_keep_every_key_and_type(self):
        new = programs.documents(BUILD)
        for title, old in stored("documents.json").items():
            self.assertEqual(new[title]["status"], old["status"], title)
            lost = set(keys_and_types(old)) - set(keys_and_types(new[title]))
            self.assertEqual(lost, set(), title)


if __name__ == "__main__":
    unittest.main()
