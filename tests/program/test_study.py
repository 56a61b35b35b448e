"""Whole studies: ranges, keys that vary together, the mean free time, and targets."""

import csv
import io
import json
import shutil
import tomllib

import h5py
import pytest
from conftest import ROOT, assert_same_ensemble, wait_until
from result_files import Gas, differing

GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 32}
run = {time = 20, equilibration = 2, time_unit = "mean free time"}
"""
STUDY = GAS + """
ensemble.target.compressibility = 0.003
sweep."box.packing_fraction" = [0.02, 0.1, 0.2]
"""


def study(rotorgas, config, *arguments, folder="out", **options):
    rotorgas.write("study.toml", config)
    return rotorgas("ensemble", "study.toml", "-o", folder, "--threads", 1, *arguments, **options)


def points(rotorgas, folder="out"):
    return rotorgas.json("analyze", folder, "--json")["points"]


def listed(rotorgas, sweep, *arguments):
    """The lines in which `check` names the points, each as its id and its words."""
    rotorgas.write("listed.toml", f"{GAS}[sweep]\n{sweep}")
    lines = rotorgas("check", "listed.toml", *arguments).stdout.splitlines()
    return [line.split()[1:] for line in lines if line.startswith("#   ")]


@pytest.mark.parametrize("short, long", [
    ('"impact.restitution" = {from = 0.5, to = 1, count = 6}',
     '"impact.restitution" = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0]'),
    ('box.packing_fraction = {from = 0.1, to = 1e-4, count = 4, scale = "log"}',
     'box.packing_fraction = [0.1, 0.01, 1e-3, 1e-4]'),
    ('species.sphere.count = {from = 8, to = 64, count = 4, scale = "log"}',
     'species.sphere.count = [8, 16, 32, 64]'),
    ('"box.packing_fraction, run.time" = {from = [0.1, 30], to = [0.3, 10], count = 3}',
     '"box.packing_fraction,run.time" = [[0.1, 30], [0.2, 20.0], [0.3, 1e1]]'),
    ('"seed, run.time" = [[1, 30], [1, 40]]', 'seed = 1\nrun.time = [30, 40]')])
def test_ids_depend_on_values_alone(rotorgas, short, long):
    assert listed(rotorgas, short) == listed(rotorgas, long) != []


def test_overrides_of_keys_that_vary_together(rotorgas):
    together = '"seed, run.time" = [[1, 30], [2, 40]]'
    assert listed(rotorgas, together, "--set", "run.time=20") == listed(rotorgas, "seed = [1, 2]")
    assert listed(rotorgas, '"seed,run.time" = [[5, 6]]', "--set", "sweep." + together) == listed(
        rotorgas, together)


@pytest.mark.parametrize("lines, cause", [
    ('sweep."seed, run.time" = [[1, 30], [2]]', "list of 2 values"),
    ('sweep."seed, seed" = [[1, 2]]', "twice"),
    ('sweep.seed = {from = 1, to = 5}', "count"),
    ('sweep.seed = {from = 1, to = 5, step = 1}', "step"),
    ('sweep.seed = {from = 0, to = 5, count = 3, scale = "log"}', "cross 0"),
    ('sweep.seed = {from = 0, to = 5, count = 1e12}', "count"),
    ('ensemble.target.compresibility = 0.01', "did you mean"),
    ('ensemble.target = {"species.ball.impact_rate" = 0.01}', "no estimate"),
    ('ensemble.target.species.sphere.diffusion = 0.01', "observe.correlations"),
    ('ensemble.target = 0.01', "name each estimate"),
    ('ensemble.target.pressure = 0', "pressure"),
    ('ensemble = {target.pressure = 0.1, max_replicas = 5}', "at least the 10"),
    ('initial.temperature = 0', "no mean free time")])
def test_faults_are_named_before_anything_runs(rotorgas, lines, cause):
    assert cause in study(rotorgas, GAS + lines, status=2).stderr
    assert not (rotorgas.folder / "out").exists()


def test_one_config_gives_every_gas_the_same_number_of_flights(rotorgas):
    study(rotorgas, GAS + """ensemble.replicas = 4
        sweep."box.packing_fraction, initial.temperature" = [[0.001, 100], [0.1, 1], [0.25, 1e-3]]
        sweep."species.sphere.count" = 108""")
    for point in points(rotorgas):
        assert point["time"] == 20 * point["mean_free_time"]
        # 4,320 impacts scatter by 1.5%.
        assert 2 * point["impacts"] / (4 * 108) == pytest.approx(20, rel=0.07)


def test_a_run_goes_on_in_the_unit_that_it_stored(rotorgas):
    """run.mean_free_time stands in for the estimate of an earlier release."""
    spaced = GAS + "output = {sample_interval = 0.7, snapshot_interval = 3}\n"
    earlier = "run.mean_free_time=0.3171"
    output = rotorgas.simulate(spaced, earlier)
    assert "already finished" in rotorgas("run", "run.toml", "--resume").stdout
    assert "warning" not in rotorgas("run", "run.toml", "--resume", "--set", "run.time=33.3").stderr
    assert differing(output, rotorgas.simulate(spaced, earlier, "run.time=33.3", name="one")) == []
    assert Gas(output).data["bodies/time"][[1, -1]].tolist() == [3 * 0.3171, 33.3 * 0.3171]
    resolved = rotorgas("check", "run.toml").stdout
    assert "time_unit" not in tomllib.loads(resolved)["run"]
    assert not differing(rotorgas.simulate(resolved, name="a"), rotorgas.simulate(spaced, name="b"))
    study(rotorgas, spaced, "--set", earlier)
    assert "Ran 0 and reused 1" in study(rotorgas, spaced).stdout


@pytest.fixture(scope="module")
def reference(module_rotorgas):
    study(module_rotorgas, STUDY)
    return module_rotorgas.folder / "out"


def test_each_point_gets_the_replicas_that_it_needs(rotorgas, reference):
    found = points(rotorgas, reference)
    assert found == points(rotorgas, reference / "ensemble.h5")
    assert 10 == found[0]["replicas"] < found[1]["replicas"] < found[2]["replicas"]
    for point in found:
        z = point["compressibility"]
        assert z["error"] / z["mean"] == point["target"]["compressibility"]["reached"] <= 0.003
        assert point["target_met"] and point["missing"] == []


def test_threads_kills_and_shards_change_no_count_and_no_bit(rotorgas, reference):
    rotorgas.write("study.toml", STUDY)
    command = ("ensemble", "study.toml", "--threads", 2, "-q", "-o")
    for runs in (15, 45):
        process = rotorgas.start(*command, "killed")
        wait_until(lambda: len(list(rotorgas.folder.glob("killed/runs/*/*"))) > runs, process)
        process.kill()
        process.communicate()
    rotorgas(*command, "killed")
    for k in (2, 0, 1):
        rotorgas(*command, "in-turn", "--shard", f"{k}/3")
    shards = [rotorgas.start(*command, "at-once", "--shard", f"{k}/3") for k in range(3)]
    assert [(shard.communicate()[1], shard.returncode) for shard in shards] == [("", 0)] * 3
    for name in ("killed", "in-turn", "at-once"):
        assert_same_ensemble(reference, rotorgas.folder / name)


def test_an_unmet_target_is_in_every_output(rotorgas):
    done = study(rotorgas, GAS + "ensemble = {target.pressure = 1e-4, max_replicas = 13}", "-q")
    (point,) = points(rotorgas)
    assert point["replicas"] == 13 and not point["target_met"]
    rotorgas("report", "out", "-o", "out.html")
    with h5py.File(rotorgas.folder / "out/ensemble.h5") as file:
        stored = file["points/00000/warnings/text"][()].decode()
        assert list(file["table/target_met/pressure"]) == [0]
    for text in [done.stderr, point["pressure"]["warning"], stored,
                 rotorgas("analyze", "out").stdout, rotorgas("analyze", "out", "--csv").stdout,
                 rotorgas("analyze", "out", "--from", 1).stdout,
                 (rotorgas.folder / "out.html").read_text(encoding="utf-8")]:
        assert "not 0.0001, after 13 replicas" in text


def test_a_target_that_the_runs_lack_is_an_error_after_the_first_stage(rotorgas):
    message = study(rotorgas, GAS + "ensemble.target.cooling_time = 0.01", status=2).stderr
    assert "cooling_time: the runs have no such estimate" in message
    assert points(rotorgas)[0]["replicas"] == 10


def test_any_swept_key_is_the_axis(rotorgas):
    study(rotorgas, GAS + 'sweep = {"box.packing_fraction, run.time" = [[0.2, 4], [0.1, 3]], '
          'seed = [10, 9]}')

    def rows(key):
        text = rotorgas("analyze", "out", "--csv", "--by", key).stdout
        return [" ".join(row[:3]) for row in csv.reader(io.StringIO(text))]

    assert rows("run.time") == ["run.time box.packing_fraction seed",
                                "3 0.1 9", "4 0.2 9", "3 0.1 10", "4 0.2 10"]
    assert rows("seed")[1:] == ["9 0.1 3", "10 0.1 3", "9 0.2 4", "10 0.2 4"]
    assert rotorgas("analyze", "out", "--by", "seed").stdout.startswith("seed ")
    assert "did you mean" in rotorgas("analyze", "out", "--by", "seeds", status=2).stderr


def test_an_ensemble_of_the_first_release_gains_a_target_and_a_range(rotorgas):
    cases = ROOT / "tests/cases/release-0.1"
    folder = shutil.copytree(cases / "study", rotorgas.folder / "out")
    before = {path: path.read_bytes() for path in folder.glob("runs/*/*")}
    ((key, values),) = tomllib.loads((cases / "study.toml").read_text())["sweep"].items()
    first, second = values[:2]
    grown = f"sweep.{key}={{from = {first}, to = {3 * second - 2 * first}, count = 4}}"
    report = rotorgas("ensemble", cases / "study.toml", "-o", "out", "--threads", 1, "--set", grown,
                      "--set", "ensemble.target.pressure=0.5").stdout
    assert f"reused {len(before)} of 40" in report
    assert all(path.read_bytes() == content for path, content in before.items())
    assert len(json.loads((folder / "ensemble.json").read_text())["points"]) == 4
