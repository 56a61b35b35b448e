"""Ensembles: their averages, their identity, and their recovery."""

import csv
import io
import os
import random
import shutil
import signal
import time

import numpy as np
import pytest
from conftest import scratch, wait_until
from preloading import preloadable
from result_files import datasets, differing

GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.rotor = {shape = "rotor", count = 40}
initial.rotational_temperature = 0
run = {time = 20, equilibration = 5}
output.sample_interval = 1
observe.pair_distribution = true
ensemble.replicas = 6
"""
SWEEP = GAS + 'sweep = {"box.packing_fraction" = [0.1, 0.2], "species.rotor.end_mass" = [0.5, 1]}'


def ensemble(rotorgas, *arguments, config=SWEEP, folder="out", **options):
    rotorgas.write("sweep.toml", config)
    return rotorgas("ensemble", "sweep.toml", "-o", folder, *arguments, **options)


def points(rotorgas, folder="out"):
    return rotorgas.json("analyze", folder, "--json")["points"]


def run_files(folder):
    return {path: path.stat().st_mtime_ns for path in sorted(folder.glob("runs/*/*.h5md"))}


@pytest.fixture(scope="module")
def reference(module_rotorgas):
    ensemble(module_rotorgas, "--threads", 1)
    return module_rotorgas.folder / "out"


@pytest.fixture
def finished(rotorgas, reference):
    """A copy of the reference, as the folder "out"."""
    return shutil.copytree(reference, rotorgas.folder / "out")


def test_the_averages_are_those_of_the_replicas_files(rotorgas, reference):
    merged = datasets(reference / "ensemble.h5")
    found = points(rotorgas, reference)
    assert [list(point["parameters"].values()) for point in found] == [
        [0.1, 0.5], [0.1, 1], [0.2, 0.5], [0.2, 1]]
    assert list(merged["table/parameters/box.packing_fraction"]) == [0.1, 0.1, 0.2, 0.2]
    for index, point in enumerate(found):
        runs = [datasets(path) for path in sorted(reference.glob(f"runs/{point['id']}/*"))]
        assert len(runs) == point["replicas"] == 6
        assert len({run["parameters/state_hash"].item() for run in runs}) == 6
        assert list(runs[0]["bodies/time"]) == [20]
        group = f"points/{index:05}/"
        for name in ("series/rotor/rotational_temperature", "series/impacts"):
            values = np.array([run[name] for run in runs])
            np.testing.assert_allclose(merged[group + name], values.mean(axis=0), rtol=1e-13)
            np.testing.assert_allclose(merged[group + name + "_error"],
                                       values.std(axis=0, ddof=1) / 6**0.5, rtol=1e-9, atol=1e-15)
        name = "distributions/rotor/total_energy/counts"
        assert (merged[group + name] == sum(run[name] for run in runs)).all()
        np.testing.assert_allclose(
            merged[group + "pair_distribution/centres"],
            np.mean([run["pair_distribution/centres"] for run in runs], axis=0), rtol=1e-12)
        # Z is a ratio of means, and its error pools the runs' own.
        values, errors = np.array([run["results/compressibility"] for run in runs]).T
        estimate = [point["compressibility"][key] for key in ("mean", "error")]
        assert estimate[0] == pytest.approx(values.mean(), abs=0.1 * estimate[1])
        assert 2 / 3 < estimate[1] / (np.linalg.norm(errors) / 6) < 3 / 2
        assert estimate == list(merged["table/results/compressibility"][index])
    assert found[0]["compressibility"]["theory"] == pytest.approx(1.7599, abs=1e-4)


def test_each_replica_is_an_ordinary_run(rotorgas, reference):
    replica = list(run_files(reference))[-1]
    config = datasets(replica)["parameters/config"].item().decode()
    assert differing(replica, rotorgas.simulate(config)) == []
    assert rotorgas.json("analyze", replica, "--json")["time"] == 20


def test_the_ending_of_a_species_name_means_nothing(rotorgas):
    config = rotorgas.write("names.toml", """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.b_error = {shape = "sphere", count = 10}
species.b_time = {shape = "sphere", count = 10}
run.time = 5
ensemble.replicas = 2
""")
    rotorgas("ensemble", config, "-o", "names", "--threads", "1")
    species = rotorgas.json("analyze", "names", "--json")["points"][0]["species"]
    assert set(species["b_time"]["impact_rate_with"]) == {"b_error", "b_time"}
    brief = rotorgas("run", config, "-o", "names.h5md", "--threads", "1").stdout
    assert "b_time: translational temperature" in brief
    assert "impact rate with" not in brief


def test_analyze_gives_a_row_for_each_point_also_from_the_averages_alone(rotorgas, finished):
    expected = points(rotorgas)
    assert len(rotorgas("analyze", "out").stdout.split("\n\n")[0].splitlines()) == 5
    rows = list(csv.DictReader(io.StringIO(rotorgas("analyze", "out", "--csv").stdout)))
    assert [float(row["compressibility"]) for row in rows] == [
        point["compressibility"]["mean"] for point in expected]
    assert points(rotorgas, "out/ensemble.h5") == expected
    shutil.rmtree(finished / "runs")
    assert "no runs" in ensemble(rotorgas, "--merge", status=2).stderr
    assert points(rotorgas) == expected


def test_shards_at_once_on_any_threads_give_the_same_bits(rotorgas, reference):
    rotorgas.write("sweep.toml", SWEEP)
    shards = [rotorgas.start("ensemble", "sweep.toml", "-o", "out", "--shard", f"{k}/3",
                             "--threads", 1 + 2 * k) for k in range(3)]
    reports = [shard.communicate()[0] for shard in shards]
    assert [shard.returncode for shard in shards] == [0, 0, 0]
    assert all("Ran 8 and reused 0" in report for report in reports)
    assert differing(rotorgas.folder / "out/ensemble.h5", reference / "ensemble.h5") == []


def test_kills_and_signals_change_no_bit(rotorgas):
    longer = ("--set", "run.time=100", "--set", "ensemble.replicas=5")
    ensemble(rotorgas, *longer, "--threads", 1, folder="unbroken")
    out = rotorgas.folder / "out"
    dice = random.Random(2)
    stops = []
    for stop in [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGUSR1]:
        before = len(run_files(out))
        process = rotorgas.start("ensemble", "sweep.toml", "-o", "out", *longer, "--threads",
                                 dice.randint(2, 4), "--set", "output.checkpoint_seconds=0.05")
        wait_until(lambda: len(run_files(out)) > before or process.poll() is not None)
        time.sleep(dice.uniform(0, 0.02))
        process.send_signal(stop)
        process.communicate()
        stops.append(process.returncode)
    assert stops[:2] == [-signal.SIGKILL, 75]
    ensemble(rotorgas, *longer, "--threads", 8)
    assert differing(out / "ensemble.h5", rotorgas.folder / "unbroken/ensemble.h5") == []
    assert len(list(out.glob("runs/*/*"))) == 20


def test_more_replicas_and_points_reuse_every_run(rotorgas, reference):
    ensemble(rotorgas, "--set", "ensemble.replicas=2", config=GAS)
    first = run_files(rotorgas.folder / "out")
    reordered = GAS + '[sweep]\nspecies.rotor.end_mass = [1.0, 0.5]\nbox.packing_fraction = [2e-1]'
    ensemble(rotorgas, config=GAS + 'sweep."species.rotor.end_mass" = [1.0, 0.5]')
    ensemble(rotorgas, config=reordered.replace("[2e-1]", "[2e-1, 0.1]"))
    ensemble(rotorgas, config=reordered)
    assert "Ran 0 and reused 24" in ensemble(rotorgas).stdout
    assert first.items() < run_files(rotorgas.folder / "out").items()
    assert differing(rotorgas.folder / "out/ensemble.h5", reference / "ensemble.h5") == []


def test_a_longer_time_extends_the_replicas(rotorgas, reference):
    few = ("--set", "ensemble.replicas=2")
    ensemble(rotorgas, *few, "--set", "run.time=10.5", config=GAS)
    ensemble(rotorgas, config=GAS)
    assert points(rotorgas)[0] | {"parameters": 0} == points(rotorgas, reference)[0] | {
        "parameters": 0}
    assert "run.time" in ensemble(rotorgas, "--set", "run.time=9", config=GAS, status=2).stderr


@pytest.mark.parametrize("setting", ["seed=1", "impact.restitution=0.9", "run.equilibration=2"])
def test_other_physics_is_refused_unless_forced(rotorgas, finished, setting):
    before = run_files(finished)
    assert setting.split("=")[0] in ensemble(rotorgas, "--set", setting, status=2).stderr
    assert run_files(finished) == before
    changes = ("--set", setting, "--set", "ensemble.replicas=1")
    ensemble(rotorgas, *changes, "--force", "--shard", "0/2")
    assert before.keys() <= run_files(finished).keys()
    ensemble(rotorgas, *changes)
    ensemble(rotorgas, *changes, folder="fresh")
    assert differing(finished / "ensemble.h5", rotorgas.folder / "fresh/ensemble.h5") == []
    assert len(list(finished.glob("runs/*"))) == 4


def test_missing_and_damaged_runs_are_named_and_done_again(rotorgas, finished, reference):
    folder = finished / "runs" / points(rotorgas)[0]["id"]
    for number in (1, 2):
        (folder / f"replica-00000{number}.h5md").unlink()
    scratch(folder / "replica-000004.h5md", "series/energy")
    point = points(rotorgas)[0]
    assert (point["replicas"], point["missing"], point["failed"][0]["replica"]) == (3, [1, 2], 4)
    assert "3 of the 6" in point["compressibility"]["warning"]
    text = rotorgas("analyze", "out").stdout
    assert "replicas 1-2" in text and "damaged" in text
    assert "replicas 1-2" in rotorgas("analyze", "out", "--csv").stderr
    assert "Ran 3 and reused 21" in ensemble(rotorgas).stdout
    assert differing(finished / "ensemble.h5", reference / "ensemble.h5") == []


def test_a_failed_replica_stops_no_other(rotorgas):
    config = """
        box = {packing_fraction = 0.15, boundary = "periodic"}
        species.rotor = {shape = "rotor", count = 40}
        impact = {law = "sticky", stickiness = 0}
        run.time = 60
        ensemble.replicas = 2
        sweep."impact.stickiness" = [1, 0]"""
    for _ in range(2):
        assert "2 of 4 runs failed" in ensemble(rotorgas, config=config, status=1).stderr
    hot, calm = points(rotorgas)
    assert (hot["replicas"], calm["replicas"], calm["failed"]) == (0, 2, [])
    assert "compressibility" not in hot and "runaway" in hot["failed"][1]["reason"]
    assert points(rotorgas, "out/ensemble.h5") == [hot, calm]


def test_failed_writes_are_reported_and_change_no_bit(rotorgas, reference):
    disk = preloadable("faulty_disk", rotorgas.folder)
    # The first run's file is written by HDF5, in over a hundred calls, and the others' in one each.
    for fault, call, cause in [("full", 40, "No space left on device"),
                               ("once", 40, "1 of 24 runs"),
                               ("full", 200, "No space left on device")]:
        faulty = dict(os.environ, **disk, FAULT=fault, FAULT_AT=str(call))
        assert cause in ensemble(rotorgas, "--threads", 1, status=1, env=faulty).stderr
    ensemble(rotorgas)
    assert differing(rotorgas.folder / "out/ensemble.h5", reference / "ensemble.h5") == []
    assert len(list(rotorgas.folder.glob("out/runs/*/*"))) == 24


def test_neighbouring_seeds_and_replicas_are_uncorrelated(rotorgas):
    """The correlation of n independent pairs has the standard error 1 / sqrt(n); allow four."""
    ensemble(rotorgas, "--threads", 1, config="""
        box = {packing_fraction = 0.05, boundary = "periodic"}
        species.sphere = {shape = "sphere", count = 100}
        run.time = 1e-6
        ensemble.replicas = 10
        sweep.seed = [0, 1, 2, 3, 4, 5]""")
    runs = [[datasets(path) for path in sorted(rotorgas.folder.glob(f"out/runs/{point['id']}/*"))]
            for point in points(rotorgas)]
    for name in ("position", "velocity"):
        table = np.array([[run[f"bodies/sphere/{name}"] for run in row] for row in runs])
        for a, b in [(table[1:], table[:-1]), (table[:, 1:], table[:, :-1]),
                     (table[1:, :-1], table[:-1, 1:])]:
            assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 4 / a.size**0.5


@pytest.mark.parametrize("arguments", [["--shard", "3/3"], ["--shard", "1"], ["--shard", "0/2x"],
                                       ["--slurm", "0"], ["--shard", "0/2", "--slurm", "2"],
                                       ["--merge"], ["--set", "ensemble.replicas=1e9"]])
def test_bad_arguments_make_no_folder(rotorgas, arguments):
    assert "error" in ensemble(rotorgas, *arguments, status=2).stderr
    assert not (rotorgas.folder / "out").exists()
