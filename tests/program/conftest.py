"""Fixtures for tests that use the built program, which $ROTORGAS names, as a user would."""

import importlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pytest
from result_files import differing
from running import PROGRAM, ROOT  # noqa: F401 (the tests take ROOT from here)


def refuse_skip(outcome):
    """CI sets the variable, so that it cannot pass without a test that its machine cannot run."""
    report = outcome.get_result()
    if report.skipped and os.environ.get("ROTORGAS_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"ROTORGAS_NO_SKIPS forbids this skip: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # with which pytest would not count the failure


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    refuse_skip((yield))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    refuse_skip((yield))


def import_package():
    """The Python package that was built with the program, for this process and its children."""
    os.environ["PYTHONPATH"] = str(PROGRAM.parent / "python")
    sys.path.insert(0, os.environ["PYTHONPATH"])
    return importlib.import_module("rotorgas")


def wait_until(condition, process=None):
    """Polls `condition`, and fails if `process` ends first or two minutes pass."""
    deadline = time.monotonic() + 120
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def assert_same_ensemble(reference, folder):
    """The two folders have the same averages, to the bit, and the same runs."""
    assert differing(folder / "ensemble.h5", reference / "ensemble.h5") == []
    assert ({path.relative_to(folder) for path in folder.glob("runs/*/*")}
            == {path.relative_to(reference) for path in reference.glob("runs/*/*")})


def scratch(path, name):
    """Damages the first chunk of a dataset, and returns what the file then holds."""
    with h5py.File(path) as file:
        place = file[name].id.get_chunk_info(0).byte_offset
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"scratch")
    return path.read_bytes()


class Program:
    """The program, working in one folder."""

    def __init__(self, folder):
        self.path = PROGRAM
        self.folder = Path(folder)

    def __call__(self, *arguments, status=0, timeout=600, **options):
        """Runs it to the end, checks its exit status (unless None), and returns the process."""
        done = subprocess.run([self.path, *map(str, arguments)], cwd=self.folder, text=True,
                              capture_output=True, timeout=timeout, check=False, **options)
        assert status is None or done.returncode == status, (done.returncode, done.stderr)
        return done

    def start(self, *arguments, **options):
        """Starts it, and returns at once."""
        return subprocess.Popen([self.path, *map(str, arguments)], cwd=self.folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    def json(self, *arguments):
        """What a command prints, parsed."""
        return json.loads(self(*arguments).stdout)

    def write(self, name, text):
        """Saves a text in the folder, and returns its path."""
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def simulate(self, config, *settings, name="run", threads=1):
        """Runs a config (a Path, or the text of one) with KEY=VALUE settings; returns the file."""
        if not isinstance(config, Path):
            config = self.write(f"{name}.toml", config)
        output = self.folder / f"{name}.h5md"
        overrides = [word for setting in settings for word in ("--set", setting)]
        self("run", config, "-o", output, "--quiet", "--threads", threads, *overrides)
        return output


@pytest.fixture
def rotorgas(tmp_path):
    """The program, in a folder of the test's own."""
    return Program(tmp_path)


@pytest.fixture(scope="module")
def module_rotorgas(tmp_path_factory):
    """The program, in a folder for runs that the tests of one file share."""
    return Program(tmp_path_factory.mktemp("module"))
