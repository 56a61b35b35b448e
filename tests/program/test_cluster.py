"""Shared file systems, limits, and what users do to files between two jobs."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT, wait_until
from preloading import preloadable
from result_files import differing

GAS = """
box = {packing_fraction = 0.15, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 40}
run.time = 10
output = {snapshot_interval = 1, sample_interval = 0.5}
ensemble.replicas = 4
"""
RUN = ("run", "gas.toml", "--resume", "--threads", 1)
ENSEMBLE = ("ensemble", "gas.toml", "-o", "out", "--threads", 1)
LONGER = ("--set", "run.time=20")
ENDLESS = ("--set", "run.time=1e5", "--set", "output.checkpoint_seconds=1e-4")


@pytest.fixture(autouse=True)
def gas(rotorgas):
    """The output of gas.toml, which is not there yet."""
    return rotorgas.write("gas.toml", GAS).with_suffix(".h5md")


@pytest.fixture(scope="module")
def mocked(tmp_path_factory):
    """Gives the environment in which cluster_mock.c does what its keywords say."""
    mock = preloadable("cluster_mock", tmp_path_factory.mktemp("mock"))
    return lambda **more: dict(os.environ, **mock, **more)


def killed_after(rotorgas, segment, *arguments):
    """Leaves a run of at least that many segments, and returns its parts."""
    parts = rotorgas.folder / "gas.h5md.parts"
    process = rotorgas.start(*RUN, *ENDLESS, *arguments)
    wait_until((parts / f"segment-{segment + 1:06}.h5").exists, process)
    process.kill()
    process.communicate()
    return parts


def test_doubled_jobs_without_locks_end_as_single_ones():
    done = subprocess.run([sys.executable, "-B", ROOT / "scripts/check", "doubled", "--runs", "4",
                           "--ensembles", "1"],
                          capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "4 doubled runs" in done.stdout and "1 doubled ensembles" in done.stdout


def test_a_segment_out_of_place_is_found(rotorgas):
    parts = killed_after(rotorgas, 3)
    shutil.copy(parts / "segment-000001.h5", parts / "segment-000002.h5")
    for command in [("analyze", "gas.h5md"), (*RUN, *ENDLESS, "--walltime", 0)]:
        assert "does not start where" in rotorgas(*command, status=2).stderr


def test_a_second_writer_is_refused_where_only_fcntl_binds(rotorgas, gas, mocked):
    first = rotorgas.start(*RUN, *ENDLESS, env=mocked(LOCKS="gpfs"))
    try:
        wait_until(gas.with_name("gas.h5md.parts").exists, first)
        second = rotorgas(*RUN, *ENDLESS, "--walltime", 0, env=mocked(LOCKS="gpfs"), status=2)
        assert "another process" in second.stderr
    finally:
        first.kill()
        first.communicate()


def test_a_run_leaves_a_result_that_came_meanwhile(rotorgas, gas, mocked):
    slow = rotorgas.start("run", "gas.toml", "--set", "run.time=1e5", env=mocked(LOCKS="idle"))
    wait_until(gas.with_name("gas.h5md.lock").exists, slow)
    rotorgas("run", "gas.toml", "--set", "seed=9", env=mocked(LOCKS="idle"))
    result = gas.read_bytes()
    slow.terminate()
    assert "another process" in slow.communicate()[1] and slow.returncode == 2
    assert gas.read_bytes() == result and not gas.with_name("gas.h5md.parts").exists()


@pytest.mark.parametrize("command", [RUN, ENSEMBLE])
def test_no_locks_give_one_warning_and_stale_ones_none(rotorgas, mocked, command):
    assert "warning" not in rotorgas(*command, env=mocked(LOCKS="stale")).stderr
    assert rotorgas(*command, *LONGER, env=mocked(LOCKS="none")).stderr.count("has no locks") == 1


def test_shards_merge_once(rotorgas):
    def merges(*options):
        reports = [rotorgas(*ENSEMBLE, "--shard", f"{k}/3", *options).stdout for k in range(3)]
        return ["Wrote" in text for text in [*reports, rotorgas(*ENSEMBLE, "--merge").stdout]]

    assert merges() == [False, False, True, False]
    assert merges() == [False] * 4
    assert merges(*LONGER) == [False, False, True, False]
    next(rotorgas.folder.glob("out/runs/*/replica-000000.h5md")).unlink()
    rotorgas(*ENSEMBLE, "--merge", status=75)
    assert merges(*LONGER) == [True, False, False, False]


@pytest.mark.parametrize("limit", [{"SLURM_MEM_PER_NODE": "64"},
                                   {"SLURM_MEM_PER_CPU": "32", "SLURM_CPUS_ON_NODE": "2"}])
def test_slurms_memory_is_a_limit(rotorgas, limit):
    assert "67.1 MB" in rotorgas("check", "gas.toml", "--set", "species.sphere.count=1e6", status=2,
                                 env=dict(os.environ, **limit)).stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="a quota changes nothing on one core")
def test_a_cpu_quota_limits_the_threads(rotorgas, mocked):
    def threads(*options):
        counted = mocked(CGROUP=str(rotorgas.folder), COUNT_THREADS="1")
        return rotorgas(*ENSEMBLE[:4], "--force", *options, env=counted).stderr.count("new thread")

    alone = threads("--threads", 1)
    rotorgas.write("cpu.max", "100000 100000\n")
    assert threads() == alone < threads("--threads", 2)


def test_a_file_that_is_open_elsewhere_is_left_alone(rotorgas):
    rotorgas(*ENSEMBLE)
    replica = next(rotorgas.folder.glob("out/runs/*/*.h5md"))
    for path, status in [(replica, 75), (rotorgas.folder / "out/ensemble.h5", 2)]:
        before = path.stat().st_ino
        with h5py.File(path, "r+"):
            assert "open in another program" in rotorgas("analyze", path, status=2).stderr
            assert "open in another program" in rotorgas(*ENSEMBLE, *LONGER, status=status).stderr
        assert path.stat().st_ino == before


def test_an_extension_keeps_the_mode_and_what_the_user_added(rotorgas, gas):
    rotorgas(*RUN)
    rotorgas(*ENSEMBLE)
    files = [gas, *rotorgas.folder.glob("out/runs/*/*0.h5md"), rotorgas.folder / "out/ensemble.h5"]
    for path in files:
        with h5py.File(path, "r+") as file:
            file["mine/deep/fit"] = np.arange(5, dtype="i2")
            file["mine/deep"].attrs["by"] = "Ann"
            file["parameters/names"] = ["a", "bc"]
            file["parameters"].attrs["range"] = [1.5, 2.5]
            file["shortcut"] = h5py.SoftLink("/mine/deep/fit")
            file.attrs["note"] = "for the thesis"
        path.chmod(0o600)
    parts = killed_after(rotorgas, 1)
    assert parts.stat().st_mode & 0o077 == 0
    rotorgas("copy", gas, "-o", "copy.h5md")
    end = f"run.time={rotorgas.json('analyze', gas, '--json')['time'] + 5}"
    rotorgas(*RUN, "--set", end)
    rotorgas(*ENSEMBLE, *LONGER)
    for path in [*files, rotorgas.folder / "copy.h5md"]:
        with h5py.File(path) as file:
            assert list(file["shortcut"]) == list(range(5))
            assert (file["mine/deep"].attrs["by"], file.attrs["note"]) == ("Ann", "for the thesis")
            assert list(file["parameters"].attrs["range"]) == [1.5, 2.5]
            assert list(file["parameters/names"]) == [b"a", b"bc"]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert differing(gas, rotorgas.simulate(GAS, end)) == ["mine/deep/fit", "parameters/names"]


@pytest.mark.parametrize("change", ["extended", "removed"])
def test_a_checkpoint_needs_no_start(rotorgas, change):
    chained = GAS.replace(", count = 40", "") + 'initial.from = "gas.h5md"\n'
    rotorgas(*RUN)
    unbroken = rotorgas.simulate(chained, "run.time=20", name="unbroken")
    leg = rotorgas.simulate(chained, name="leg")
    rotorgas(*RUN, *LONGER) if change == "extended" else (rotorgas.folder / "gas.h5md").unlink()
    assert "seed" in rotorgas("run", "leg.toml", "--resume", "--set", "seed=4", status=2).stderr
    assert "changed or gone" in rotorgas("run", "leg.toml", "--resume", *LONGER).stderr
    assert differing(leg, unbroken) == []


def test_failed_writes_name_their_cause(rotorgas, gas, mocked):
    def limit_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    rotorgas(*RUN)
    copy = ("copy", gas, "-o", "copy.h5md")
    assert "File too large" in rotorgas(*copy, status=1, preexec_fn=limit_size).stderr
    for command in [copy, (*RUN, *LONGER), ENSEMBLE]:
        assert "Read-only" in rotorgas(*command, status=2, env=mocked(READ_ONLY="1")).stderr
    assert not list(rotorgas.folder.glob("copy*"))
