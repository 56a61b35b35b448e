"""The pressure tensor is the exact mean over each interval."""

import shutil

import numpy as np
import pytest
from conftest import ROOT
from result_files import datasets

GAS = """
[box]
packing_fraction = 0.1
boundary = "periodic"
[species.ball]
shape = "sphere"
count = 40
mass = 3
[species.rotor]
shape = "rotor"
count = 40
[run]
time = 50
[output]
snapshot_interval = 0
"""
CASES = {
    "elastic": [],
    "thin": ["box.packing_fraction=1e-4"],
    "cooling": ["impact.law=rough", "impact.restitution=0.8", "impact.friction=0.3"],
    "sticky": ["impact.law=sticky", "impact.stickiness=0.1", "impact.restitution=0.9"],
    "walls": ["box.boundary=walls", "walls.law=rough", "walls.z_low.temperature=2"],
    "kicks": ["thermostat.temperature=2", "thermostat.rate=1"],
}


def integrals(file, start=0):
    """Of the tensor and of the ideal gas's pressure, from `start` on."""
    stored = datasets(file)
    spans = np.diff(stored["series/time"], prepend=0) * (stored["series/time"] > start)
    ideal = stored["series/pressure"] / stored["series/compressibility"]
    return np.append(np.tensordot(spans, stored["series/pressure_tensor"], 1), spans @ ideal)


def assert_same(first, second):
    np.testing.assert_allclose(first, second, rtol=0, atol=1e-11 * first[0])


@pytest.mark.parametrize("case", CASES)
def test_the_integral_is_the_same_for_any_sample_interval(rotorgas, case):
    fine, *others = (
        integrals(rotorgas.simulate(GAS, *CASES[case], f"output.sample_interval={interval}",
                                    name=f"every-{interval}")) for interval in (0.5, 4, 25))
    for other in others:
        assert_same(fine, other)


def test_one_ball_between_walls_as_by_hand(rotorgas):
    file = rotorgas.simulate("""
        box = { size = [10, 10, 10], boundary = "walls" }
        species.ball = { shape = "sphere", mass = 2 }
        body = [{ species = "ball", position = [5.5, 1, 5], velocity = [2, 1, 0] }]
        run.time = 5
        output.sample_interval = 5
        """)
    # v_x v_y is 2 until the ball turns at time 2, and -2 from then on.
    assert datasets(file)["series/pressure_tensor"][1, 0, 1] == pytest.approx(-2 * 2 / 5 / 1000)


def test_it_holds_across_a_resume_between_samples(rotorgas):
    whole = rotorgas.simulate(GAS, "output.sample_interval=0.5", name="whole")
    settings = ("output.sample_interval=25", "output.snapshot_interval=3")
    file = rotorgas.simulate(GAS, *settings, "run.time=35")
    rotorgas("run", "run.toml", "--resume", "-o", file, "--set", settings[0], "--set", settings[1])
    assert_same(integrals(whole), integrals(file))


def test_it_holds_where_a_file_of_release_0_1_is_extended(rotorgas):
    """The gas is elastic, so no release's collapse guard has a part in its trajectory."""
    replica = min(ROOT.glob("tests/cases/release-0.1/study/runs/*/*.h5md"))
    old = shutil.copy(replica, rotorgas.folder / "old.h5md")
    end = datasets(old)["series/time"][-1]
    config = rotorgas.write("old.toml", datasets(old)["parameters/config"].item().decode())
    rotorgas("run", config, "--resume", "--set", f"run.time={2 * end}")
    fresh = rotorgas.simulate(config, f"run.time={2 * end}", f"output.sample_interval={end}")
    assert_same(integrals(fresh, end), integrals(old, end))
