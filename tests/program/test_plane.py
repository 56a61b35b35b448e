"""Flat bodies, against geometry and mechanics worked out from the frames."""

import math
import re
import tomllib

import numpy as np
import pytest
from conftest import import_package
from result_files import Gas, datasets, differing

CHANNEL = """
box = {size = [16.0, 18.0], boundary = ["periodic", "wall"]}
species.rotor = {shape = "rotor", count = 40, end_mass = [0.7, 0.4]}
species.disc = {shape = "sphere", count = 30, mass = 2.0}
run.time = 12.0
output = {sample_interval = 2.0, snapshot_interval = 2.0}
"""
DISCS = """
box = {dimensions = 2, packing_fraction = 0.5, boundary = "periodic"}
species.disc = {shape = "sphere", count = 224}
run = {time = 100.0, equilibration = 5.0}
"""
BENT = ("shape='cluster', spheres=[{position=[0, 0]}, {position=[0.8, 0.3], radius=0.3}, "
        "{position=[-0.4, 0.6], mass=0.5}]")
LINE = "shape='cluster', spheres=[{position=[0, 0]}, {position=[0.3, 0.4]}, {position=[0.9, 1.2]}]"
ROD = "shape='capsule', length=2.0"
SHAPES = [f"species.bent={{{BENT}, count=8}}", f"species.line={{{LINE}, count=6}}",
          f"species.rod={{{ROD}, count=8}}", "species.rotor.count=8", "species.disc.count=9"]
BULK = ["box.boundary=periodic"]
ROUGH = ["impact.law=rough", "impact.restitution=0.9"]
GASES = {
    "smooth": ["initial.velocities=equal-speed", "species.disc.count=31"],
    "closed": ["box.boundary=wall", "impact.law=sticky", "impact.stickiness=0.3"],
    "Coulomb, point ends": [*ROUGH, "impact.friction=0.2", "species.rotor.ends=point"],
    "shaken hot": [*ROUGH, "box.gravity=[0, -0.7]", "walls.y_low.amplitude=0.5",
                   "walls.y_low.frequency=0.25", "walls.y_low.temperature=0.5",
                   "walls.y_low.law=rough"],
    "Couette": [*ROUGH, "walls.law=rough", "walls.y_high.velocity=[1, 0]"],
    "noise": [*BULK, *ROUGH, "thermostat={kind='noise', strength=0.4, rate=5}"],
    "shear and Andersen": [*BULK, *ROUGH, "box.shear_rate=0.6", "thermostat.rate=0.5"],
}
ALL_SEEN = ["observe={profile_bins=6, correlations=true, pair_distribution=true, structure=true, "
            "transport=true}"]


def near(estimate, reference, share=0):
    return abs(estimate["mean"] - reference) < 4 * estimate["error"] + share * reference


@pytest.mark.parametrize("shapes", [[], SHAPES], ids=["rotors", "shapes"])
@pytest.mark.parametrize("name", GASES)
def test_a_gas_stays_flat_and_threads_and_resuming_change_no_bit(rotorgas, name, shapes):
    settings = [*GASES[name], *shapes, *ALL_SEEN]
    whole = rotorgas.simulate(CHANNEL, *settings)
    result = rotorgas.json("analyze", whole, "--json")
    assert result["impacts"] > (100 if shapes else 300) and "thermal_conductivity" not in result
    assert result["energy_drift"] < 1e-11 and result["deepest_overlap"] < 1e-11
    gas = Gas(whole)
    assert "shear" in name or gas.deepest_overlap(gas.frames - 1) < 1e-11  # Gas slides no image
    for species in result["species"]:
        assert species == "disc" or not gas.of(species, "axis")[..., 2].any()
        assert not gas.of(species, "angular_velocity")[..., :2].any()
        for vector in ("position", "velocity", "image"):
            assert not gas.of(species, vector)[..., 2].any()

    parts = rotorgas.simulate(CHANNEL, *settings, "run.time=6", "run.tiles=4", name="parts",
                              threads=2)
    rotorgas("run", "parts.toml", "-o", parts, "--resume", "--quiet",
             *(f"--set={setting}" for setting in [*settings, "run.tiles=4"]))
    assert set(differing(whole, parts)) <= {"parameters/config"}


@pytest.mark.parametrize("bath", [
    [], ["thermostat.rate=0.5"], ["walls.law=rough", "walls.temperature=1"]])
def test_equipartition_with_the_moments_of_discs(rotorgas, bath):
    run = rotorgas.simulate(CHANNEL, *bath, "impact.law=rough", "run.time=1000",
                            "output.snapshot_interval=5")
    gas = Gas(run)
    rotor = 0.7 * 0.4 / 1.1 + 1.1 * 0.5**2 / 2
    for name, mass, moment in (("rotor", 1.1, rotor), ("disc", 2, 2 * 0.5**2 / 2)):
        for terms in (mass * gas.of(name, "velocity")[..., :2]**2,
                      moment * gas.of(name, "angular_velocity")[..., 2:]**2):
            blocks = terms[1:].reshape(10, -1).mean(axis=1)
            assert near({"mean": blocks.mean(), "error": blocks.std(ddof=1) / 10**0.5}, 1, 0.01)
    for kind in rotorgas.json("analyze", run, "--json")["species"].values():
        assert near(kind["translational_temperature"], 1)
        assert near(kind["rotational_temperature"], 1)


def rod_by_quadrature():
    """The area of ROD, and the mean square distance of its points from its centre."""
    x, y = np.meshgrid(*[(np.arange(2000) + 0.5) / 500 - 2] * 2)
    inside = np.hypot(np.maximum(abs(x) - 1, 0), y) < 0.5
    return 16 * inside.mean(), (x**2 + y**2)[inside].mean()


@pytest.mark.parametrize("bath", [[], ["thermostat.rate=0.5"]])
def test_equipartition_with_the_moments_of_flat_shapes(rotorgas, bath):
    run = rotorgas.simulate(CHANNEL, *SHAPES, *bath, "run.time=2000", "output.snapshot_interval=5",
                            "species.line.inertia=0.7")
    places, masses = np.array([[0, 0], [0.8, 0.3], [-0.4, 0.6]]), np.array([1, 1, 0.5])
    arms = places - masses @ places / masses.sum()
    bent = masses @ ((arms**2).sum(axis=1) + np.array([0.5, 0.3, 0.5])**2 / 2)
    for name, moment in (("bent", bent), ("line", 0.7), ("rod", rod_by_quadrature()[1])):
        terms = moment * Gas(run).of(name, "angular_velocity")[1:, :, 2]**2
        blocks = terms.reshape(10, -1).mean(axis=1)
        assert near({"mean": blocks.mean(), "error": blocks.std(ddof=1) / 10**0.5}, 1, 0.01)


def test_thin_flat_rods_have_the_second_virial_coefficient_of_a_convex_figure(rotorgas):
    run = rotorgas.simulate(DISCS, f"species.disc={{{ROD}, count=224}}",
                            "box.packing_fraction=0.01", "run.time=20000")
    z = rotorgas.json("analyze", run, "--json")["compressibility"]
    area = rod_by_quadrature()[0]
    # B2 is the area plus the squared perimeter over 4 pi. B3 adds about 2% to Z - 1 here.
    excess = 0.01 * (1 + (4 + math.pi)**2 / (4 * math.pi * area))
    assert near({"mean": z["mean"] - 1, "error": z["error"]}, 1.02 * excess, 0.01)
    assert z.get("theory") is None


def test_hard_discs_follow_their_equation_of_state(rotorgas):
    run = rotorgas.simulate(DISCS, "observe.pair_distribution=true")
    result = rotorgas.json("analyze", run, "--json")
    z, rate = result["compressibility"], result["species"]["disc"]["impact_rate"]
    assert z["theory"] == pytest.approx(4.1064, abs=2e-4) and near(z, z["theory"], 1 / 224)
    assert near(rate, rate["theory"], 1 / 224)
    assert result["pressure"]["mean"] == pytest.approx(z["mean"] * 2 / math.pi)
    assert sorted(result["pressure_tensor"]) == ["xx", "xy", "yy"]
    g = datasets(run)["pair_distribution/centres"]
    # Z - 1 is 2 y g at contact, where bin 50 begins.
    assert not g[:50].any() and 1.5 * g[50] - 0.5 * g[51] == pytest.approx(z["mean"] - 1, rel=0.05)


def test_the_pairs_of_a_thin_gas_between_walls_are_even(rotorgas):
    run = rotorgas.simulate(DISCS, "box.packing_fraction=0.01", "box.boundary=wall",
                            "run.time=8000", "observe.pair_distribution=true")
    assert datasets(run)["pair_distribution/centres"][100:].mean() == pytest.approx(1, abs=0.03)


def test_the_packing_fraction_counts_the_union_of_a_rotors_discs(rotorgas):
    printed = rotorgas("check", rotorgas.write("a.toml", DISCS), "--set", "species.disc={shape="
                       "'rotor', count=10, end_radius=[0.6, 0.35], bond_length=0.7}").stdout
    x, y = np.meshgrid(*[(np.arange(1500) + 0.5) / 750 - 0.8] * 2)
    area = np.mean((np.hypot(x, y) < 0.6) | (np.hypot(x - 0.7, y) < 0.35)) * 4
    assert math.prod(tomllib.loads(printed)["box"]["size"]) == pytest.approx(20 * area, rel=5e-4)


def test_the_packing_fraction_counts_a_ring_of_discs_without_its_hole(rotorgas):
    discs = [(0, 0, 0.5), (0.9, 0, 0.45), (0.9, 0.9, 0.5), (0, 0.9, 0.45), (0.1, 0.1, 0.2)]
    spheres = ", ".join(f"{{position=[{x}, {y}], radius={r}}}" for x, y, r in discs)
    printed = rotorgas("check", rotorgas.write("a.toml", DISCS), "--set",
                       f"species.disc={{shape='cluster', count=10, spheres=[{spheres}]}}").stdout
    x, y = np.meshgrid(*[(np.arange(1500) + 0.5) / 750 - 0.55] * 2)
    area = 4 * np.any([np.hypot(x - a, y - b) < r for a, b, r in discs], axis=0).mean()
    assert math.prod(tomllib.loads(printed)["box"]["size"]) == pytest.approx(20 * area, rel=5e-4)


@pytest.mark.parametrize("settings, order", [
    *(([f"species.disc={{{shape}, count=224}}", "box.packing_fraction=0.6", *start], None)
      for shape in (BENT, LINE, ROD) for start in ([], ["initial.lattice=hexagonal"])),
    (["initial.lattice=hexagonal", "box.packing_fraction=0.9"], 1),
    (["initial.lattice=hexagonal", "box.packing_fraction=0.85", "species.disc.shape=rotor"], None),
    (["initial.lattice=square", "box.packing_fraction=0.75", "box.boundary=wall"], None),
    (["box.packing_fraction=0.7", "species.disc.shape=rotor"], None),
    (["box.packing_fraction=0.78"], None)])
def test_dense_starts(rotorgas, settings, order):
    run = rotorgas.simulate(DISCS, *settings, "run={time=0.05, equilibration=0}",
                            "observe.structure=true")
    assert rotorgas.json("analyze", run, "--json")["deepest_overlap"] < 1e-11
    assert not Gas(run).of("disc", "position")[..., 2].any()
    assert order is None or datasets(run)["structure/bond_order"][0] == pytest.approx(order)


def test_the_unit_of_time_is_the_mean_free_time(rotorgas):
    run = rotorgas.simulate(DISCS, "run={time=100, equilibration=0, time_unit='mean_free_time'}")
    assert rotorgas.json("analyze", run, "--json")["impacts"] == pytest.approx(11200, rel=0.03)


@pytest.mark.parametrize("source", ["run.h5md", "a.csv", "a.xyz", "a.gsd"])
def test_a_run_starts_from_what_another_wrote(rotorgas, source):
    first = rotorgas.simulate(CHANNEL, *SHAPES)
    if source != first.name:
        rotorgas("export", first, "-o", source)
    second = rotorgas.simulate(CHANNEL, *SHAPES, f"initial.from={source}", name="second")
    for species in ("disc", "rotor", "bent", "line", "rod"):
        for vector in ("position", "velocity", "angular_velocity"):
            np.testing.assert_allclose(Gas(second).of(species, vector)[0],
                                       Gas(first).of(species, vector)[-1], atol=1e-5)


def test_a_table_needs_no_z_and_may_not_leave_the_plane(rotorgas):
    rotorgas.write("a.csv", "species,x,y,vx,vy,ax,ay,wz\nrotor,3,3,1,0,0,2,0.5\ndisc,8,8,0,1,,,\n")
    config = rotorgas.write("a.toml", re.sub(r"count = \d+, ", "", CHANNEL))
    gas = Gas(rotorgas.simulate(config, "initial.from=a.csv"))
    assert gas.of("rotor", "angular_velocity")[0].tolist() == [[0, 0, 0.5]]
    rotorgas.write("a.csv", "species,x,y,z,vx,vy,vz\ndisc,8,8,0,0,1,0.1\n")
    assert "leaves the plane" in rotorgas("check", config, "--set=initial.from=a.csv",
                                          status=2).stderr


@pytest.mark.parametrize("setting, words", [
    ("species.disc={shape='cluster', count=3, spheres=[{position=[0, 0, 1]}]}", "z = 0"),
    (f"species.disc={{{BENT}, count=3, inertia=[[1, 0, 0], [0, 1, 0], [0, 0, 2]]}}",
     "one number in a plane"),
    ("initial.lattice=fcc", '"hexagonal"'),
    ("box.gravity=[0, 0, -1]", "box.gravity"),
    ("box.dimensions=3", "box.size"),
    ("box.dimensions=1", "box.dimensions"),
    ("species.rotor.inertia=[0.3, 0.1]", "one number in a plane"),
    ("walls.z_low.temperature=1", "only x and y")])
def test_refusals(rotorgas, setting, words):
    config = rotorgas.write("a.toml", CHANNEL)
    assert words in rotorgas("check", config, "--set", setting, status=2).stderr


def test_a_sweep_over_the_dimensions(rotorgas):
    config = rotorgas.write("a.toml", DISCS + '[sweep]\n"box.dimensions" = [2, 3]\n')
    rotorgas("ensemble", config, "-o", "out", "--quiet", "--threads=1",
             "--set=box.packing_fraction=0.2", "--set=run.time=10")
    points = rotorgas.json("analyze", "out", "--json")["points"]
    assert [point["compressibility"]["theory"] for point in points] == pytest.approx(
        [1.570, 2.406], abs=0.005)  # by Henderson, and by Carnahan and Starling


def test_python_steps_a_plane_and_keeps_bodies_in_it():
    package = import_package()
    simulation = package.Simulation(tomllib.loads(CHANNEL))
    simulation.advance_to(2.0)
    velocity = simulation.bodies("disc").velocity.copy()
    assert velocity[:, :2].all() and not velocity[:, 2].any()
    velocity[0, 2] = 1
    with pytest.raises(package.InputError, match="leaves the plane"):
        simulation.set_velocities("disc", velocity)


@pytest.mark.parametrize("shape", ["shape='rotor'", ROD])
def test_bodies_that_lie_across_each_other_are_fitted(rotorgas, shape):
    config = rotorgas.folder / "crossed.toml"
    config.write_text(f"""
box = {{size = [12.0, 12.0], boundary = "periodic"}}
species.a = {{{shape}, count = 2}}
body = [{{species = "a", position = [6, 6], axis = [1, 0], velocity = [1, 0]}},
        {{species = "a", position = [6.03, 6.01], axis = [0.1, 1], velocity = [-1, 0]}}]
initial.fit = true
run.time = 1.0
""")
    assert rotorgas.json("analyze", rotorgas.simulate(config), "--json")["deepest_overlap"] < 1e-9
