"""Clusters and capsules, as a user meets them."""

import tomllib

import gsd.hoomd
import numpy as np
import pytest
from result_files import Gas

BENT = ("{shape = 'cluster', count = 30, spheres = [{position = [0, 0, 0]}, "
        "{position = [0.8, 0.6, 0], radius = 0.3}, {position = [-0.7, 0.5, 0.1], mass = 0.2}]}")
LINE = ("{shape = 'cluster', count = 30, spheres = [{position = [0, 0, 0]}, "
        "{position = [0.5, 0.5, 0]}, {position = [1, 1, 0]}]}")
MIXED = f"""
box = {{packing_fraction = 0.3, boundary = ["periodic", "periodic", "wall"]}}
species.bent = {BENT}
species.line = {LINE}
species.rod = {{shape = "capsule", count = 30, length = 2.0}}
species.rotor = {{shape = "rotor", count = 10}}
species.ball = {{shape = "sphere", count = 10}}
observe = {{pair_distribution = true, correlations = true, profiles = true}}
run.time = 3.0
output.snapshot_interval = 0.5
"""


def scene(species, turned):
    """Eight bodies in a small box, each with `turned` among its keys."""
    random = np.random.default_rng(1)
    text = f"box.size = 4.4\nspecies.a = {species}\nrun.time = 2.5\n"
    for corner in np.ndindex(2, 2, 2):
        velocity, spin = random.normal(size=(2, 3)).tolist()
        text += (f"[[body]]\nposition = {[1.1 + 2.2 * k for k in corner]}\n{turned}\n"
                 f"velocity = {velocity}\nangular_velocity = {spin}\n")
    return text


@pytest.mark.parametrize("law", ["smooth", "rough"])
@pytest.mark.parametrize("plain, plain_turn, other, other_turn", [
    ("{shape = 'rotor', end_radius = [0.5, 0.4], end_mass = [0.7, 0.4]}", "axis = [0, 1, 0]",
     "{shape = 'cluster', spheres = [{position = [3, 1, 1], radius = 0.5, mass = 0.7}, "
     "{position = [2, 1, 1], radius = 0.4, mass = 0.4}]}", "orientation = [2, 0, 0, 2]"),
    ("{shape = 'sphere', radius = 0.8}", "",
     "{shape = 'capsule', radius = 0.8, length = 0}", "axis = [0, 1, 0]")])
def test_a_simple_case_of_a_shape_moves_as_the_simple_shape(
        rotorgas, law, plain, plain_turn, other, other_turn):
    first, second = (Gas(rotorgas.simulate(scene(*case), f"impact.law={law}", name=name))
                     for name, case in (("a", (plain, plain_turn)), ("b", (other, other_turn))))
    assert first.data["series/impacts"][-1] == second.data["series/impacts"][-1] > 3
    for name in ("position", "velocity", "angular_velocity"):
        np.testing.assert_allclose(first.of("a", name)[-1], second.of("a", name)[-1], atol=1e-9)


@pytest.mark.parametrize("spin", ["[1, 1, 1]", "[1e-9, 1, 1e-9]"])
def test_a_free_top_with_a_given_tensor_keeps_its_energy_and_momentum(rotorgas, spin):
    gas = Gas(rotorgas.simulate(f"""
        box = {{size = 20, boundary = "periodic"}}
        run.time = 7e5
        output.snapshot_interval = 7e4
        body = [{{position = [1, 1, 1], angular_velocity = {spin}}}]
        [species.top]
        shape = "cluster"
        spheres = [{{position = [0, 0, 0]}}, {{position = [2, 1, 0]}}, {{position = [0, 1, 2]}}]
        inertia = [[1, 0, 0], [0, 2, 0], [0, 0, 3]]
        """))
    turns = np.array([gas.turns("top", frame)[0] for frame in range(gas.frames)])
    own = np.einsum("fji,fj->fi", turns, gas.of("top", "angular_velocity")[:, 0])
    energy = own**2 @ [1, 2, 3]
    momentum = np.einsum("fij,fj->fi", turns, own * [1, 2, 3])
    assert np.ptp(energy) < 1e-11 and np.ptp(momentum, axis=0).max() < 1e-11
    assert np.ptp(own[:, 1]) > 0.1


def test_parallel_rods_that_meet_side_on_exchange_their_velocities(rotorgas):
    gas = Gas(rotorgas.simulate("""
        box.size = 20
        species.rod = {shape = "capsule", length = 3}
        run.time = 2.0
        body = [{position = [10, 9, 10], axis = [1, 0, 0], velocity = [0, 1, 0]},
                {position = [10, 11, 10], axis = [-1, 0, 0]}]
        """))
    np.testing.assert_allclose(gas.of("rod", "velocity")[-1], [[0, 0, 0], [0, 1, 0]], atol=1e-12)
    np.testing.assert_allclose(gas.of("rod", "angular_velocity")[-1], 0, atol=1e-12)


@pytest.fixture(scope="module")
def mixed(module_rotorgas):
    return module_rotorgas.simulate(MIXED)


def test_a_mixture_of_all_shapes_keeps_its_energy_and_its_distance(mixed):
    gas = Gas(mixed)
    for frame in range(gas.frames):
        assert gas.deepest_overlap(frame) < 1e-9
        assert gas.energy(frame) == pytest.approx(gas.data["series/energy"][0], rel=1e-12)
    # Three terms for each body, less two for momentum, and then rotation's.
    assert gas.energy(0) == pytest.approx((3 * 110 - 2 + 3 * 30 + 2 * 70) / 2)


def test_the_trajectory_has_each_sphere_where_the_orientation_puts_it(mixed):
    gas = Gas(mixed)
    centres, velocities, _, _ = gas.ends(gas.frames - 1)
    for name, expected in (("position", centres), ("velocity", velocities)):
        np.testing.assert_allclose(gas.data[f"particles/trajectory/{name}/value"][-1], expected,
                                   atol=1e-5)
    assert len(gas.data["connectivity/bonds"]) == len(centres) - 110


@pytest.mark.parametrize("suffix", ["h5md", "csv", "xyz"])
def test_a_run_goes_on_from_another(module_rotorgas, mixed, suffix):
    source = mixed.with_suffix("." + suffix)
    if suffix != "h5md":
        module_rotorgas("export", mixed, "-o", source)
    first = Gas(mixed)
    second = Gas(module_rotorgas.simulate(MIXED, f"initial.from={source}", "run.time=0.5",
                                          name=f"after-{suffix}"))
    for before, after in zip(first.ends(first.frames - 1)[:2], second.ends(0)):
        np.testing.assert_allclose(before, after, atol=1e-9)


def test_in_gsd_a_capsules_bond_is_as_wide_as_its_caps(module_rotorgas, mixed):
    module_rotorgas("export", mixed, "-o", mixed.with_suffix(".gsd"))
    with gsd.hoomd.open(mixed.with_suffix(".gsd")) as frames:
        last = frames[-1]
    types = np.array(last.particles.types)[last.particles.typeid[last.bonds.group[:, 0]]]
    assert np.array_equal(last.log["bonds/Width"] == 1, types == "rod") and "rod" in types


def test_given_orientations_read_back_exactly(rotorgas):
    config = rotorgas.write("a.toml", scene(BENT.replace("count = 30,", ""),
                                            "orientation = [0.3, 0.1, -2, 0.7]"))
    printed = rotorgas("check", config, "--set", "box.size=9", "--set",
                       "species.a.spheres=[{position=[0,0,0]},{position=[0,0.3,0]}]").stdout
    assert tomllib.loads(printed)["body"][0]["orientation"] == [0.3, 0.1, -2, 0.7]
    again = rotorgas("check", rotorgas.write("b.toml", printed)).stdout
    assert tomllib.loads(again) == tomllib.loads(printed)


@pytest.mark.parametrize("start", ["", "initial.lattice = 'fcc'"])
@pytest.mark.parametrize("species, packing", [
    (BENT, 0.45), (LINE, 0.5), ("{shape = 'capsule', length = 5}", 0.45)])
def test_dense_starts(rotorgas, species, packing, start):
    gas = Gas(rotorgas.simulate(
        f"box = {{packing_fraction = {packing}, boundary = 'periodic'}}\nspecies.a = {species}\n"
        f"run.time = 0.05\n{start}", "species.a.count=144"))
    assert gas.deepest_overlap(0) < 1e-12 and gas.deepest_overlap(gas.frames - 1) < 1e-9


PAIR = "shape = 'cluster', spheres = [{position = [0, 0, 0]}, {position = [0, 0, 1]}]"


@pytest.mark.parametrize("keys, cause", [
    ("shape = 'cluster'", "spheres"),
    ("shape = 'cluster', spheres = []", "1 to 256 spheres"),
    ("shape = 'cluster', spheres = [" + "{position = [0, 0, 0]}," * 257 + "]", "not 257"),
    ("shape = 'cluster', spheres = [{radius = 1}]", "position"),
    ("shape = 'cluster', ends = 'point', spheres = [{position = [0, 0, 0]}]", "no inertia"),
    (PAIR + ", inertia = 0.3", "3 x 3"),
    (PAIR + ", inertia = [[1, 0.1, 0], [0, 1, 0], [0, 0, 1]]", "symmetric"),
    (PAIR + ", inertia = [[1, 0, 0], [0, 1, 0], [0, 0, 3]]", "sum of the others"),
    (PAIR + ", inertia = [[1, 2, 0], [2, 1, 0], [0, 0, 1]]", "more than 0"),
    (PAIR + ", radius = 1", "is for spheres and capsules"),
    ("shape = 'capsule', length = -1", "length"),
    ("shape = 'capsule', length = 1e6", "the limit is"),
    ("shape = 'capsule', length = 30", "own image"),
    ("shape = 'capsule', ends = 'point'", "is for rotors and clusters"),
    ("shape = 'rotor', length = 1", "is for capsules")], ids=lambda text: text[-30:])
def test_a_faulty_shape_is_refused_with_its_cause(rotorgas, keys, cause):
    config = rotorgas.write("a.toml", "box = {size = 20, boundary = 'periodic'}\nrun.time = 1\n"
                                      f"species.a = {{count = 3, {keys}}}")
    done = rotorgas("check", config, status=None)
    assert done.returncode == 2 and cause in done.stderr, done.stderr


def test_a_sphere_that_sticks_to_a_turning_rod_chatters_no_faster_than_the_guard_allows(rotorgas):
    """The sphere slides through the middle of the rod, where only Coriolis' term presses it on."""
    file = rotorgas.simulate("""
    box = {size = 60.0, boundary = "periodic"}
    species.ball.shape = "sphere"
    species.rod = {shape = "capsule", length = 4.0, mass = 1000.0}
    impact = {restitution = 0.0, contact_duration = 0.001}
    run.time = 0.5
    [[body]]
    species = "ball"
    position = [29.9, 31.001, 30.0]
    velocity = [20.0, -0.5, 0.0]
    [[body]]
    species = "rod"
    position = [30.0, 30.0, 30.0]
    axis = [1.0, 0.0, 0.0]
    angular_velocity = [0.0, 0.0, 0.02]
    """)
    assert 2 < rotorgas.json("analyze", file, "--json")["impacts"] < 0.1 / 0.001
