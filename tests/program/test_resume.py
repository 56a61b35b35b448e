"""Stops, kills, resumption and extension, and looking in on a job."""

import os
import resource
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT, wait_until
from result_files import Gas, datasets, differing

GAS = """
box = {packing_fraction = 0.15, boundary = ["periodic", "wall", "periodic"]}
species.rotor = {shape = "rotor", count = 60}
species.sphere = {shape = "sphere", count = 40}
run.time = 20
output = {snapshot_interval = 3, sample_interval = 0.7}
"""
ENDLESS = ("--set", "run.time=1e4", "--threads", 1, "--quiet")
OFTEN = ("--set", "output.checkpoint_seconds=0.02")


@pytest.fixture
def gas(rotorgas):
    """The output of gas.toml, which is not there yet."""
    return rotorgas.write("gas.toml", GAS).with_suffix(".h5md")


def state_of(output):
    return output.with_name(output.name + ".parts") / "state.h5"


def reached(rotorgas, output):
    return rotorgas.json("analyze", output, "--json")["time"]


def assert_ends_as_if_unbroken(rotorgas, output):
    end = f"run.time={reached(rotorgas, output) + 10}"
    rotorgas("run", "gas.toml", "-o", output, "--resume", "--set", end)
    assert differing(output, rotorgas.simulate(GAS, end, name=f"unbroken-{output.stem}")) == []
    assert [path.name for path in output.parent.glob(output.name + "*")] == [output.name]


def test_random_kills_and_failed_writes():
    done = subprocess.run([sys.executable, "-B", ROOT / "scripts/check", "resume", "--kills", "12",
                           "--failures", "6"],
                          capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "12 kills and 6 failed writes" in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_makes_a_checkpoint_and_exits_75(rotorgas, gas, stop):
    process = rotorgas.start("run", "gas.toml", *ENDLESS)
    wait_until(gas.with_name("gas.h5md.lock").exists, process)
    process.send_signal(stop)
    assert stop.name in process.communicate()[1]
    assert process.returncode == 75 and not gas.exists()
    assert_ends_as_if_unbroken(rotorgas, gas)


def test_the_walltime_stops_a_run_but_never_before_it_has_gained(rotorgas, gas):
    stopped = rotorgas("run", "gas.toml", *ENDLESS, "--walltime", 0.1, status=75)
    assert "--walltime" in stopped.stderr
    assert "--resume" in rotorgas("run", "gas.toml", status=2).stderr
    assert_ends_as_if_unbroken(rotorgas, gas)
    short = ("run", "gas.toml", "-o", "short.h5md", "--set", "run.time=0.3", "--resume")
    statuses = [rotorgas(*short, "--walltime", 0, status=None).returncode for _ in range(20)]
    assert statuses[0] == 75 and statuses[-1] == 0


def test_resume_starts_then_does_nothing_then_extends_with_the_stored_intervals(rotorgas):
    bare = GAS[:GAS.index("output")]
    output = rotorgas.write("bare.toml", bare).with_suffix(".h5md")
    rotorgas("run", "bare.toml", "--resume")
    written = output.stat().st_mtime_ns
    assert "already finished" in rotorgas("run", "bare.toml", "--resume").stdout
    assert output.stat().st_mtime_ns == written
    intervals = [f"output.{key}={value}" for key, value in Gas(output).config["output"].items()]
    assert "keeps its" in rotorgas("run", "bare.toml", "--resume", "--set", "run.time=33.05").stderr
    assert differing(output, rotorgas.simulate(bare, "run.time=33.05", *intervals)) == []


@pytest.mark.parametrize("end", [0.9, 2.1, 3, 6.3, 7.77])
def test_an_extension_from_an_end_off_the_grid_is_as_if_unbroken(rotorgas, gas, end):
    everything = [f"observe.{key}=true"
                  for key in ("pair_distribution", "correlations", "profiles", "impact_log")]
    rotorgas.simulate(GAS, *everything, f"run.time={end}", name="gas")
    rotorgas("run", "gas.toml", "--resume", *(f"--set={setting}" for setting in everything))
    assert differing(gas, rotorgas.simulate(GAS, *everything)) == []


@pytest.mark.parametrize("setting", ["seed=3", "impact.restitution=0.9", "species.rotor.end_mass=2",
                                     "run.equilibration=1", "observe.profiles=true", "run.time=10"])
def test_resume_refuses_another_config_and_names_the_key(rotorgas, gas, setting):
    rotorgas("run", "gas.toml")
    before = gas.read_bytes()
    message = rotorgas("run", "gas.toml", "--resume", "--set", setting, status=2).stderr
    assert setting.split("=")[0] in message
    assert gas.read_bytes() == before


def test_force_keeps_the_old_result_until_the_new_one_is_whole(rotorgas, gas):
    rotorgas("run", "gas.toml", "--set", "seed=5")
    old = gas.read_bytes()
    assert "--force" in rotorgas("run", "gas.toml", status=2).stderr
    process = rotorgas.start("run", "gas.toml", "--force", *ENDLESS, *OFTEN)
    wait_until(state_of(gas).exists, process)
    process.kill()
    process.communicate()
    assert gas.read_bytes() == old and reached(rotorgas, gas) == 20
    end = f"run.time={reached(rotorgas, state_of(gas).parent) + 1}"
    rotorgas("run", "gas.toml", "--resume", "--set", end)
    assert differing(gas, rotorgas.simulate(GAS, end)) == []


def test_looking_in_on_a_running_job_and_refusing_a_second_writer(rotorgas, gas):
    process = rotorgas.start("run", "gas.toml", *ENDLESS, *OFTEN)
    try:
        wait_until(lambda: state_of(gas).exists() and reached(rotorgas, gas) > 10, process)
        for flag in ("--resume", "--force"):
            assert "another process" in rotorgas("run", "gas.toml", flag, status=2).stderr
        assert "unfinished" in rotorgas("analyze", gas).stdout
        rotorgas("copy", gas, "-o", "copy.h5md")
    finally:
        process.kill()
        process.communicate()
    assert "--force" in rotorgas("copy", gas, "-o", "copy.h5md", status=2).stderr
    copy = datasets(rotorgas.folder / "copy.h5md")
    assert copy["parameters/finished"] == 0
    assert_ends_as_if_unbroken(rotorgas, gas)
    whole = datasets(gas)
    for name, values in copy.items():
        if name.startswith(("bodies/", "series/", "particles/")):
            assert len(values) > 3 and np.array_equal(values, whole[name][:len(values)]), name
    assert_ends_as_if_unbroken(rotorgas, rotorgas.folder / "copy.h5md")


def test_a_job_of_many_segments_reads_as_its_copy_does(rotorgas, gas):
    process = rotorgas.start("run", "gas.toml", *ENDLESS, "--set", "output.checkpoint_seconds=1e-6",
                             "--set", "output.sample_interval=0.05")
    wait_until(state_of(gas).with_name("segment-000028.h5").exists, process)
    process.kill()
    process.communicate()
    rotorgas("copy", gas, "-o", "copy.h5md")
    summary = rotorgas.json("analyze", gas, "--json")
    assert summary == rotorgas.json("analyze", "copy.h5md", "--json")
    os.remove(state_of(gas).with_name("segment-000007.h5"))
    assert "segment-000007" in rotorgas("run", "gas.toml", "--resume", *ENDLESS, status=2).stderr


def test_a_limit_on_file_size_exits_1_and_loses_nothing(rotorgas, gas):
    rotorgas("run", "gas.toml", "--set", "run.time=5")
    done = rotorgas("run", "gas.toml", "--resume", status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (20000, 20000)))
    assert "File too large" in done.stderr
    assert_ends_as_if_unbroken(rotorgas, gas)


def test_a_run_that_fails_can_be_looked_at(rotorgas, gas):
    hot = ("--set", "impact.law=sticky", "--set", "impact.stickiness=1", "--set", "run.time=1000",
           "--set", "box.boundary=periodic", "--set", "species.sphere.count=0")
    first = rotorgas("run", "gas.toml", *hot, "--quiet", status=1).stderr
    assert "runaway" in first and rotorgas.json("analyze", gas, "--json")["supplied"] > 0
    assert rotorgas("run", "gas.toml", *hot, "--quiet", "--resume", status=1).stderr == first


@pytest.mark.parametrize("limit", [2**31, 2**32])
def test_counters_pass_32_bits(rotorgas, gas, limit):
    bath = "thermostat={temperature = 1, rate = 1}"
    rotorgas.simulate(GAS, bath, "run.time=1", name="gas")
    with h5py.File(gas, "r+") as file:
        # The observables count kicks, guarded impacts, and then the pairs of species and walls.
        for name, places in [("engine/counts", [0, 1, 2]), ("observe/impact_counts", [0, 2, 4])]:
            counts = file[f"checkpoint/{name}"][()]
            counts[places] += limit - 500
            file[f"checkpoint/{name}"][...] = counts
    rotorgas("run", "gas.toml", "--resume", "--set", bath, "--set", "run.time=60")
    plain = datasets(rotorgas.simulate(GAS, bath, "run.time=60"))
    raised = datasets(gas)
    summary = rotorgas.json("analyze", gas, "--json")
    for place, name in enumerate(("impacts", "wall_impacts", "kicks")):
        expected = plain[f"series/{name}"][-1] + limit - 500
        assert summary[name] == raised["checkpoint/engine/counts"][place] == expected > limit
    assert raised["parameters/state_hash"] == plain["parameters/state_hash"]


def test_overlaps_stay_small_after_ten_million_time_units(rotorgas):
    file = rotorgas.simulate("""
        box = {size = 24, boundary = "periodic"}
        species.rotor = {shape = "rotor", count = 2}
        species.sphere = {shape = "sphere", count = 2}
        run.time = 1e7""")
    gas = Gas(file)
    summary = rotorgas.json("analyze", file, "--json")
    assert summary["impacts"] > 20000
    assert np.abs(gas.of("rotor", "image")[-1]).max() > 1000
    assert summary["deepest_overlap"] < 1e-9 and summary["energy_drift"] < 1e-11
    assert max(gas.deepest_overlap(frame) for frame in range(gas.frames)) < 1e-9
