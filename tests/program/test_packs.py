"""Replicas that are stored many to a file: they give what run files give, however they came."""

import json
import os
import pickle
import random
import shutil
import signal
import time

import h5py
import numpy as np
import pytest
from conftest import assert_same_ensemble, import_package, scratch, wait_until
from preloading import preloadable
from result_files import datasets, differing

package = import_package()

# 301 replicas end inside a batch of four.
GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.ball = {shape = "sphere", count = 6}
species.rotor = {shape = "rotor", count = 6}
impact.restitution = 0.9
run = {time = 8, equilibration = 2}
output.sample_interval = 0.25
observe.pair_distribution = true
ensemble = {replicas = 301, run_files = 3}
"""
CHAINED = """
initial.from = "out"
run.time = 3
ensemble = {replicas = 140, run_files = 1}
"""


def ensemble(rotorgas, *settings, config=GAS, folder="out", options=(), **keywords):
    rotorgas.write(f"{folder}.toml", config)
    overrides = [word for setting in settings for word in ("--set", setting)]
    return rotorgas("ensemble", f"{folder}.toml", "-o", folder, *overrides, *options, **keywords)


def point(rotorgas, folder="out", *span):
    found, = rotorgas.json("analyze", folder, "--json", *span)["points"]
    return found


def pack(folder):
    found, = folder.glob("runs/*/pack-000000.h5")
    return found


def replica(folder, number):
    found, = folder.glob(f"runs/*/replica-{number:06}.h5md")
    return found


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def assert_same_packs(reference, folder):
    assert_same_ensemble(reference, folder)
    assert differing(pack(reference), pack(folder)) == []


@pytest.fixture(scope="module")
def packed(module_rotorgas):
    ensemble(module_rotorgas, options=("--threads", 1))
    return module_rotorgas.folder / "out"


@pytest.fixture(scope="module")
def unpacked(module_rotorgas):
    ensemble(module_rotorgas, "ensemble.run_files=all", folder="all")
    return module_rotorgas.folder / "all"


@pytest.fixture
def finished(rotorgas, packed):
    """A copy of the packed ensemble, as the folder "out"."""
    return shutil.copytree(packed, rotorgas.folder / "out")


def test_a_pack_has_a_row_of_each_replicas_file(packed, unpacked):
    assert sorted(path.name for path in packed.glob("runs/*/*")) == [
        "pack-000000.h5", *(f"replica-00000{k}.h5md" for k in range(3))]
    table = datasets(pack(packed))
    assert list(table["replicas/number"]) == list(range(3, 301))
    for row in (0, 130, 297):
        run = datasets(replica(unpacked, row + 3))
        digest = int(table["replicas/state_hash"][row]) % 2**64
        assert f"{digest:016x}" == run["parameters/state_hash"].item().decode()
        for name in (name for name in run if name.startswith(("results/", "bodies/"))):
            np.testing.assert_array_equal(table[name][row], run[name].squeeze(), name)


@pytest.mark.parametrize("run_files", [0, 3, 130, 259])
def test_run_files_changes_no_bit(rotorgas, unpacked, run_files):
    ensemble(rotorgas, f"ensemble.run_files={run_files}")
    out = rotorgas.folder / "out"
    assert len(list(out.glob("runs/*/*.h5md"))) == run_files
    assert (out / "ensemble.h5").read_bytes() == (unpacked / "ensemble.h5").read_bytes()
    span = ("--from", 3.3, "--until", 4.1)
    assert point(rotorgas, out, *span) == point(rotorgas, unpacked, *span)


def test_batches_give_the_means_and_the_errors_of_single_replicas(rotorgas, packed, unpacked):
    runs = [datasets(path) for path in sorted(unpacked.glob("runs/*/*.h5md"))]
    merged = datasets(packed / "ensemble.h5")
    values = np.array([run["series/temperature"] for run in runs])
    np.testing.assert_allclose(merged["points/00000/series/temperature"], values.mean(axis=0),
                               rtol=1e-13)
    np.testing.assert_allclose(merged["points/00000/series/temperature_error"],
                               values.std(axis=0, ddof=1) / 301**0.5, rtol=1e-9, atol=1e-15)
    # The variances from 177 effective batches and from their 301 members differ by a standard
    # sqrt(2/177 - 2/301) = 7%, and the errors by half that; allow four.
    own = np.array([run["results/pressure"][0] for run in runs])
    found = point(rotorgas, packed)["pressure"]
    assert found["mean"] == pytest.approx(own.mean(), rel=1e-12)
    assert found["error"] == pytest.approx(own.std(ddof=1) / 301**0.5, rel=0.14)
    # A span within a block comes from the samples, which a pack keeps only as sums.
    short = point(rotorgas, packed, "--from", 3.25, "--until", 3.75)["temperature"]
    assert short["mean"] == pytest.approx(values[:, 13:16].mean(), rel=1e-12)


def test_shards_in_turn_and_at_once_leave_the_same_pack(rotorgas, packed):
    for shard in ("2/3", "0/3"):
        ensemble(rotorgas, options=("--shard", shard))
    assert 80 < len(point(rotorgas)["missing"]) < 120
    ensemble(rotorgas, options=("--shard", "1/3"))
    assert_same_packs(packed, rotorgas.folder / "out")
    shards = [rotorgas.start("ensemble", "out.toml", "-o", "once", "--shard", f"{k}/4",
                             "--threads", 1 + k) for k in range(4)]
    assert [shard.communicate() and shard.returncode for shard in shards] == [0] * 4
    assert_same_packs(packed, rotorgas.folder / "once")


@pytest.mark.parametrize("locks", ["idle", "none"])
def test_two_writers_without_locks_give_the_same_pack(rotorgas, packed, locks):
    rotorgas.write("out.toml", GAS)
    mock = dict(os.environ, **preloadable("cluster_mock", rotorgas.folder), LOCKS=locks)
    jobs = [rotorgas.start("ensemble", "out.toml", "-o", "out", "--threads", 1, "--set",
                           "output.checkpoint_seconds=0.1", env=mock) for _ in range(2)]
    for job in jobs:
        assert job.communicate() and job.returncode in (0, 75)
    ensemble(rotorgas)
    assert_same_packs(packed, rotorgas.folder / "out")


def test_kills_and_signals_change_no_bit(rotorgas, packed):
    rotorgas.write("out.toml", GAS)
    out = rotorgas.folder / "out"
    dice = random.Random(5)
    for stop in [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGUSR1]:
        before = set(out.glob("runs/*/*.parts/part-*.h5"))
        process = rotorgas.start("ensemble", "out.toml", "-o", "out", "--threads",
                                 dice.randint(1, 3), "--set", "output.checkpoint_seconds=0.0002")
        wait_until(lambda: set(out.glob("runs/*/*.parts/part-*.h5")) - before
                   or process.poll() is not None)
        time.sleep(dice.uniform(0, 0.02))
        process.send_signal(stop)
        process.communicate()
        assert point(rotorgas)["replicas"] > 3
    assert "reused 0 " not in ensemble(rotorgas).stdout
    assert_same_packs(packed, out)


def test_a_long_packed_replica_makes_its_own_checkpoints(rotorgas):
    settings = ("ensemble.replicas=2", "ensemble.run_files=0", "run.time=20000",
                "output.sample_interval=100",
                "impact.restitution=1")
    ensemble(rotorgas, *settings, folder="unbroken")
    stop = ("--walltime", 0, "--threads", 1)
    reached = []
    for _ in range(2):
        ensemble(rotorgas, *settings, options=stop, status=75)
        state, = rotorgas.folder.glob("out/runs/*/pack-000000.h5.parts/*.parts/state.h5")
        reached.append(datasets(state)["parameters/time"])
    assert 0 < reached[0] < reached[1] < 20000
    ensemble(rotorgas, *settings)
    assert_same_packs(rotorgas.folder / "unbroken", rotorgas.folder / "out")


def test_more_and_fewer_replicas_reuse_the_pack(rotorgas, packed):
    out = rotorgas.folder / "out"
    ensemble(rotorgas, "ensemble.replicas=257")
    fewer = point(rotorgas)
    with h5py.File(pack(out), "r+") as file:
        file["results/mine"] = [1.0, 2.0]
    assert "Ran 44 and reused 257" in ensemble(rotorgas).stdout
    assert differing(pack(out), pack(packed)) == ["results/mine"]
    assert_same_ensemble(packed, out)
    assert "Ran 0 and reused 257" in ensemble(rotorgas, "ensemble.replicas=257").stdout
    assert point(rotorgas) == fewer
    assert "Ran 0 and reused 301" in ensemble(rotorgas).stdout


def test_run_files_may_change(rotorgas, finished, packed):
    assert "Ran 4 and reused 297" in ensemble(rotorgas, "ensemble.run_files=7").stdout
    assert "Ran 0 and reused 301" in ensemble(rotorgas, "ensemble.run_files=0").stdout
    assert len(list(finished.glob("runs/*/*.h5md"))) == 7
    assert differing(finished / "ensemble.h5", packed / "ensemble.h5") == []


def test_longer_runs_take_the_place_of_the_pack(rotorgas, packed):
    ensemble(rotorgas, "run.time=5")
    shorter = point(rotorgas, "out/ensemble.h5")
    ensemble(rotorgas, options=("--shard", "0/2"))
    assert "keeps its earlier" in ensemble(rotorgas, options=("--merge",), status=75).stderr
    assert point(rotorgas, "out/ensemble.h5") == shorter
    ensemble(rotorgas)
    assert_same_packs(packed, rotorgas.folder / "out")


def test_other_measurements_are_refused_unless_forced(rotorgas, finished):
    other = "observe.pair_distribution=false"
    assert "pair_distribution" in ensemble(rotorgas, other, status=2).stderr
    assert "Ran 301" in ensemble(rotorgas, other, options=("--force",)).stdout
    ensemble(rotorgas, other, folder="fresh")
    assert_same_packs(rotorgas.folder / "fresh", finished)
    ensemble(rotorgas, "seed=1", "ensemble.replicas=1", options=("--force",))
    assert [path.name for path in finished.glob("runs/*/*")] == ["replica-000000.h5md"]


def test_a_target_takes_the_same_stages_however_it_is_run(rotorgas):
    target = ("ensemble.replicas=10", "ensemble.target.pressure=0.004",
              "ensemble.max_replicas=3000")
    ensemble(rotorgas, *target, "ensemble.run_files=all", folder="all")
    found = point(rotorgas, "all")
    assert found["target_met"] and 300 < found["replicas"] < 3000
    for shard in ("0/2", "1/2", "0/2"):
        ensemble(rotorgas, *target, options=("--shard", shard))
    assert differing(*(rotorgas.folder / name / "ensemble.h5" for name in ("out", "all"))) == []
    shutil.rmtree(rotorgas.folder / "out/ensemble.cache")
    assert point(rotorgas) == found


@pytest.mark.parametrize("name", ["sums/counts", "bodies/rotor/axis"])
def test_a_damaged_pack_is_named_set_aside_and_run_again(rotorgas, finished, packed, name):
    scratch(pack(finished), name)
    found = point(rotorgas)
    assert found["replicas"] == 3 and "damaged" in found["failed"][0]["reason"]
    assert "set aside as pack-000000.h5.aside-1" in ensemble(rotorgas).stderr
    assert differing(pack(finished), pack(packed)) == []
    assert differing(finished / "ensemble.h5", packed / "ensemble.h5") == []


def test_a_cleared_pack_leaves_its_averages(rotorgas, finished, packed):
    pack(finished).unlink()
    assert "keeps its earlier" in ensemble(rotorgas, options=("--merge",), status=75).stderr
    assert point(rotorgas, "out/ensemble.h5") == point(rotorgas, packed)
    assert "Ran 298" in ensemble(rotorgas).stdout


def test_failed_replicas_are_named_and_tried_again(rotorgas):
    config = """
        box = {packing_fraction = 0.15, boundary = "periodic"}
        species.rotor = {shape = "rotor", count = 10}
        impact = {law = "sticky", stickiness = 1}
        run.time = 19
        ensemble = {replicas = 140, run_files = 0}"""
    ensemble(rotorgas, "ensemble.run_files=all", config=config, folder="all", status=1)
    expected = point(rotorgas, "all")
    failed = [entry["replica"] for entry in expected["failed"]]
    assert 0 < len(failed) < 140 and failed[-1] >= 128
    for _ in range(2):
        assert f"{len(failed)} of 140 runs failed" in ensemble(rotorgas, config=config,
                                                               status=1).stderr
        assert point(rotorgas) == expected
    assert [path.name for path in rotorgas.folder.glob("out/runs/*/*")] == ["pack-000000.h5"]
    assert "runaway" in rotorgas("copy", "out", "--replica", failed[0], "-o", "x", status=2).stderr


def test_failed_writes_are_reported_and_change_no_bit(rotorgas, packed):
    disk = preloadable("faulty_disk", rotorgas.folder)
    for fault, cause in [("full", "No space left on device"), ("once", "Input/output error")]:
        faulty = dict(os.environ, **disk, FAULT=fault, FAULT_AT="30")
        assert cause in ensemble(rotorgas, "ensemble.run_files=0", options=("--threads", 1),
                                 status=None, env=faulty).stderr
    ensemble(rotorgas)
    assert_same_ensemble(packed, rotorgas.folder / "out")


@pytest.mark.parametrize("number", [1, 200])
def test_copy_gives_any_replica_whole(rotorgas, packed, unpacked, number):
    arguments = ("copy", packed, "--point", point(rotorgas, packed)["id"], "--replica", number)
    rotorgas(*arguments, "-o", "one.h5md")
    assert differing(rotorgas.folder / "one.h5md", replica(unpacked, number)) == []
    assert "exists" in rotorgas(*arguments, "-o", "one.h5md", status=2).stderr
    assert [path.name for path in rotorgas.folder.iterdir()] == ["one.h5md"]


@pytest.mark.parametrize("arguments, cause", [
    ([], "--replica"), (["--replica", 301], "no finished replica 301"), (["--replica", -1], "0 to"),
    (["--replica", 5, "--point", "../x"], "no point")])
def test_copy_says_what_is_not_there(rotorgas, packed, arguments, cause):
    assert cause in rotorgas("copy", packed, *arguments, "-o", "one.h5md", status=2).stderr
    assert "--replica" in rotorgas("analyze", pack(packed), status=2).stderr
    assert list(rotorgas.folder.iterdir()) == []


def test_copy_refuses_another_hash_and_names_another_release(rotorgas, finished):
    with h5py.File(pack(finished), "r+") as file:
        file["replicas/state_hash"][0] += 1
    arguments = ("copy", "out", "--replica", 3, "-o", "one.h5md")
    assert "ends with the hash" in rotorgas(*arguments, status=2).stderr
    with h5py.File(pack(finished), "r+") as file:
        file["parameters"].attrs["program_version"] = np.bytes_("9.1")
    assert "another release wrote it, 9.1" in rotorgas(*arguments, status=2).stderr
    assert not list(rotorgas.folder.glob("one*"))


def test_chained_replicas_start_from_a_pack_and_outlive_it(rotorgas, finished, unpacked):
    ensemble(rotorgas, config=CHAINED, folder="next")
    ensemble(rotorgas, f"initial.from={unpacked}", "ensemble.run_files=all", config=CHAINED,
             folder="plain")
    assert point(rotorgas, "next") == point(rotorgas, "plain")
    single = datasets(rotorgas.simulate(CHAINED, "initial.from_replica=250"))
    np.testing.assert_array_equal(single["bodies/ball/velocity"][0],
                                  datasets(pack(finished))["bodies/ball/velocity"][247])
    shutil.rmtree(finished)
    rotorgas("copy", "next", "--replica", 139, "-o", "one.h5md")
    assert differing(rotorgas.folder / "one.h5md", replica(rotorgas.folder / "plain", 139)) == [
        "parameters/config"]


def test_a_replica_outlives_the_file_that_it_started_from(rotorgas, unpacked):
    start = shutil.copy(replica(unpacked, 0), rotorgas.folder / "start.h5md")
    settings = ("initial.from=start.h5md", "initial.redraw_velocities=true", "ensemble.replicas=3")
    ensemble(rotorgas, *settings, config=CHAINED)
    ensemble(rotorgas, *settings, "ensemble.run_files=all", config=CHAINED, folder="all")
    start.unlink()
    rotorgas("copy", "out", "--replica", 2, "-o", "one.h5md")
    assert differing(rotorgas.folder / "one.h5md", replica(rotorgas.folder / "all", 2)) == []


def test_python_reads_final_bodies_from_the_pack_and_computes_the_rest(
        tmp_path, monkeypatch, packed, unpacked):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    study, plain = package.open(packed), package.open(unpacked)

    def brief(run):
        values = [run.bodies("rotor").velocity.std(), run["bodies/ball/position"].sum(), run.time,
                  run["results/pressure"][0], run.frame_count, int(run.state_hash[:8], 16),
                  run.config["stream"]]
        assert run.finished and run.species == ["ball", "rotor"] and not list(tmp_path.iterdir())
        return values
    np.testing.assert_array_equal(study.average(brief), plain.average(brief))

    with pickle.loads(pickle.dumps(study.points[0].replica(200))) as run:
        whole = plain.points[0].replica(200)
        np.testing.assert_array_equal(run["series/energy"], whole["series/energy"])
        assert run.summary() == whole.summary() and run.paths() == whole.paths()
        assert differing(run.path, whole.path) == []
    assert not list(tmp_path.iterdir())
    copy = study.copy(tmp_path / "one.h5md", replica=200, point=study.points[0])
    assert differing(copy.path, whole.path) == []


def test_frames_and_logs_come_back_when_a_replica_is_computed_again(rotorgas):
    settings = ("ensemble.replicas=2", "output.snapshot_interval=3", "observe.impact_log=true")
    for folder, run_files in (("out", 0), ("all", 2)):
        ensemble(rotorgas, *settings, f"ensemble.run_files={run_files}", folder=folder)
    assert point(rotorgas) == point(rotorgas, "all")
    with package.open(rotorgas.folder / "out").points[0].replica(1) as run:
        last = run.bodies("ball").position
        assert list(run["bodies/time"]) == [0, 3, 6, 8]
        np.testing.assert_array_equal(run.bodies("ball", 3).position, last)
        assert differing(run.path, replica(rotorgas.folder / "all", 1)) == []


def test_a_pack_keeps_the_batches_that_its_plan_gave_it(rotorgas, finished):
    """As when another release, with another estimate of the cost, goes on with it."""
    plan = json.loads((finished / "ensemble.json").read_text())
    plan["points"][0]["largest_batch"] = 2
    (finished / "ensemble.json").write_text(json.dumps(plan))
    assert "set aside" in ensemble(rotorgas).stderr
    assert "Ran 3 and reused 301" in ensemble(rotorgas, "ensemble.replicas=304").stdout
    assert list(datasets(pack(finished))["sums/batches"][-1, :2]) == [302, 304]


def test_a_finished_folder_is_neither_read_nor_written_again(rotorgas, finished, packed):
    before = stamps(finished)
    for file in finished.glob("runs/*/*"):
        file.write_bytes(bytes(file.stat().st_size))
        os.utime(file, ns=(before[file], before[file]))
    assert "Nothing has changed" in ensemble(rotorgas).stdout
    assert stamps(finished) == before
    assert point(rotorgas) == point(rotorgas, packed / "ensemble.h5")
    rotorgas("report", "out")


def test_a_spoilt_cache_is_passed_over(rotorgas, finished, packed):
    dice = random.Random(3)
    entry = finished / "ensemble.cache" / point(rotorgas)["id"]
    whole = entry.read_bytes()
    expected = rotorgas("analyze", "out", "--curves").stdout
    for place in (0, 20, 60, 200, *dice.sample(range(len(whole)), 3)):
        for rest in (b"", bytes([whole[place] ^ 4]) + whole[place + 1:]):
            entry.write_bytes(whole[:place] + rest)
            assert rotorgas("analyze", "out", "--curves").stdout == expected


def test_a_merge_goes_on_where_it_was_stopped(rotorgas):
    sweep = GAS + 'sweep."box.packing_fraction" = {from = 0.05, to = 0.15, count = 70}'
    ensemble(rotorgas, "ensemble.replicas=1", config=sweep, folder="unbroken")
    out = shutil.copytree(rotorgas.folder / "unbroken", rotorgas.folder / "out")
    (out / "ensemble.h5").unlink()
    for entry in sorted(out.glob("ensemble.cache/*"))[:3]:
        entry.unlink()
    statuses = []
    while 0 not in statuses and len(statuses) < 10:
        statuses.append(ensemble(rotorgas, config=sweep, options=("--merge", "--walltime", 0),
                                 status=None).returncode)
    assert statuses[-1] == 0 and statuses[:4] == [75] * 4
    assert (out / "ensemble.h5").read_bytes() == (out.parent / "unbroken/ensemble.h5").read_bytes()
    assert len(stamps(out)) == len(stamps(out.parent / "unbroken"))


def test_a_hundred_run_files_are_the_default(rotorgas):
    ensemble(rotorgas, config=GAS.replace("301, run_files = 3", "102"))
    assert list(datasets(pack(rotorgas.folder / "out"))["replicas/number"]) == [100, 101]
    assert json.loads((rotorgas.folder / "out/ensemble.json").read_text())["run_files"] == 100


@pytest.mark.parametrize("value", ["-1", "1.5", "some", "true", "1e9"])
def test_a_bad_run_files_is_refused(rotorgas, value):
    refusal = ensemble(rotorgas, f"ensemble.run_files={value}", status=2)
    assert "ensemble.run_files" in refusal.stderr
    assert not (rotorgas.folder / "out").exists()
