"""What a run reports in a round container, among fixed bodies and with an axle."""

import math

import h5py
import numpy as np
import pytest
from result_files import datasets, differing

BALL = """
box = {container = "sphere", size = 10.0}
species.gas = {shape = "sphere", count = 60}
run = {time = 600.0, equilibration = 20.0}
"""
CIRCLE = """
box = {dimensions = 2, container = "circle", size = 24.0}
species.gas = {shape = "sphere", count = 40, radius = 0.1}
impact.law = "rough"
walls.side = {law = "rough", temperature = 1.0, angular_velocity = 0.15}
run.time = 8000.0
observe.profile_bins = 6
"""
VANE = """
box = {dimensions = 2, size = 14.0, boundary = "periodic"}
species.gas = {shape = "sphere", count = 30}
species.vane = {shape = "capsule", length = 4.0, mass = 3.0, axle = true}
body = [{species = "vane", position = [7.0, 7.0], axis = [1.0, 0.0]}]
run.time = 3000.0
"""
EVERYTHING = """
box = {container = "cylinder", size = [11.0, 11.0, 7.0], gravity = [0.0, 0.0, -0.3]}
species.gas = {shape = "rotor", count = 30, size_spread = {kind = "uniform", width = 0.1}}
species.blade = {shape = "capsule", length = 3.0, fixed = true}
species.post = {shape = "sphere", radius = 1.0, fixed = true}
species.vane = {shape = "rotor", axle = [0.0, 0.0, 1.0]}
body = [
  {species = "blade", position = [5.5, 5.5, 1.0], axis = [1, 0, 0], angular_velocity = [0, 0, 1]},
  {species = "post", position = [9.5, 5.5, 0.5]},
  {species = "vane", position = [3.0, 5.5, 3.0], axis = [1, 0, 0]}]
impact = {law = "rough", restitution = 0.9}
walls.side = {law = "rough", angular_velocity = -0.2}
output = {sample_interval = 1.0, snapshot_interval = 4.0}
observe.profiles = true
observe.correlations = true
observe.impact_log = true
observe.pair_distribution = true
observe.structure = true
observe.transport = true
"""


def analysed(rotorgas, config, *settings, **options):
    path = rotorgas.simulate(config, *settings, **options)
    return rotorgas.json("analyze", path, "--json"), datasets(path)


def assert_near(estimate, value, most_error):
    assert abs(estimate["mean"] - value) < 4 * estimate["error"] < 4 * most_error


@pytest.mark.parametrize("shape", ["sphere", "rotor"])
def test_a_smooth_sphere_keeps_its_angular_momentum(rotorgas, shape):
    summary, data = analysed(rotorgas, BALL, f"species.gas.shape={shape}", "run.time=100")
    assert np.abs(data["container/angular_momentum"]).max() < 1e-10
    terms = 60 * (3 if shape == "sphere" else 5) - 3
    assert data["series/temperature"] == pytest.approx(2 * data["series/energy"] / terms)
    assert summary["volume"] == pytest.approx(4 / 3 * math.pi * 5**3)


def test_the_force_on_a_sphere_obeys_the_virial_theorem(rotorgas):
    summary, data = analysed(rotorgas, BALL, "observe.profiles=true")
    force = summary["wall_pressure"]["side"]["mean"] * 4 * math.pi * 5**2
    # What is left is the change of the sum of m r.v, over the span.
    assert 4.5 * force == pytest.approx(3 * summary["volume"] * summary["pressure"]["mean"], 1e-3)
    contact = summary["contact_density"]["side"]
    assert_near(contact, contact["theory"], 0.1 * contact["theory"])
    shells = np.diff(4 / 3 * math.pi * data["profiles/r/edges"]**3)
    assert data["profiles/r/gas/density"] @ shells == pytest.approx(60)


def test_few_bodies_that_swirl_take_the_temperature_of_a_smooth_wall(rotorgas):
    summary, data = analysed(rotorgas, """
        box = {container = "sphere", size = 6.0}
        species.gas.shape = "rotor"
        body = [{species = "gas", position = [1.5, 3, 3], velocity = [0, 3, 0], axis = [0, 0, 1]},
                {species = "gas", position = [4.5, 3, 3], velocity = [0, -3, 1], axis = [0, 1, 0]}]
        walls.temperature = 0.5
        run.time = 20000.0""")
    momentum = data["container/angular_momentum"]
    assert momentum == pytest.approx(np.broadcast_to([0, -1.5, -9], momentum.shape), abs=1e-10)
    for mode in ("translational", "rotational"):
        assert_near(summary["species"]["gas"][f"{mode}_temperature"], 0.5, 0.025)


def test_a_turning_wall_brings_a_thin_gas_to_a_rigid_rotation(rotorgas):
    summary, data = analysed(rotorgas, CIRCLE)
    assert summary["temperature"]["theory"] == 1
    assert_near(summary["temperature"], 1, 0.02)
    assert_near(summary["wall_torque"]["z"], 0, 0.05)
    assert summary["energy_drift"] < 1e-11
    # With a = m w^2 / 2kT, the bodies within r go as exp(a r^2) - 1.
    radii = np.minimum(data["profiles/r/edges"], 11.9)
    within = np.exp(0.15**2 / 2 * radii**2)
    density = 40 * np.diff(within) / (within[-1] - 1) / np.diff(np.pi * data["profiles/r/edges"]**2)
    found, errors = data["profiles/r/gas/density"], data["profiles/r/gas/density_error"]
    assert (np.abs(found - density) < 4 * errors).all() and errors[-1] < 0.02 * density[-1]
    flow, errors = (data[f"profiles/r/gas/velocity{part}"][-1, 1] for part in ("", "_error"))
    assert abs(flow - 0.15 * 11.03) < 4 * errors < 0.15


@pytest.mark.parametrize("turning", [0, 0.15])
def test_discs_that_only_the_wall_grips_keep_rolling_round_it(rotorgas, turning):
    summary, _ = analysed(rotorgas, CIRCLE, "impact.law=smooth", "species.gas.count=8",
                          "run.time=100000", f"walls.side.angular_velocity={turning}")
    for mode in ("translational", "rotational"):
        assert_near(summary["species"]["gas"][f"{mode}_temperature"], 1, 0.03)


POST = """
box = {container = "sphere", size = 8.0}
species.gas = {shape = "sphere", count = 4}
species.post = {shape = "sphere", radius = 1.5, fixed = true}
body = [{species = "post", position = [4, 4, 4], angular_velocity = [0, 0, 0.6]}]
walls.temperature = 1.0
run.time = 40000.0
"""
BLADE = 'species.post={shape = "capsule", length = 3.0, fixed = true}'
ROUGH_POST = 'impact.pair=[{species = ["gas", "post"], law = "rough"}]'


def post_with(keys):
    return f'body=[{{species = "post", position = [4, 4, 4], {keys}}}]'


@pytest.mark.parametrize("config, settings", [
    (CIRCLE, ["impact.law=smooth", "species.gas.count=5", "run.time=200000",
              'species.gas.size_spread={kind = "uniform", width = 0.3}']),
    (BALL, ["species.gas.count=2", 'species.small={shape = "sphere", count = 2, radius = 0.3}',
            'walls.side={law = "rough", temperature = 1.0}', "run.time=100000"]),
    (POST, [ROUGH_POST]),
    (POST, [ROUGH_POST, "species.post.fixed=false", "species.post.axle=[0, 0, 1]"]),
    (POST, [BLADE, post_with("axis = [1, 0, 0], angular_velocity = [0, 0, 0.6]")]),
    (POST, [BLADE, post_with("axis = [1, 0, 0], angular_velocity = [0, 0.3, 0.4]")]),
    (POST, [BLADE, post_with("axis = [1, 0, 0], angular_velocity = [0, 0, 0.6]"),
            "box.container=cylinder", "box.gravity=[0, 0, -0.1]"]),
    (POST, ["species.gas.shape=rotor", "impact.law=rough", "walls.side.law=rough",
            "walls.side.angular_velocity=0.6"]),
], ids=["spread", "mixture", "post", "axle", "blade", "tilted", "cylinder", "wall_and_post"])
def test_a_few_bodies_that_roll_or_turn_along_have_the_temperature_of_the_wall(
        rotorgas, config, settings):
    summary, _ = analysed(rotorgas, config, *settings)
    assert summary["temperature"]["theory"] == 1
    assert_near(summary["temperature"], 1, 0.025)
    assert_near(summary["species"]["gas"]["translational_temperature"], 1, 0.035)


def test_a_flow_too_fine_to_be_learnt_is_not_given_as_heat(rotorgas):
    # Wide rough posts whirl what hits them, and the rough walls stop that.
    summary, _ = analysed(rotorgas, """
        box = {dimensions = 2, size = 10.0}
        species.gas = {shape = "sphere", count = 20, radius = 0.3}
        species.post = {shape = "sphere", radius = 1.8, fixed = true}
        body = [{species = "post", position = [2.8, 5], angular_velocity = 3.0},
                {species = "post", position = [7.2, 5], angular_velocity = -3.0}]
        impact = {law = "rough", restitution = 0.8}
        walls = {law = "rough", temperature = 1.0}
        run.time = 2000.0""")
    assert "too fine" in summary["temperature"]["reason"]
    assert summary["power"]["fixed"]["mean"] > 0


def test_the_loads_of_a_turning_gas_wait_for_a_heavy_body_to_find_its_place(rotorgas):
    summary, _ = analysed(rotorgas, BALL.replace(", equilibration = 20.0", ""),
                          "species.gas.shape=rotor", "run.time=400", "box.size=13",
                          'species.ball={shape = "sphere", count = 1, mass = 170.0}',
                          'walls.side={law = "rough", temperature = 1.0, angular_velocity = 0.03}')
    for estimate in (summary["angular_momentum"], summary["wall_pressure"]["side"]):
        assert "too short for ball to roam" in estimate["reason"]


def test_a_given_spin_swirls_the_gas_in_a_first_stage_too(rotorgas):
    summary, _ = analysed(rotorgas, """
        box = {container = "sphere", size = 8.0}
        species.gas = {shape = "sphere", count = 10}
        species.post = {shape = "capsule", length = 3.0, axle = [0, 0, 1]}
        stage = [{time = 1000.0}, {time = 1.0}]""",
                          post_with("axis = [1, 0, 0], angular_velocity = [0, 0, 5]"))
    first = summary["stages"][0]
    assert first["temperature"]["error"] > 1e-8
    assert first["species"]["post"]["mean_spin"].get("theory") is None


def test_slanting_gravity_leaves_the_shear_stress_without_a_theory(rotorgas):
    for gravity, theory in (([0, 0, -0.4], 0), ([0.3, 0, -0.4], None)):
        summary, _ = analysed(rotorgas, BALL, f"box.gravity={gravity}", "walls.temperature=1",
                              "run.time=100", name=str(theory))
        assert summary["pressure_tensor"]["xz"].get("theory") == theory


def test_an_axle_in_an_elastic_gas_has_its_temperature_and_no_mean_spin(rotorgas):
    summary, _ = analysed(rotorgas, VANE, "run.time=15000")
    vane = summary["species"]["vane"]
    assert_near(vane["rotational_temperature"], summary["temperature"]["mean"], 0.1)
    assert_near(vane["mean_spin"], 0, 0.02)
    assert "translational_temperature" not in vane


def test_the_angle_is_that_of_the_frames_at_any_sample_interval(rotorgas):
    angles = []
    for interval in (0.25, 50):
        _, data = analysed(rotorgas, VANE, "run.time=200", f"output.sample_interval={interval}",
                           "output.snapshot_interval=0.25", "thermostat.rate=0.2", name=interval)
        angles.append(data["series/vane/angle"][:, 0])
    axis = data["bodies/vane/axis"][:, 0]
    assert angles[0] == pytest.approx(np.unwrap(np.arctan2(axis[:, 1], axis[:, 0])), abs=1e-9)
    assert angles[1] == pytest.approx(angles[0][::200], abs=1e-9)


def test_the_mean_spin_of_an_axle_is_no_heat(rotorgas):
    # The vane's mean spin holds several kT.
    summary, _ = analysed(rotorgas, VANE, "box.boundary=wall", "box.container=circle",
                          "species.vane.mass=100", "impact.law=rough", "walls.law=rough",
                          "walls.temperature=1", "walls.side.angular_velocity=0.2",
                          "run.time=15000")
    vane = summary["species"]["vane"]
    assert_near(vane["mean_spin"], 0.2, 0.01)
    assert_near(vane["rotational_temperature"], 1, 0.15)


def test_an_axle_that_the_gas_cannot_turn_has_no_mean_spin(rotorgas):
    summary, _ = analysed(rotorgas, """
        box = {size = 7.0, boundary = "periodic"}
        species.gas = {shape = "sphere", count = 20}
        species.spindle = {shape = "capsule", length = 2.0, axle = [0, 0, 1]}
        run.time = 300.0
        [[body]]
        species = "spindle"
        position = [3, 3, 3]
        axis = [0, 0, 1]
        angular_velocity = [0, 0, 1]""")
    assert "too few impacts" in summary["species"]["spindle"]["mean_spin"]["reason"]


def test_fixed_bodies_carry_the_weight_of_a_gas(rotorgas):
    summary, data = analysed(rotorgas, """
        box = {dimensions = 2, size = 20.0, boundary = "periodic", gravity = [0.0, -0.2]}
        species.gas = {shape = "sphere", count = 40}
        species.peg = {shape = "sphere", count = 12, radius = 1.0, fixed = true}
        impact.restitution = 0.9
        run = {time = 1000.0, equilibration = 100.0}
        output.sample_interval = 10.0""")
    assert (summary["bodies"], summary["fixed_bodies"]) == (40, 12)
    assert summary["volume"] == pytest.approx(400 - 12 * math.pi)
    peg = summary["species"]["peg"]
    assert peg["force"]["y"]["mean"] == pytest.approx(-40 * 0.2, 0.01)
    assert peg["torque"]["z"]["mean"] == 0
    assert "translational_temperature" not in peg
    momentum = data["bodies/gas/velocity"].sum(axis=1)
    assert (data["series/peg/force"].sum(axis=0) * 10
            == pytest.approx(momentum[0] - momentum[-1] + [0, -8000, 0], abs=1e-7))


def test_beside_a_large_obstacle_the_pressure_is_that_of_the_bulk(rotorgas):
    summary, _ = analysed(rotorgas, """
        box = {dimensions = 2, size = 30.0, boundary = "periodic"}
        species.gas = {shape = "sphere", count = 100, radius = 0.001}
        species.rock = {shape = "sphere", radius = 10.0, fixed = true}
        body = [{species = "rock", position = [15.0, 15.0]}]
        run.time = 300.0""")
    assert "too seldom" in summary["species"]["gas"]["kurtosis"]["reason"]
    density = 100 / (900 - math.pi * 10.001**2)
    assert summary["pressure"]["mean"] == pytest.approx(density, 1e-3)


@pytest.mark.parametrize("shape", ["sphere", "capsule"])
def test_a_thin_gas_among_fixed_bodies_has_no_structure(rotorgas, shape):
    _, data = analysed(rotorgas, """
        box = {dimensions = 2, container = "circle", size = 60.0}
        species.gas = {shape = "sphere", count = 40}
        species.rock = {shape = "sphere", radius = 15.0, fixed = true}
        body = [{species = "rock", position = [25.0, 30.0]}]
        run = {time = 30000.0, equilibration = 0.0}
        observe.pair_distribution = true""", f"species.gas.shape={shape}")
    for name in ("centres", "ends"):
        found, errors = (data[f"pair_distribution/{name}{part}"][-40:] for part in ("", "_error"))
        error = np.linalg.norm(errors) / 40
        assert abs(found.mean() - 1) < 4 * error < 0.15  # the rock alone would add a third


def test_a_lone_body_among_fixed_ones_has_its_mean_free_path_and_diffuses(rotorgas):
    summary, _ = analysed(rotorgas, """
        box = {dimensions = 2, size = [3.0, 3.0], boundary = "periodic"}
        species.gas = {shape = "sphere", radius = 0.3}
        species.post = {shape = "sphere", radius = 0.9, fixed = true}
        species.stud = {shape = "sphere", radius = 0.3, fixed = true}
        body = [{species = "gas", position = [1.5, 0.1], velocity = [1.2, 1.6]},
                {species = "post", position = [1.5, 1.5]}, {species = "stud", position = [0, 0]}]
        run.time = 20000.0
        observe.correlations = true""")
    path = (9 - math.pi * (1.2**2 + 0.6**2)) / (2 * (1.2 + 0.6))
    assert_near(summary["species"]["gas"]["impact_rate"], 2 / path, 0.02)
    diffusion = summary["species"]["gas"]["diffusion"]
    assert diffusion["mean"] > 4 * diffusion["error"]


def test_the_work_of_a_stirrer_is_its_torque_times_its_turning(rotorgas):
    summary, data = analysed(rotorgas, EVERYTHING, "run.time=200", "run.equilibration=20")
    assert summary["energy_drift"] < 1e-11 and summary["deepest_overlap"] < 1e-9
    assert summary["power"]["fixed"]["mean"] > 0
    assert summary["power"]["fixed"]["mean"] == pytest.approx(
        -summary["species"]["blade"]["torque"]["z"]["mean"])
    assert summary["power"]["side"]["mean"] == pytest.approx(
        0.2 * summary["wall_torque"]["z"]["mean"])
    assert {name.split("/")[1] for name in data if name.startswith("profiles/")} == {"r", "z"}
    on_fixed = data["impact_log/bodies"][data["impact_log/kind"] == 3]
    assert set(on_fixed[:, 1]) == {0, 31}
    with h5py.File(rotorgas.folder / "run.h5md") as file:
        assert file["particles/trajectory/box"].attrs["container"] == b"cylinder"


def test_an_extended_run_on_two_threads_is_the_unbroken_one(rotorgas):
    whole = rotorgas.simulate(EVERYTHING, "run.time=24", name="whole")
    part = rotorgas.simulate(EVERYTHING, "run.time=12", name="part")
    rotorgas("run", "part.toml", "-o", part, "--resume", "--quiet", "--threads", 2, "--set",
             "run.time=24")
    assert differing(whole, part) == []


def test_the_angle_and_the_energy_balance_run_on_through_stages(rotorgas):
    summary, data = analysed(rotorgas, EVERYTHING + """
        [[stage]]
        time = 8.0
        [[stage]]
        time = 8.0
        temperature = 3.0
        set = {"walls.side.angular_velocity" = 0.0}""")
    axis = data["bodies/vane/axis"][:, 0]
    turned = np.exp(1j * data["series/vane/angle"][::4, 0])
    assert turned == pytest.approx(axis[:, 0] + 1j * axis[:, 1], abs=1e-9)
    assert len(data["container/angular_momentum"]) == 17 and summary["energy_drift"] < 1e-11


def test_an_ensemble_averages_them_alike_in_packs_and_in_files(rotorgas):
    rotorgas.write("study.toml", EVERYTHING + """
        run = {time = 8.0, equilibration = 2.0}
        ensemble.replicas = 4""")
    tables = []
    for files in (0, 4):
        rotorgas("ensemble", "study.toml", "-o", files, "--quiet", "--set",
                 f"ensemble.run_files={files}")
        tables.append(rotorgas("analyze", files, "--csv").stdout)
    assert tables[0] == tables[1]
    for name in ("wall_pressure.side", "species.post.force.z", "species.vane.mean_spin"):
        assert f",{name}.error," in tables[0]


def test_each_new_estimate_can_be_a_target(rotorgas):
    config = EVERYTHING + """
        run.target = {wall_pressure.side = 0.2, species.blade.torque.z = 0.3, power.fixed = 0.3}"""
    assert analysed(rotorgas, config, "observe.impact_log=false")[0]["target_met"]
    rotorgas.write("none.toml", BALL)
    refusal = rotorgas("check", "none.toml", "--set", "run.target.species.gas.mean_spin=0.1",
                       status=2)
    assert "needs a species on an axle" in refusal.stderr
