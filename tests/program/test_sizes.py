"""Bodies of many sizes in one species: their keys, their starts, and their files."""

import tomllib

import h5py
import numpy as np
import pytest
from packings import SHAPES, energies_of, least_gap, state_of
from scipy import stats
from starting import BARE, checked, config_of, refusal

SPREAD = 'size_spread = { kind = "uniform", width = 0.2 }'
THREE = """
box = { size = 10, boundary = "periodic" }
species.a.shape = "sphere"
run.time = 1
body = [{ position = [2, 2, 2], scale = 2, velocity = [1, 0, 0] }, { position = [5, 2, 2] },
        { position = [8, 8, 8], scale = 0.5 }]
"""


def gas(shape="sphere", packing=0.1, count=200, spread=SPREAD):
    return (f'run.time = 1e-4\n[box]\npacking_fraction = {packing}\nboundary = "periodic"\n'
            f"[species.a]\ncount = {count}\n{SHAPES[shape]}\n{spread}\n")


@pytest.mark.parametrize("kind, law", [
    ("uniform", stats.uniform(1 - 0.2 * 3**0.5, 0.4 * 3**0.5)),
    ("lognormal", stats.lognorm(np.log(1.04)**0.5, scale=1.04**-0.5))])
def test_scales_are_the_quantiles_of_their_law(rotorgas, kind, law):
    run = rotorgas.simulate(gas(count=1000), f"species.a.size_spread.kind={kind}")
    scale = state_of(run, "a")["scale"]
    assert np.sort(scale) == pytest.approx(law.ppf((np.arange(1000) + 0.5) / 1000), rel=1e-4)
    volume = np.prod(config_of(run)["box"]["size"])
    assert np.pi / 6 * (scale**3).sum() / volume == pytest.approx(0.1, rel=1e-12)


@pytest.mark.parametrize("boundary", ["periodic", "wall"])
@pytest.mark.parametrize("shape, packing", [
    ("sphere", 0.1), ("sphere", 0.55), ("rotor", 0.1), ("rotor", 0.52), ("capsule", 0.1),
    ("capsule", 0.45), ("bent", 0.1), ("bent", 0.45), ("rod", 0.02), ("rod", 0.13),
    ("chain", 0.02), ("chain", 0.15)])
def test_a_random_start_has_no_overlap_and_exact_temperatures(rotorgas, shape, packing, boundary):
    count = {"chain": 80, "rod": 500}.get(shape, 200)
    run = rotorgas.simulate(gas(shape, packing, count), f"box.boundary={boundary}",
                            "initial.temperature=2", "initial.rotational_temperature=3")
    # A start that took each body for a larger one would leave wide gaps.
    assert 0 < least_gap(run) < 0.1
    with h5py.File(run) as file:
        assert file["checks/deepest_overlap"][()] < 1e-9
    state = state_of(run, "a")
    assert np.abs(state["mass"] @ state["velocity"]).max() < 1e-10
    moving, turning = energies_of(run, "a")
    assert moving.sum() == pytest.approx(3 * count - 3 * (boundary == "periodic"), rel=1e-12)
    freedom = {"sphere": 0, "bent": 3, "chain": 3}.get(shape, 2)
    assert turning.sum() == pytest.approx(1.5 * freedom * count, rel=1e-12)


@pytest.mark.parametrize("settings", [
    ["box.packing_fraction=0.63"],
    ["box.packing_fraction=0.55", "species.a.count=1500",
     'species.a.size_spread={kind="lognormal", width=0.6}'],
    ["box.packing_fraction=0.8", "box.dimensions=2"],
    ["box.packing_fraction=0.6", "box.dimensions=2", "species.a.shape=rotor"],
    ["box.packing_fraction=0.6", "initial.lattice=fcc", "species.a.count=256",
     "species.a.size_spread.width=0.08"],
    ["box.packing_fraction=0.5", "initial.lattice=hcp", "species.a.shape=rotor"],
    ["box.packing_fraction=0.4", "initial.lattice=fcc", "species.a.shape=capsule",
     "box.boundary=wall"]], ids=lambda settings: settings[-1])
def test_glasses_planes_and_crystals(rotorgas, settings):
    assert 0 < least_gap(rotorgas.simulate(gas(), *settings)) < 0.1


@pytest.mark.parametrize("mass", ["volume", "equal"])
def test_small_and_large_bodies_start_at_one_temperature(rotorgas, mass):
    run = rotorgas.simulate(gas("rotor", count=4000), f"species.a.size_spread.mass={mass}")
    small = state_of(run, "a")["scale"] < 1
    for energy, freedom in zip(energies_of(run, "a"), (3, 2)):
        error = np.sqrt(freedom / 2 * 2 / 2000)  # of the difference of two means of a gamma law
        assert abs(energy[small].mean() - energy[~small].mean()) < 4 * error


@pytest.mark.parametrize("mass", ["volume", "equal"])
def test_equal_speeds_give_every_body_the_same_energy(rotorgas, mass):
    run = rotorgas.simulate(gas("bent", count=51), f"species.a.size_spread.mass={mass}",
                            "initial.velocities=equal-speed")
    moving, turning = energies_of(run, "a")
    assert moving == pytest.approx(np.full(51, 1.5 * 50 / 51), rel=1e-10)
    assert turning == pytest.approx(np.full(51, 1.5), rel=1e-10)
    state = state_of(run, "a")
    assert np.abs(state["mass"] @ state["velocity"]).max() < 1e-10


@pytest.mark.parametrize("config", [
    gas("rotor", spread='size_spread = { kind = "normal", width = 0.1, mass = "equal" }'),
    gas(count=3, packing=0.01, spread="scales = [0.7, 1.1, 1.3]"), THREE])
def test_a_resolved_config_gives_the_same_bits(rotorgas, config):
    resolved = rotorgas("check", rotorgas.write("gas.toml", config)).stdout
    hashes = []
    for name, text in ("first", config), ("again", resolved):
        with h5py.File(rotorgas.simulate(text, name=name)) as file:
            assert np.ptp(file["bodies/a/scale"]) > 0.3
            hashes.append(file["parameters/state_hash"][()])
    assert hashes[0] == hashes[1]


def test_a_width_of_zero_is_no_spread(rotorgas):
    assert (checked(rotorgas, gas(), "species.a.size_spread.width=0")
            == checked(rotorgas, gas(spread="")))


@pytest.mark.parametrize("mass, speeds", [("volume", [7 / 9, 16 / 9]), ("equal", [0, 1])])
def test_given_scales_decide_when_and_how_bodies_meet(rotorgas, mass, speeds):
    run = rotorgas.simulate(THREE, "run.time=2", f"species.a.size_spread.mass={mass}")
    assert config_of(run)["species"]["a"]["scales"] == [2, 1, 0.5]
    last = state_of(run, "a", -1)
    assert last["velocity"][:2, 0] == pytest.approx(speeds, abs=1e-12)
    assert last["position"][1, 0] == pytest.approx(5 + 0.5 * speeds[1])  # they touch at time 1.5


@pytest.mark.parametrize("config, settings, words", [
    (gas(), ["species.a.size_spread.width=0.6"], "gives scales down to -0.039"),
    (gas(), ["species.a.size_spread={kind='normal', width=0.33}"], "down to 0.01"),
    (gas(), ["species.a.size_spread={kind='lognormal', width=10}"], "is at most 1"),
    (gas(), ["species.a.size_spread.width=-0.1"], "size_spread.width"),
    (gas(), ["species.a.size_spread.kind=gauss"], "lognormal"),
    (gas(), ["species.a.count=900000000"], "is for at most"),
    (gas(spread="size_spread = 0.1"), [], "must be a table"),
    (gas(spread="size_spread.kind = 'normal'"), [], "standard deviation"),
    (gas(spread="size_spread.mass = 'equal'"), [], "needs a width"),
    (gas(spread="scales = [1, 2]"), [], "has 2 numbers, and count is 200"),
    (gas(count=2), ["species.a.scales=[1, 2]"], "not both"),
    (THREE, ["species.a.size_spread.width=0.1"], "but [[body]] gives it 2"),
    (THREE, ["species.a.scales=[2, 1, 0.6]"], "gives body 3 of this species a scale of 0.6"),
    (THREE, ["species.a.scales=[2, 1]"], "[[body]] gives 3"),
    (THREE.replace("scale = 2", "scale = 0"), [], "body.scale"),
    (THREE.replace("scale = 2", "scale = 5.2"), [], "overlaps body 1 (a) of line 5 by 0.1"),
    (THREE.replace("scale = 2", "scale = 4.5"), ["box.boundary=wall"], "reaches 0.25 into")],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_what_makes_no_sizes_is_refused(rotorgas, config, settings, words):
    assert words in refusal(rotorgas, config, None, *settings)


@pytest.mark.parametrize("shape", ["sphere", "rotor", "rod"])
def test_fitting_compresses_a_spread_and_gives_one_to_equal_bodies(rotorgas, shape):
    packing, count = (0.08, 500) if shape == "rod" else (0.4, 200)
    for name, spread in ("spread", SPREAD), ("alike", ""):
        rotorgas.simulate(gas(shape, packing, count, spread), name=name)
        denser = gas(shape, 1.25 * packing, count)
        assert "overlaps" in refusal(rotorgas, denser, f"{name}.h5md")
        run = rotorgas.simulate(denser, f"initial.from={name}.h5md", "initial.fit=true",
                                name=f"from-{name}")
        assert 0 < least_gap(run) < 0.02
        assert state_of(run, "a")["scale"].std() == pytest.approx(0.2, rel=1e-3)


def test_a_run_keeps_its_sizes_and_refuses_others(rotorgas):
    first = rotorgas.simulate(gas(), "species.a.size_spread.mass=equal", name="first")
    printed = rotorgas("check", rotorgas.write("bare.toml", BARE), "--set",
                       "initial.from=first.h5md").stdout
    assert tomllib.loads(printed)["species"] == config_of(first)["species"]
    assert 'mass = "equal"}  # from "first.h5md"' in printed
    for width in 0, 0.1:
        assert "keep their own sizes" in refusal(rotorgas, BARE, first,
                                                 f"species.a.size_spread.width={width}")
