"""What release 0.1 stored is still analysed, reported, resumed and extended."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT
from result_files import datasets

STORED = {"everything": "everything.h5md", "killed": "killed.h5md", "study": "study"}


@pytest.fixture(autouse=True)
def old_files(rotorgas):
    shutil.copytree(ROOT / "tests/cases/release-0.1", rotorgas.folder, dirs_exist_ok=True)


def facts(summary, path=()):
    """Every value of a summary by its path, but for what a later release may judge better."""
    if isinstance(summary, list):
        summary = dict(enumerate(summary))
    if not isinstance(summary, dict):
        return {path: summary}
    judged = ("error", "warning", "theory", "theory_source", "notes", "file")
    return {where: value for key, item in summary.items() if key not in judged
            for where, value in facts(item, (*path, key)).items()}


def assert_continues(before, after):
    """Every row that was stored is still there, and more follow it."""
    for name, rows in before.items():
        if name.startswith(("series/", "bodies/", "impact_log/")):
            assert len(after[name]) > len(rows), name
            np.testing.assert_array_equal(after[name][:len(rows)], rows, err_msg=name)


@pytest.mark.parametrize("name", STORED)
def test_the_summary_keeps_its_keys_and_values(rotorgas, name):
    then = facts(json.loads((rotorgas.folder / f"{name}.json").read_text()))
    now = facts(rotorgas.json("analyze", STORED[name], "--json"))
    assert {path: now.get(path) for path in then} == pytest.approx(then, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("name", STORED)
def test_a_page_is_made(rotorgas, name):
    rotorgas("report", STORED[name], "-o", "page.html")
    assert "compressibility" in (rotorgas.folder / "page.html").read_text()


def test_a_run_with_every_observable_is_extended(rotorgas):
    file = rotorgas.folder / "everything.h5md"
    before = datasets(file)
    rotorgas("run", "everything.toml", "--resume", "--set", "run.time=20")
    after = datasets(file)
    assert_continues(before, after)
    assert before.keys() <= after.keys()
    samples = len(after["series/time"])
    assert {len(rows) for name, rows in after.items() if name.startswith("series/")} == {samples}
    assert rotorgas.json("analyze", file, "--json")["energy_drift"] < 1e-12


def test_a_killed_run_is_finished(rotorgas):
    rotorgas("copy", "killed.h5md", "-o", "before.h5md")
    rotorgas("run", "killed.toml", "--resume")
    file = rotorgas.folder / "killed.h5md"
    assert_continues(datasets(rotorgas.folder / "before.h5md"), datasets(file))
    summary = rotorgas.json("analyze", file, "--json")
    assert summary["time"] == 8000 and summary["energy_drift"] < 1e-11
    assert not (rotorgas.folder / "killed.h5md.parts").exists()


def test_an_ensemble_gains_replicas_and_points_without_redoing_a_run(rotorgas):
    old = {file: file.stat().st_mtime_ns for file in rotorgas.folder.glob("study/runs/*/*.h5md")}
    assert len(old) == 4
    rotorgas("ensemble", "study.toml", "-o", "study", "--set", "ensemble.replicas=3",
             "--set", "sweep.box.packing_fraction=[0.1, 0.2, 0.3]")
    assert old == {file: file.stat().st_mtime_ns for file in old}
    points = rotorgas.json("analyze", "study", "--json")["points"]
    assert [point["replicas"] for point in points] == [3, 3, 3]


def test_an_ensemble_is_extended_in_time(rotorgas):
    file = min(rotorgas.folder.glob("study/runs/*/*.h5md"))
    before = datasets(file)
    rotorgas("ensemble", "study.toml", "-o", "study", "--set", "run.time=15")
    after = datasets(file)
    assert_continues({name: before[name] for name in before if name.startswith("series/")}, after)
    assert after["series/time"][-1] == 15
