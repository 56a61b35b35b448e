"""The Python package in build/, under NumPy 1 and NumPy 2.

The package must have been built for the system's Python, whose NumPy is 1. A conda tool puts
NumPy 2 into build/numpy-2, with the same version of Python.
"""

import argparse
import subprocess
import sys

from checks._tools import SYSTEM_PYTHON, new_environment, tool
from running import ROOT

ENVIRONMENT = ROOT / "build/numpy-2"
TESTS = [f"tests/program/test_python_{name}.py" for name in ("arrays", "simulation")]


def test_under(major: int, python: object) -> None:
    tool(python, "-c", "import numpy; print('NumPy', numpy.__version__); "
         f"assert numpy.__version__[:2] == '{major}.'")
    tool(python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *TESTS, folder=ROOT)


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.parse_args(arguments)
    if not (ENVIRONMENT / "bin/pytest").exists():
        version = subprocess.check_output(
            [SYSTEM_PYTHON, "-c", "import sys; print('%d.%d' % sys.version_info[:2], end='')"],
            text=True)
        print(f"Installing from conda-forge into build/numpy-2: Python {version}, NumPy 2, h5py, "
              "pytest", file=sys.stderr)
        new_environment(ENVIRONMENT, f"python={version}", "numpy=2", "h5py", "pytest")
    test_under(1, SYSTEM_PYTHON)
    test_under(2, ENVIRONMENT / "bin/python")
    return 0
