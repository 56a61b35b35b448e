"""Experiments that are stopped, killed or lengthened end as unbroken ones do."""

import random
import time

import h5py
import numpy as np
import pytest
from conftest import assert_same_ensemble
from generated import toml_text
from result_files import datasets, differing

GAS = """
box = {packing_fraction = 0.25, boundary = "periodic"}
species.ball = {shape = "sphere", count = 16, size_spread = {kind = "uniform", width = 0.1}}
species.rotor = {shape = "rotor", count = 8, end_radius = 0.4, bond_length = 0.3}
output = {snapshot_interval = 1.5, sample_interval = 0.4}
observe = {pair_distribution = true, correlations = true, impact_log = true}
"""
STAGES = [
    {"time": 2.0},
    {"time": 3.1, "set": {"box.pressure": 2.0, "thermostat.temperature": 1.5}},
    {"compress": {"rate": 0.1, "compressibility": 400}, "set": {"box.pressure": "none"}},
    {"compress": {"rate": 0.1, "packing_fraction": 0.3}, "set": {"thermostat": "none"}},
    {"time": 2.0, "temperature": 0.5, "set": {"impact.restitution": 0.8}}]
REPLICAS = "ensemble = {replicas = 40, run_files = 2}\n"


def config(stages, last_time=None):
    """With so many of the stages, of which the last may be shorter."""
    chosen = [dict(stage) for stage in STAGES[:stages]]
    if last_time:
        chosen[-1]["time"] = last_time
    return f"{GAS}stage = {toml_text(chosen)}\n"


WHOLE = config(len(STAGES))


@pytest.fixture(scope="module")
def unbroken(module_rotorgas):
    return module_rotorgas.simulate(WHOLE, name="unbroken")


@pytest.mark.parametrize("done", range(len(STAGES)))
def test_a_run_that_is_stopped_in_any_stage_can_be_read_and_ends_the_same(rotorgas, unbroken, done):
    if done:
        rotorgas.simulate(config(done), name="gas")
    rotorgas.write("gas.toml", WHOLE)
    for _ in range(3):
        rotorgas("run", "gas.toml", "--resume", "--quiet", "--walltime", 0, status=75)
    parts = "gas.h5md.parts"
    summary = rotorgas.json("analyze", parts, "--json")
    assert len(summary["stages"]) == done + 1
    assert "unfinished" in rotorgas("analyze", parts).stdout
    rotorgas("report", parts, "-o", "page.html")
    assert "unfinished" in (rotorgas.folder / "page.html").read_text()
    rotorgas("copy", parts, "-o", "copy.h5md")
    assert rotorgas.json("analyze", "copy.h5md", "--json") == summary
    whole = datasets(unbroken)
    for name, values in datasets(rotorgas.folder / "copy.h5md").items():
        if "series/" in name and not name.startswith("checkpoint/"):
            assert np.array_equal(values, whole[name][:len(values)], equal_nan=True), name
    for name in ("gas.h5md", "copy.h5md"):
        rotorgas("run", "gas.toml", "-o", name, "--resume", "--quiet")
        assert differing(rotorgas.folder / name, unbroken) == []


@pytest.mark.parametrize("shorter", [(1,), (1, 0.8), (2, 1.0), (3,), (4,), (5, 0.77)], ids=str)
def test_more_time_and_more_stages_give_the_unbroken_file(rotorgas, unbroken, shorter):
    output = rotorgas.simulate(config(*shorter))
    rotorgas("run", rotorgas.write("whole.toml", WHOLE), "-o", output, "--resume", "--quiet")
    assert differing(output, unbroken) == []


def test_another_stage_keeps_a_users_data_and_nothing_that_only_the_earlier_one_had(rotorgas):
    """Only under a vibrating wall are the speeds summed over its phases."""
    shaken = ("box.boundary=wall", "walls.z_low={amplitude = 0.05, frequency = 1.0}")
    output = rotorgas.simulate(config(1), *shaken)
    theirs, mine = "distributions/ball/speed/span_counts", "distributions/ball/mine"
    with h5py.File(output, "r+") as file:
        file[mine] = 2 * file[theirs][()]
    before = datasets(output)
    rotorgas("run", "run.toml", "--resume", "--quiet", *(f"--set={one}" for one in shaken),
             '--set=stage=[{time = 2.0}, {time = 1.0, set = {"walls.z_low.amplitude" = 0.0}}]')
    after = datasets(output)
    assert theirs not in after
    assert np.array_equal(after[mine], before[mine])
    assert np.array_equal(after[f"stages/0/{theirs}"], before[theirs])


def test_the_energy_balance_counts_the_scaling_with_which_a_compression_begins(rotorgas):
    compress = "{compress = {rate = 0.1, packing_fraction = 0.3}}"
    for name, stages in (("first", compress), ("later", "{time = 0.1}, " + compress)):
        output = rotorgas.simulate(GAS, f"stage=[{stages}]", "thermostat.temperature=3", name=name)
        assert rotorgas.json("analyze", output, "--json")["energy_drift"] < 1e-12


class TestEnsembles:
    COMMAND = ("ensemble", "gas.toml", "--quiet", "--threads", 1,
               "--set=observe={correlations = false, impact_log = false}")

    @pytest.fixture(scope="class")
    def reference(self, module_rotorgas):
        module_rotorgas.write("gas.toml", WHOLE + REPLICAS)
        began = time.monotonic()
        module_rotorgas(*self.COMMAND, "-o", "unbroken")
        return module_rotorgas.folder / "unbroken", time.monotonic() - began

    def test_kills_change_no_bit(self, rotorgas, reference):
        unbroken, seconds = reference
        rotorgas.write("gas.toml", WHOLE + REPLICAS)
        dice = random.Random(1)
        for _ in range(6):
            process = rotorgas.start(*self.COMMAND, "-o", "out",
                                     "--set=output.checkpoint_seconds=1e-3")
            time.sleep(dice.uniform(0, seconds / 4))
            process.kill()
            process.communicate()
        rotorgas(*self.COMMAND, "-o", "out")
        assert_same_ensemble(unbroken, rotorgas.folder / "out")

    def test_more_time_gives_the_unbroken_averages(self, rotorgas, reference):
        for text in (config(len(STAGES), 0.77), WHOLE):
            rotorgas.write("gas.toml", text + REPLICAS)
            rotorgas(*self.COMMAND, "-o", "out")
        assert_same_ensemble(reference[0], rotorgas.folder / "out")

    def test_another_stage_is_refused_since_the_streams_follow_from_all(self, rotorgas):
        for stages, status in ((2, 0), (3, 2)):
            rotorgas.write("gas.toml", config(stages) + "ensemble.replicas = 2")
            message = rotorgas(*self.COMMAND, "-o", "out", status=status).stderr
        assert "stage.2.compress" in message
