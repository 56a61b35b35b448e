"""Experiments in stages: one clock, one file, and the results of each."""

import copy
import math
import pickle
import tomllib

import h5py
import numpy as np
import pytest

from conftest import import_package

package = import_package()

GAS = """
species.rotor = {shape = "rotor", count = 100}
box = {size = [9.0, 9.0, 12.0], boundary = ["periodic", "periodic", "wall"]}
"""
SHAKEN = GAS + """
impact.restitution = 0.9
walls.z_low = {amplitude = 0.3, frequency = 0.77}
observe.impact_log = true
output = {sample_interval = 0.5, snapshot_interval = 5.0}
"""
CHANGES = [
    {"time": 20.3},
    {"time": 10.0, "temperature": 2.0,
     "set": {"walls.z_low.amplitude": 0.0, "impact.restitution": 0.8, "box.gravity": [0, 0, -0.1]}},
    {"compress": {"rate": 0.01, "packing_fraction": 0.2}, "temperature": 1.0,
     "set": {"impact.restitution": 1.0, "box.gravity": [0, 0, 0]}},
    {"time": 30.0, "set": {"thermostat.temperature": 3.0, "thermostat.rate": 1.0}},
]
EXPERIMENT = {**tomllib.loads(SHAKEN), "stage": CHANGES}
TWO = GAS + """
[[stage]]
time = 40.0
[[stage]]
time = 60.0
temperature = 2.0
set = {"impact.law" = "rough"}
"""


@pytest.fixture(scope="module")
def experiment(module_rotorgas):
    return package.run(EXPERIMENT, module_rotorgas.folder / "experiment.h5md", threads=1)


def test_stages_share_one_clock_and_each_has_its_results(experiment):
    summary = experiment.summary()
    stages = summary["stages"]
    assert [stage["start"] for stage in stages[:3]] == [0, 20.3, 30.3]
    assert stages[2]["time"] == pytest.approx(
        math.log(0.2 / stages[1]["packing_fraction"]) / 3 / 0.01)
    assert summary["time"] == stages[3]["start"] + 30 == experiment["series/time"][-1]
    assert summary["temperature"] == stages[3]["temperature"]
    assert abs(summary["temperature"]["mean"] - 3) < 4 * summary["temperature"]["error"]
    assert summary["temperature"]["theory"] == 3
    assert summary["packing_fraction"] == pytest.approx(0.2, rel=1e-12)
    assert summary["equilibration"] > stages[3]["start"]
    assert list(experiment["results/temperature"]) == [summary["temperature"][part]
                                                       for part in ("mean", "error")]


def test_the_series_run_through_all_stages(experiment):
    times = experiment["series/time"]
    ends = [stage["start"] + stage["time"] for stage in experiment.summary()["stages"]]
    assert list(times) == sorted({*np.arange(0, ends[-1], 0.5), *ends})
    assert list(experiment["bodies/time"]) == sorted({*np.arange(0, ends[-1], 5.0), *ends})
    for path in experiment.paths("series") + experiment.paths("drives"):
        assert len(experiment[path]) == len(times), path
    books = (experiment["series/energy"] + experiment["series/dissipated"]
             - experiment["series/supplied"])
    assert np.ptp(books) < 1e-11 * books[0]
    events = sum(experiment[f"series/{name}"] for name in ("impacts", "wall_impacts", "kicks"))
    assert list(events) == list(np.searchsorted(experiment["impact_log/time"], times))
    packing = experiment["series/packing_fraction"]
    assert packing[0] == pytest.approx(100 * math.pi / 3 / (9 * 9 * 12))
    assert experiment.stages[1]["series/temperature"][0] == pytest.approx(2, rel=1e-12)
    assert experiment.stages[1].to_xarray()["temperature"].time[-1] == 10


def test_a_wall_that_stops_stays_where_it_is(experiment):
    height = 0.3 * math.sin(2 * math.pi * 0.77 * 20.3)
    frame = list(experiment["bodies/time"]).index(30.0)
    assert experiment["box/corner"][frame] == pytest.approx([0, 0, height])
    assert experiment["box/size"][frame] == pytest.approx([9, 9, 12 - height])
    edges = experiment["particles/trajectory/box/edges/value"]
    assert edges[frame][2, 2] == pytest.approx(12 - height)


@pytest.mark.filterwarnings("ignore:.*heats the gas")
@pytest.mark.parametrize("amplitude", [0.0, 0.1, 0.3, 0.6])
def test_a_ball_meets_a_changed_wall_where_that_has_gone_on_to(amplitude):
    """A ball at rest lies just above the wall's place at the change, and below its next top."""
    frequency, end = 0.25, 0.5
    place = 0.3 * math.sin(2 * math.pi * frequency * end)
    ball = {"position": [2, 2, place + 0.51], "velocity": [0, 0, -1e-3]}
    gas = package.Simulation({
        "species": {"ball": {"shape": "sphere"}}, "box": {"size": 4}, "body": [ball],
        "walls": {"z_low": {"amplitude": 0.3, "frequency": frequency}},
        "stage": [{"time": end}, {"set": {"walls.z_low.amplitude": amplitude}}]})
    hits = []
    gas.advance_to(15, lambda impacts: hits.extend(impacts.time))
    # The wall keeps the middle of its stroke if it can, and else starts from the top of it.
    times = np.linspace(0, 14, 1_400_001)
    phase = math.asin(min(place / amplitude, 1)) if amplitude else 0
    wall = place + amplitude * (np.sin(phase + 2 * math.pi * frequency * times) - math.sin(phase))
    gap = place + 0.01 - 1e-3 * (end + times) - wall
    assert hits[0] == pytest.approx(end + times[np.argmax(gap < 0)], abs=2e-5)


def test_a_simulation_follows_a_run_by_its_config_or_by_its_changes(experiment):
    by_config = package.Simulation(EXPERIMENT)
    by_config.advance_to(25)
    by_config = pickle.loads(pickle.dumps(by_config))
    by_config.advance_to(experiment.time)
    assert by_config.state_hash == experiment.state_hash

    by_hand = package.Simulation(tomllib.loads(SHAKEN))
    by_hand.advance_to(20.3)
    for stage in CHANGES[1:]:
        by_hand.change(**{key: value for key, value in stage.items() if key != "time"})
        by_hand = copy.deepcopy(by_hand)
        if "time" in stage:
            by_hand.advance_to(by_hand.time + stage["time"])
        else:
            by_hand.finish_stage()
    assert by_hand.time == pytest.approx(experiment.time, rel=1e-14)
    assert by_hand.counts == by_config.counts
    assert by_hand.packing_fraction == pytest.approx(0.2)
    assert by_hand.state_hash == experiment.state_hash


def test_a_refused_change_leaves_a_simulation_as_it_was():
    gas = package.Simulation(tomllib.loads(GAS))
    twin = copy.deepcopy(gas)
    for change in ({"set": {"species.rotor.count": 3}}, {"set": {"box.pressure": 1}},
                   {"compress": {"rate": 1e-3}}, {"temperature": -1}):
        with pytest.raises(package.InputError):
            gas.change(**change)
    with pytest.raises(package.InputError, match="no end"):
        gas.finish_stage()
    for each in (gas, twin):
        each.advance_to(5)
    assert gas.state_hash == twin.state_hash


def test_the_resolved_config_runs_again(experiment, tmp_path):
    again = package.run(experiment.config, tmp_path / "again.h5md", threads=2)
    assert again.state_hash == experiment.state_hash and again.config == experiment.config


def test_shear_that_starts_and_stops_keeps_the_heat_and_the_paths(tmp_path):
    run = package.run({
        "species": {"ball": {"shape": "sphere", "count": 60}},
        "box": {"packing_fraction": 0.2, "boundary": "periodic"},
        "output": {"snapshot_interval": 0.05, "sample_interval": 1},
        "stage": [{"time": 2}, {"time": 7, "set": {"box.shear_rate": 0.1}},
                  {"time": 3, "set": {"box.shear_rate": 0}}]}, tmp_path / "shear.h5md")
    for before, after in zip(run.stages, run.stages[1:]):
        assert after["series/temperature"][0] == pytest.approx(before["series/temperature"][-1])
    assert run.summary()["energy_drift"] < 1e-9 and run.summary()["deepest_overlap"] < 1e-9
    trajectory = "particles/trajectory/"
    paths = run[trajectory + "position/value"] + np.einsum(
        "fbi,fij->fbj", run[trajectory + "image/value"], run[trajectory + "box/edges/value"])
    assert np.abs(np.diff(paths, axis=0)).max() < 0.5
    assert run["box/slide"][-1] != 0


def test_each_stage_has_kicks_of_its_own(tmp_path):
    run = package.run({**tomllib.loads(GAS), "thermostat": {"rate": 1.0},
                       "observe": {"impact_log": True}, "stage": [{"time": 2}, {"time": 2}]},
                      tmp_path / "kicks.h5md")
    kicks = run["impact_log/time"][run["impact_log/kind"] == 2]
    assert len(set(np.round(kicks % 2, 9))) == len(kicks) > 300


def test_a_span_names_the_part_of_each_stage_that_it_covers(rotorgas):
    run = rotorgas.simulate(TWO)
    early = rotorgas.json("analyze", run, "--json", "--from", 10, "--until", 30)
    assert len(early["stages"]) == 1 and early["equilibration"] == 10
    assert early["temperature"]["mean"] == pytest.approx(1)
    late = rotorgas.json("analyze", run, "--json", "--from", 70)
    assert late["equilibration"] == 70 and late["temperature"]["mean"] == pytest.approx(2)
    assert "holds nothing" in rotorgas("analyze", run, "--from", 100, status=2).stderr
    assert "stages.0.compressibility," in rotorgas("analyze", run, "--csv").stdout


def test_a_target_lengthens_the_last_stage(rotorgas):
    run = rotorgas.simulate(TWO, "run.target={compressibility=0.004}")
    summary = rotorgas.json("analyze", run, "--json")
    assert summary["target_met"] and summary["stages"][1]["time"] > 60
    assert summary["stages"][0]["time"] == 40


@pytest.mark.parametrize("run_files", [0, "all"])
def test_a_key_inside_a_stage_is_swept(rotorgas, run_files):
    config = rotorgas.write("sweep.toml", TWO + """
[sweep]
"stage.1.temperature" = [2.0, 5.0]
"stage.1.set.impact.law" = ["smooth", "rough"]
""")
    rotorgas("ensemble", config, "-o", "out", "--quiet",
             f"--set=ensemble={{replicas = 3, run_files = {run_files!r}}}")
    for source in ("out", "out/ensemble.h5"):
        points = rotorgas.json("analyze", source, "--json")["points"]
        assert len({point["state_hash"] for point in points}) == 4
        for point in points:
            first, second = point["stages"]
            assert (second["start"], second["time"], point["time"]) == (40, 60, 100)
            assert first["temperature"]["mean"] == pytest.approx(1)
            assert second["temperature"]["mean"] == pytest.approx(
                point["parameters"]["stage.1.temperature"])
    point = package.open(rotorgas.folder / "out").points[3]
    assert point["series/temperature"][[0, -1]] == pytest.approx([1, 5])
    assert point.replica(2).time == 100 and len(point.stages) == 2


def test_times_in_mean_free_times_count_for_each_stage(rotorgas):
    run = rotorgas.simulate(TWO, 'run.time_unit="mean free time"')
    with h5py.File(run) as file:
        unit = tomllib.loads(file["parameters/config"][()].decode())["run"]["mean_free_time"]
    stages = rotorgas.json("analyze", run, "--json")["stages"]
    assert [stage["time"] for stage in stages] == pytest.approx([40 * unit, 60 * unit])


@pytest.mark.parametrize("setting, words", [
    ("run.time=5", "stage.1.time"),
    ("stage.0={temperature=2}", "how long the stage lasts"),
    ("stage.1.set.box.size=3", "cannot change in a stage"),
    ("stage.1.set.species.rotor.count=3", "cannot change in a stage"),
    ("stage.1.set.impact.restitusion=0.5", '"restitution"'),
    ("stage.1.set.impact.restitution=2", "stage.1.set.impact.restitution"),
    ("stage.1.set.walls.x_low.amplitude=1", "no such wall"),
    ("stage.1.set.walls.z_low.amplitude=1", "needs a frequency"),
    ("stage.1.set.box.pressure=1", "walls are no pistons"),
    ("stage.1.tme=3", '"time"'),
    ("stage.1.equilibration=60", "less than the stage's time"),
    ("run.equilibration=50", "less than the stage's time"),
    ("species.rotor.ends=point", "point ends"),
    ("stage.1.compress={rate=1e-3, packing_fraction=0.3}", "lasts until it gets there"),
    ("stage.1={compress={rate=1e-3}}", "either a packing_fraction"),
    ("stage.1={compress={packing_fraction=0.3}}", "rate"),
    ("stage=3", "stage"),
])
def test_a_faulty_stage_is_refused_with_the_reason(rotorgas, setting, words):
    config = rotorgas.write("bad.toml", TWO)
    assert words in rotorgas("check", config, "--set", setting, status=2).stderr


def test_a_stage_may_undo_what_made_earlier_keys_count(rotorgas):
    config = rotorgas.write("undo.toml", """
species.ball = {shape = "sphere", count = 50}
box = {packing_fraction = 0.2, boundary = "periodic", pressure = 1.0, pressure_flights = 20}
impact = {law = "rough", friction = 0.3}
thermostat.temperature = 2.0
[[stage]]
time = 5.0
[[stage]]
time = 5.0
set = {"impact.law" = "smooth", "box.pressure" = "none", "thermostat.rate" = 0}
""")
    checked = rotorgas("check", config)
    assert not checked.stderr
    assert tomllib.loads(checked.stdout)["stage"][1]["replace"] == {
        "box": {}, "impact": {"law": "smooth", "restitution": 1.0}, "thermostat": {}}
