"""Runs the `locum` command as a user would. LOCUM_COMMAND names it."""

import ast
import json
import math
import os
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("LOCUM_COMMAND", str(ROOT / "build/release/bin/locum"))
DATA = Path(os.environ.get("LOCUM_TEST_DATA", ROOT.parent / "shared/data")).resolve()

POCL = {"OCL_ICD_VENDORS": "pocl.icd"}
MESA = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
if os.name == "nt":  # What the tests want of Mesa is a device without f64.
    MESA = {
        "LOCUM_OPENCL_DRIVER": str(Path(COMMAND).with_name("fault_driver.dll")),
        "LOCUM_TEST_IMITATE": "apple",
        "LOCUM_TEST_SCRIPT": str(Path(tempfile.gettempdir(), "locum-test-script")),
    }

_CODES = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"}
_CODES |= {"f4": "f", "f8": "d", "c8": "f", "c16": "d"}


def walk(count, seed=1):
    generator = random.Random(seed)
    level = 0.0
    return [level := level + generator.gauss(0, 1) for _ in range(count)]


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LOCUM_")}
    return inherited | settings


class CommandTest(unittest.TestCase):
    """Each test runs in a folder of its own, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="locum-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def locum(self, *arguments, status=0, stdin=None, **settings):
        """Runs the command with extra environment settings, and expects the exit status."""
        result = subprocess.run(
            [COMMAND, *map(str, arguments)],
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env=environment(**settings),
            timeout=300,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def json(self, *arguments, **settings):
        return json.loads(self.locum(*arguments, "--json", **settings).stdout)

    def refused(self, *arguments, naming, **settings):
        """Expects status 2, no results, and a message that has the text `naming`."""
        result = self.locum(*arguments, status=2, **settings)
        self.assertIn(naming, result.stderr)
        self.assertEqual(result.stdout, "")

    def published(self, name):
        if not (DATA / name).exists():
            self.skipTest("the public data is absent")
        return DATA / name

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def write_series(self, name, values):
        return self.write(name, "".join(f"{value!r}\n" for value in values))

    def write_npy(self, name, values, dtype="f8", shape=None):
        """`values` is flat, in C order; `dtype` is as NumPy spells it, such as "f4" or "c16"."""
        shape = (len(values),) if shape is None else tuple(shape)
        header = repr({"descr": "<" + dtype, "fortran_order": False, "shape": shape}) + "\n"
        if dtype[0] == "c":
            values = [part for value in values for part in (value.real, value.imag)]
        body = struct.pack(f"<{len(values)}{_CODES[dtype]}", *values)
        return self.write(
            name, b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + body
        )

    def read_npy(self, name):
        """Returns the flat values, the dtype and the shape."""
        data = (self.folder / name).read_bytes()
        end = 10 + struct.unpack_from("<H", data, 8)[0]
        header = ast.literal_eval(data[10:end].decode())
        dtype, shape = header["descr"][1:], header["shape"]
        count = math.prod(shape) * (2 if dtype[0] == "c" else 1)
        values = list(struct.unpack(f"<{count}{_CODES[dtype]}", data[end:]))
        if dtype[0] == "c":
            values = [complex(*values[i : i + 2]) for i in range(0, count, 2)]
        return values, dtype, shape

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())
