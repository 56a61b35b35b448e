"""What each release stored is still analysed, reported, resumed and extended."""

import json
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT
from result_files import datasets

STORED = [("0.1", "everything"), ("0.1", "killed"), ("0.1", "study"), ("0.2", "everything"),
          ("0.2", "walled"), ("0.2", "driven"), ("0.2", "killed"), ("0.2", "study")]
RELEASES = pytest.mark.parametrize("release", ["0.1", "0.2"])
# These have other estimators, or a plateau that the run may be too short to show.
REFITTED = {"compressibility", "kurtosis", "temperature_ratio", "diffusion", "shear_viscosity",
            "bulk_viscosity", "thermal_conductivity", "eucken_factor", "prandtl_number",
            "collision_number", "rotational_relaxation_time", "fitted_temperature"}


def unpack(rotorgas, release, name):
    shutil.copytree(ROOT / f"tests/cases/release-{release}", rotorgas.folder, dirs_exist_ok=True)
    return rotorgas.folder / (name if name == "study" else f"{name}.h5md")


def facts(summary, path=()):
    """Every value and estimate of a summary by its path, but for what judges them."""
    if isinstance(summary, list):
        summary = dict(enumerate(summary))
    if not isinstance(summary, dict) or "mean" in summary:
        return {path: summary}
    judged = ("notes", "file", "independent_samples", "p_value")
    return {where: value for key, item in summary.items() if key not in judged
            for where, value in facts(item, (*path, key)).items()}


def assert_continues(before, after):
    """Every row that was stored is still there, and more follow it."""
    for name, rows in before.items():
        if name.startswith(("series/", "bodies/", "impact_log/")):
            assert len(after[name]) > len(rows), name
            np.testing.assert_array_equal(after[name][:len(rows)], rows, err_msg=name)


@pytest.mark.parametrize("release, name", STORED)
def test_the_summary_keeps_its_keys_and_its_sound_values(rotorgas, release, name):
    now = facts(rotorgas.json("analyze", unpack(rotorgas, release, name), "--json"))
    for path, then in facts(json.loads((rotorgas.folder / f"{name}.json").read_text())).items():
        if not isinstance(then, dict):
            assert now[path] == pytest.approx(then, rel=1e-9, abs=1e-12), path
        elif now[path]["mean"] is None:
            assert path[-1] == "diffusion" or (name == "driven" and "step" in now[path]["reason"])
        else:
            allowed = 3 * now[path]["error"] if path[-1] in REFITTED else 1e-12
            assert now[path]["mean"] == pytest.approx(then["mean"], rel=1e-9, abs=allowed), path


@pytest.mark.parametrize("release, name", STORED)
def test_a_page_is_made(rotorgas, release, name):
    rotorgas("report", unpack(rotorgas, release, name), "-o", "page.html")
    assert "compressibility" in (rotorgas.folder / "page.html").read_text()


@pytest.mark.parametrize("release, name, time", [
    ("0.1", "everything", 20), ("0.2", "everything", 900), ("0.2", "walled", 60),
    ("0.2", "driven", 150)])
def test_a_run_is_extended_from_its_own_config(rotorgas, release, name, time):
    file = unpack(rotorgas, release, name)
    before = datasets(file)
    rotorgas("run", f"{name}.toml", "--resume", "--set", f"run.time={time}")
    after = datasets(file)
    assert_continues(before, after)
    assert {path for path in before if not path.startswith(("checkpoint/", "warnings/"))
            and not path.endswith(("_sums", "_samples", "starting_gap"))} <= after.keys()
    samples = len(after["series/time"])
    assert {len(rows) for path, rows in after.items() if path.startswith("series/")} == {samples}
    assert rotorgas.json("analyze", file, "--json")["energy_drift"] < 1e-12


def test_a_run_keeps_the_defaults_that_it_began_with(rotorgas):
    file = unpack(rotorgas, "0.2", "walled")
    rotorgas("run", "walled.toml", "--resume", "--set", "run.time=60")
    assert "rate = 0.1\n" in datasets(file)["parameters/config"].item().decode()
    assert rotorgas.json("analyze", file, "--json")["equilibration"] == 0


def test_an_extension_gives_what_samples_in_step_with_a_wall_could_not(rotorgas):
    file = unpack(rotorgas, "0.2", "driven")
    rotorgas("run", "driven.toml", "--resume", "--set", "run.time=300")
    assert rotorgas.json("analyze", file, "--json")["temperature"]["mean"] is None
    assert rotorgas.json("analyze", file, "--json", "--from", 100)["temperature"]["mean"] > 0


def test_no_curve_is_made_up_for_a_span_that_was_not_summed(rotorgas):
    file = unpack(rotorgas, "0.2", "everything")
    name = "pair_distribution/centres"
    for span, given in ((["--from", 2, "--until", 15], False), (["--from", 300], True)):
        assert (name in rotorgas.json("analyze", file, "--curves", *span)["curves"]) == given


@pytest.mark.parametrize("release, time", [("0.1", 8000), ("0.2", 20000)])
def test_a_killed_run_is_finished(rotorgas, release, time):
    file = unpack(rotorgas, release, "killed")
    rotorgas("copy", file, "-o", "before.h5md")
    rotorgas("run", "killed.toml", "--resume")
    assert_continues(datasets(rotorgas.folder / "before.h5md"), datasets(file))
    summary = rotorgas.json("analyze", file, "--json")
    assert summary["time"] == time and summary["energy_drift"] < 1e-9
    assert not (rotorgas.folder / "killed.h5md.parts").exists()


@pytest.mark.parametrize("release, time", [("0.1", 8000), ("0.2", 20000)])
def test_a_copy_of_a_killed_run_keeps_its_format_and_goes_on(rotorgas, release, time):
    file = unpack(rotorgas, release, "killed")
    rotorgas("copy", file, "-o", "copy.h5md")
    with h5py.File(rotorgas.folder / "copy.h5md") as copy:
        assert copy["parameters"].attrs["format_version"] == 1
    assert (facts(rotorgas.json("analyze", "copy.h5md", "--json"))
            == facts(rotorgas.json("analyze", file, "--json")))
    rotorgas("run", "killed.toml", "-o", "copy.h5md", "--resume")
    assert rotorgas.json("analyze", "copy.h5md", "--json")["time"] == time


@RELEASES
def test_an_ensemble_gains_replicas_and_points_without_redoing_a_run(rotorgas, release):
    folder = unpack(rotorgas, release, "study")
    old = {file: file.stat().st_mtime_ns for file in folder.glob("runs/*/*.h5md")}
    assert len(old) == 4
    rotorgas("ensemble", "study.toml", "-o", "study", "--set", "ensemble.replicas=3",
             "--set", "sweep.box.packing_fraction=[0.1, 0.2, 0.3]")
    assert old == {file: file.stat().st_mtime_ns for file in old}
    points = rotorgas.json("analyze", "study", "--json")["points"]
    assert [point["replicas"] for point in points] == [3, 3, 3]


@RELEASES
def test_an_ensemble_is_extended_in_time(rotorgas, release):
    file = min(unpack(rotorgas, release, "study").glob("runs/*/*.h5md"))
    before = datasets(file)
    rotorgas("ensemble", "study.toml", "-o", "study", "--set", "run.time=60")
    after = datasets(file)
    assert_continues({name: before[name] for name in before if name.startswith("series/")}, after)
    assert after["series/time"][-1] == 60


@RELEASES
def test_the_averages_of_an_ensemble_open_without_its_runs(rotorgas, release):
    folder = unpack(rotorgas, release, "study")
    shutil.rmtree(folder / "runs")
    then = json.loads((rotorgas.folder / "study.json").read_text())["points"]
    now = rotorgas.json("analyze", folder / "ensemble.h5", "--json")["points"]
    assert ([point["compressibility"]["mean"] for point in now]
            == [point["compressibility"]["mean"] for point in then])


@RELEASES
def test_an_ensemble_packs_no_replica_unless_it_is_asked_to(rotorgas, release):
    folder = unpack(rotorgas, release, "study")
    more = ("ensemble", "study.toml", "-o", "study", "--set", "sweep.box.packing_fraction=[0.1]")
    rotorgas(*more, "--set", "ensemble.replicas=102")
    assert len(list(folder.glob("runs/*/replica-000101.h5md"))) == 1
    done = rotorgas(*more, "--set", "ensemble.replicas=104", "--set", "ensemble.run_files=1")
    assert "Ran 2 and reused 102" in done.stdout
    pack, = folder.glob("runs/*/pack-*")
    assert list(datasets(pack)["replicas/number"]) == [102, 103]
