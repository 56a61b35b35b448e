"""Gravity, moving walls, white noise and shear, against mechanics worked out from the frames."""

import math
import re

import numpy as np
import pytest
from result_files import Gas, differing

SLAB = """
box = {size = [7.0, 7.0, 12.0], boundary = ["periodic", "periodic", "wall"]}
species.rotor = {shape = "rotor", count = 40, end_mass = [0.7, 0.4]}
species.sphere = {shape = "sphere", count = 30, mass = 2.0}
impact.restitution = 0.9
run.time = 16.0
output = {sample_interval = 2.0, snapshot_interval = 2.0}
"""
MASSES = {"rotor": 1.1, "sphere": 2.0}
BULK = ["box.boundary=periodic"]
FALLING = ["box.gravity=[0, 0, -0.7]"]
SHAKEN = ["walls.z_low.amplitude=0.8", "walls.z_low.frequency=0.25", "walls.z_low.phase=1.0"]
NOISE = ["thermostat.kind=noise", "thermostat.strength=0.4", "thermostat.rate=5"]
SHEAR = ["box.shear_rate=0.6"]
DRIVES = {
    "gravity": FALLING,
    "shaken": FALLING + SHAKEN,
    "shaken hot": FALLING + SHAKEN + ["walls.z_low.temperature=0.5", "walls.z_low.law=rough"],
    "couette": ["walls.law=rough", "walls.z_high.velocity=[1, 0.5, 0]"],
    "slope": ["box.gravity=[0.2, 0, -0.7]", "walls.law=rough", "impact.law=rough"],
    "noise": BULK + NOISE,
    "shear": BULK + SHEAR + ["impact.law=rough", "impact.tangential_restitution=0.3"],
    "everything": FALLING + SHAKEN + SHEAR + NOISE,
    "shear and Andersen": BULK + SHEAR + ["thermostat.rate=0.5"],
}
SHAPES = """
species.rod = {shape = "capsule", count = 12, radius = 0.4, length = 1.2}
species.bent = {shape = "cluster", count = 12, spheres = [
    {position = [0, 0, 0]}, {position = [0.7, 0, 0]}, {position = [0, 0.6, 0], radius = 0.4}]}
species.chain = {shape = "cluster", count = 8, spheres = [
    {position = [-0.6, 0, 0]}, {position = [0, 0, 0]}, {position = [0.6, 0, 0]}]}
"""
BALL = """
box = {size = [3.0, 3.0, 9.0], boundary = ["periodic", "periodic", "wall"], gravity = [0, 0, -2]}
species.ball.shape = "sphere"
body = [{species = "ball", position = [1.0, 1.0, 4.5]}]
walls.restitution = 0.5
run.time = 12.0
output = {sample_interval = 0.01, snapshot_interval = 12.0}
"""


def own_velocities(gas, species):
    """By frame and body, against the shear flow."""
    velocity = gas.of(species, "velocity").copy()
    height = gas.of(species, "position")[..., 1] - gas.size[1] / 2
    velocity[..., 0] -= gas.config["box"].get("shear_rate", 0) * height
    return velocity


@pytest.mark.parametrize("drive", DRIVES)
def test_the_books_balance_and_threads_and_resuming_change_no_bit(rotorgas, drive):
    settings = [*DRIVES[drive], "observe.profile_bins=6", "observe.correlations=true",
                "observe.pair_distribution=true"]
    whole = rotorgas.simulate(SLAB, *settings)
    result = rotorgas.json("analyze", whole, "--json")
    assert result["energy_drift"] < 1e-11 and result["deepest_overlap"] < 1e-11
    assert (result["supplied"] != 0) == (drive not in ("gravity", "slope"))
    assert "cooling_time" not in result and "theory" not in result["compressibility"]

    gas = Gas(whole)
    gravity = np.array(gas.config["box"].get("gravity", [0, 0, 0]))
    corner = gas.size * (gravity > 0)
    potential, flow = np.zeros((2, gas.frames))
    for name, mass in MASSES.items():
        path = gas.of(name, "position") + gas.of(name, "image") * gas.size
        potential += mass * ((corner - path) @ gravity).sum(axis=1)
        flow += mass / 2 * (gas.of(name, "velocity")**2 - own_velocities(gas, name)**2).sum((1, 2))
    kinetic = np.array([gas.energy(frame) for frame in range(gas.frames)]) - flow
    np.testing.assert_allclose(gas.data["series/energy"], kinetic + potential, rtol=1e-11)
    np.testing.assert_allclose(gas.data.get("series/potential_energy", 0), potential, rtol=1e-11)

    parts = rotorgas.simulate(SLAB, *settings, "run.time=6", "run.tiles=4", name="parts", threads=2)
    rotorgas("run", "parts.toml", "-o", parts, "--resume", "--quiet",
             *(f"--set={setting}" for setting in [*settings, "run.tiles=4"]))
    assert set(differing(whole, parts)) <= {"parameters/config"}


@pytest.mark.parametrize("drive", ["shaken hot", "slope", "shear", "everything"])
def test_clusters_and_capsules_are_driven_too(rotorgas, drive):
    def summary(tiles):
        run = rotorgas.simulate(SLAB + SHAPES, *DRIVES[drive], "species.rotor.count=10",
                                "species.sphere.count=10", "run.time=8", f"run.tiles={tiles}",
                                name=f"tiles{tiles}")
        return rotorgas.json("analyze", run, "--json")

    result = summary(1)
    assert result["impacts"] > 200 and summary(4)["state_hash"] == result["state_hash"]
    assert result["energy_drift"] < 1e-10 and result["deepest_overlap"] < 1e-10


@pytest.mark.parametrize("drive", ["shaken", "shear", "shear and Andersen"])
def test_the_stress_is_the_same_for_any_sample_interval(rotorgas, drive):
    """Samples far apart rest on the bending of flights, and those close together hardly do."""
    def mean_tensor(interval):
        run = rotorgas.simulate(SLAB, *DRIVES[drive], f"output.sample_interval={interval}",
                                name=f"every{interval}".replace(".", "_"))
        return Gas(run).data["series/pressure_tensor"][1:].mean(axis=0)

    np.testing.assert_allclose(mean_tensor(16), mean_tensor(0.125), rtol=0, atol=1e-10)


def test_a_dropped_ball_comes_to_rest_on_time_and_time_goes_on(rotorgas):
    run = rotorgas.simulate(BALL)
    data = Gas(run).data
    stopped = data["series/time"][np.argmax(data["series/guarded_impacts"] > 0)]
    assert stopped == pytest.approx(math.sqrt(2 * 4 / 2) * 1.5 / 0.5, abs=0.1)
    assert data["bodies/ball/position"][-1, 0, 2] == pytest.approx(0.5, abs=0.005)
    assert data["series/wall_impacts"][-1] < 3000
    assert rotorgas.json("analyze", run, "--json")["guarded_share"] > 0.5


@pytest.mark.parametrize("law", [["walls.restitution=1"], ["walls.restitution=0"],
                                 ["walls.law=rough", "walls.tangential_restitution=0"]])
def test_a_ball_that_lies_on_the_floor_presses_with_its_weight(rotorgas, law):
    run = rotorgas.simulate(BALL, "body.0.position=[1, 1, 0.5]", "output.sample_interval=1", *law)
    result = rotorgas.json("analyze", run, "--json")
    floor = result["wall_pressure"]["z_low"]
    assert floor["theory"] == pytest.approx(2 / 9) == pytest.approx(floor["mean"], rel=1e-2)
    assert result["wall_impacts"] < 20000 and result["deepest_overlap"] < 1e-10


def test_a_ball_that_slides_ends_up_rolling(rotorgas):
    run = rotorgas.simulate(BALL, "body.0.position=[1, 1, 0.5]", "body.0.velocity=[1.4, 0, 0]",
                            "walls.law=rough", "walls.tangential_restitution=0",
                            "walls.friction=0.2", "output.sample_interval=1")
    assert Gas(run).of("ball", "velocity")[-1, 0, 0] == pytest.approx(1.4 * 5 / 7, abs=0.01)


@pytest.mark.parametrize("law", [[], ["impact.law=rough", "impact.tangential_restitution=0.2",
                                      "impact.friction=0.4"]])
def test_a_gas_at_rest_settles_into_a_pile(rotorgas, law):
    run = rotorgas.simulate(SLAB, *FALLING, *law, "initial.temperature=0", "run.time=30",
                            "impact.restitution=0.5", "walls.restitution=0.5")
    result, gas = rotorgas.json("analyze", run, "--json"), Gas(run)
    assert gas.of("rotor", "position")[-1, :, 2].max() < 4
    assert gas.data["series/temperature"][-1] < 0.01
    assert result["guarded_share"] > 0.5 and result["impacts"] < 2e6
    assert gas.deepest_overlap(-1) < 1e-9 and result["energy_drift"] < 1e-10


def test_bodies_start_clear_of_a_displaced_wall_and_never_pass_it(rotorgas):
    gas = Gas(rotorgas.simulate(SLAB, *DRIVES["shaken"], "output.snapshot_interval=0.25",
                                "observe.profile_bins=8"))
    gaps = [gas.ends(frame)[0][:, 2].min() - 0.5 - 0.8 * math.sin(math.pi / 2 * time + 1)
            for frame, time in enumerate(gas.data["bodies/time"])]
    assert 0 <= min(gaps) < 0.01
    edges = gas.data["profiles/z/edges"]
    assert (edges[0], edges[-1], len(edges)) == (-0.8, pytest.approx(12), 9)
    assert gas.data["profiles/z/rotor/density"] @ np.diff(edges) * 49 == pytest.approx(40)


def test_couette_profiles_take_the_flow_out_of_the_temperature(rotorgas):
    run = rotorgas.simulate(SLAB, *DRIVES["couette"], "observe.profile_bins=3", "run.time=600",
                            "impact.restitution=1", "walls.temperature=0.05",
                            "run.equilibration=200")
    gas = Gas(run)
    velocity, place = (gas.of("sphere", name)[100:] for name in ("velocity", "position"))
    profile = {name.split("/")[-1]: values for name, values in gas.data.items()
               if name.startswith("profiles/z/sphere/")}
    for slab in range(3):
        inside = velocity[place[..., 2] // 4 == slab]
        # The frames are about as noisy as the looks.
        assert np.all(np.abs(profile["velocity"][slab] - inside.mean(axis=0))
                      < 4 * math.sqrt(2) * profile["velocity_error"][slab])
        assert profile["translational_temperature"][slab] == pytest.approx(
            2 * inside.var(axis=0).mean(),
            abs=4 * math.sqrt(2) * profile["translational_temperature_error"][slab])
    result = rotorgas.json("analyze", run, "--json")
    as_heat = 2 * (velocity**2).mean()
    assert result["species"]["sphere"]["translational_temperature"]["mean"] < as_heat / 2


def test_the_power_of_a_sliding_wall_is_what_it_supplies(rotorgas):
    run = rotorgas.simulate(SLAB, *DRIVES["couette"], "run.equilibration=0")
    result = rotorgas.json("analyze", run, "--json")
    assert result["power"]["z_high"]["mean"] * 16 == pytest.approx(result["supplied"])


def test_the_wandering_of_the_whole_gas_under_noise_is_not_heat(rotorgas):
    gas = Gas(rotorgas.simulate(SLAB, *DRIVES["noise"], "species.rotor.count=0", "run.time=400"))
    velocity = gas.of("sphere", "velocity")
    assert np.linalg.norm(velocity[-1].mean(axis=0)) > 1
    np.testing.assert_allclose(gas.data["series/temperature"],
                               2 * velocity.var(axis=1, ddof=1).mean(axis=1), rtol=1e-10)


def test_paths_under_shear_are_continuous_in_the_file_and_in_exports(rotorgas):
    run = rotorgas.simulate(SLAB, *BULK, *SHEAR, "output.snapshot_interval=0.02")
    gas = Gas(run)
    path, image = gas.of("sphere", "unwrapped_position"), gas.of("sphere", "image")
    velocity = gas.of("sphere", "velocity") + image[..., 1:2] * [0.6 * 7, 0, 0]
    assert np.abs(image[..., 1]).max() >= 1
    assert np.abs(np.diff(path, axis=0) - 0.02 * velocity[1:]).max() < 0.2
    ends = {name: gas.data[f"particles/trajectory/{name}/value"][-1]
            for name in ("position", "image", "box/edges")}
    np.testing.assert_allclose((ends["position"] + ends["image"] @ ends["box/edges"])[80:],
                               path[-1], atol=1e-5)
    rotorgas("export", run, "-o", "paths.xyz", "--frames", "last", "--unwrap")
    table = np.loadtxt(rotorgas.folder / "paths.xyz", skiprows=82, usecols=range(1, 7))
    np.testing.assert_allclose(table, np.hstack([path[-1], velocity[-1]]), atol=1e-10)


def test_a_run_goes_on_from_the_last_frame_of_a_sheared_one(rotorgas):
    dense = [*BULK, *SHEAR, "box.size=[6, 5, 6]"]
    first = Gas(rotorgas.simulate(SLAB, *dense, "run.time=5", name="first"))
    second = rotorgas.simulate(SLAB, *dense, "initial.from=first.h5md", "run.equilibration=0",
                               name="second")
    assert abs(Gas(second).config["box"]["shear_offset"]) == pytest.approx(3)
    np.testing.assert_allclose(Gas(second).of("rotor", "unwrapped_position")[0],
                               first.of("rotor", "unwrapped_position")[-1], atol=1e-12)
    result = rotorgas.json("analyze", second, "--json")
    assert result["deepest_overlap"] < 1e-11
    assert result["shear_viscosity"]["mean"] == pytest.approx(
        -result["pressure_tensor"]["xy"]["mean"] / 0.6)


@pytest.mark.parametrize("config", [
    """box.size = [1.1, 1.1, 3.6]
    walls.z_low = {amplitude = 0.8, frequency = 0.25}
    body = [{species = "s", position = [0.55, 0.55, 0.6]},
            {species = "s", position = [0.55, 0.55, 1.8]},
            {species = "s", position = [0.55, 0.55, 3.0]}]""",
    """box = {size = [1.05, 1.45, 1.05], boundary = "periodic", shear_rate = 0.5}
    body = [{species = "s", position = [0.1, 0.3, 0.1]},
            {species = "s", position = [0.625, 1.025, 0.625]}]"""], ids=["floor", "shear"])
def test_a_drive_that_crushes_the_bodies_stops_the_run(rotorgas, config):
    config = rotorgas.write("gas.toml", 'species.s.shape = "sphere"\nrun.time = 50\n' + config)
    done = rotorgas("run", config, "--threads", 1, status=1, timeout=60)
    assert "squeezes bodies that cannot give way" in done.stderr


@pytest.mark.parametrize("settings, words", [
    (BULK + FALLING, "box.gravity: has a part along a periodic axis, and nothing stops"),
    (SHEAR + ["box.boundary=wall"], "box.shear_rate: Lees-Edwards shear needs x and y periodic"),
    (SHEAR + ["box.gravity=[0, 1, 0]"], "box.gravity: under shear it must point along z"),
    (SHEAR + ["walls.law=rough"], "walls.law: a wall that grips cannot follow"),
    (["box.shear_offset=1"], "box.shear_offset: is only for bodies that are given"),
    (["walls.z_low.amplitude=1"], "walls.z_low.amplitude: needs a frequency"),
    (["walls.z_low.amplitude=11", "walls.z_low.frequency=1"], "crush the bodies"),
    (["walls.velocity=[0, 0, 1]"], "walls.velocity: a wall slides in its own plane"),
    (NOISE + ["thermostat.temperature=1"], "thermostat.temperature: white noise has a strength"),
    (["thermostat.strength=1"], 'thermostat.strength: is for kind = "noise"'),
    (["thermostat.kind=noise", "thermostat.rate=1"], "thermostat.strength"),
])
def test_senseless_drives_are_refused(rotorgas, settings, words):
    config = rotorgas.write("gas.toml", SLAB)
    assert words in rotorgas("check", config, *(f"--set={s}" for s in settings), status=2).stderr


@pytest.mark.parametrize("settings, words", [
    (["walls.z_low.velocity=[1, 0, 0]"], "bodies slip on it"),
    (["walls.z_low.frequency=1"], "whose amplitude is 0"),
    (FALLING + ["impact.contact_duration=0"], "comes to rest under gravity"),
    (SHEAR + ["impact.restitution=1"], "heats the gas without end"),
])
def test_surprising_drives_are_warned_of(rotorgas, settings, words):
    config = rotorgas.write("gas.toml", SLAB)
    assert words in rotorgas("check", config, *(f"--set={s}" for s in settings)).stderr


@pytest.mark.parametrize("drive", DRIVES)
def test_check_foresees_the_events(rotorgas, drive):
    settings = [*DRIVES[drive], "run.time=100", "initial.temperature=0.01"]
    if drive in ("gravity", "slope"):
        settings.append("impact.restitution=1")
    result = rotorgas.json("analyze", rotorgas.simulate(SLAB, *settings), "--json")
    printed = rotorgas("check", "run.toml", *(f"--set={s}" for s in settings)).stdout
    foreseen = float(re.search(r"# impacts +about ([\d.e+]+)", printed)[1])
    assert 0.4 < foreseen / (result["impacts"] + result["wall_impacts"] + result["kicks"]) < 2.5
