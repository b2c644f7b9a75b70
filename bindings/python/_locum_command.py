"""Starts the `locum` command. It is outside the package, so that NumPy is not imported first."""

import os
import signal
import subprocess
import sys


def main() -> None:
    package = os.path.join(os.path.dirname(__file__), "locum")
    if sys.platform == "win32":
        # There, exec would return to the shell at once. Ctrl-C reaches the command by itself.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([os.path.join(package, "locum.exe"), *sys.argv[1:]]))
    os.execv(os.path.join(package, "bin", "locum"), ["locum", *sys.argv[1:]])
