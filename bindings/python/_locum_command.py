"""Starts the `locum` command. It is outside the package, so that NumPy is not imported first."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "locum", "bin", "locum")
    os.execv(program, ["locum", *sys.argv[1:]])
