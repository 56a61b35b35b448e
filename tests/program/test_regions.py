"""Random starts that keep a species to a part of the box."""

import numpy as np
import pytest
from packings import SHAPES, least_gap, state_of
from scipy import stats
from starting import BARE, bodies, checked, config_of, refusal

from conftest import ROOT


def halves(shape="sphere", counts=(100, 100), side=12):
    """The species a in the left half of a cube, and spheres b in its right half."""
    return f"""
run.time = 1e-4
box = {{ size = {side}, boundary = "periodic" }}
[species.a]
count = {counts[0]}
{SHAPES[shape]}
region = {{ low = [0, 0, 0], high = [{side / 2}, {side}, {side}] }}
[species.b]
shape = "sphere"
count = {counts[1]}
region = {{ low = [{side / 2}, 0, 0], high = [{side}, {side}, {side}] }}
"""


def assert_in_regions(run):
    for name, kind in config_of(run)["species"].items():
        if "region" in kind:
            low, high = kind["region"]["low"], kind["region"]["high"]
            places = state_of(run, name)["position"][:, :len(low)]
            assert (places >= low).all() and (places <= high).all()


def test_a_thin_gas_fills_its_region_evenly(rotorgas):
    run = rotorgas.simulate(halves(counts=(2000, 10), side=100),
                            "species.a.region={low=[10, 0, 70], high=[40, 100, 100]}")
    assert_in_regions(run)
    shares = (state_of(run, "a")["position"] - [10, 0, 70]) / [30, 100, 30]
    assert min(stats.kstest(column, "uniform").pvalue for column in shares.T) > 1e-3


@pytest.mark.parametrize("boundary", ["periodic", "wall"])
@pytest.mark.parametrize("shape, counts, side", [
    ("sphere", (60, 60), 12), ("sphere", (260, 260), 8), ("rotor", (150, 150), 8),
    ("capsule", (60, 200), 8), ("bent", (150, 150), 8), ("rod", (200, 300), 26),
    ("chain", (40, 100), 12)])
def test_two_species_start_apart_at_any_density(rotorgas, shape, counts, side, boundary):
    run = rotorgas.simulate(halves(shape, counts, side), f"box.boundary={boundary}",
                            "species.b.size_spread.width=0.1")
    assert_in_regions(run)
    assert least_gap(run) > 0


@pytest.mark.parametrize("settings", [
    ["species.a.count=300", "species.a.region={low=[2, 2, 2], high=[8, 8, 8]}",
     "species.b.count=1"],
    ["species.a.count=80", "species.a.region={low=[0, 0, 3], high=[12, 12, 3.001]}"],
    ["species.a.count=1", "species.a.radius=2", "species.b.count=1200",
     "species.a.region={low=[6, 6, 6], high=[6.01, 6.01, 6.01]}",
     "species.b.region={low=[0, 0, 0], high=[12, 12, 12]}"],
    ["box.size=[24, 24]", "species.a.shape=rotor", "species.a.count=120", "species.b.count=250",
     "species.a.region={low=[0, 0], high=[12, 24]}",
     "species.b.region={low=[12, 0], high=[24, 24]}"]], ids=["block", "layer", "tracer", "plane"])
def test_a_dense_block_a_layer_a_tracer_and_a_plane(rotorgas, settings):
    run = rotorgas.simulate(halves(), *settings)
    assert_in_regions(run)
    assert least_gap(run) > 0


@pytest.mark.parametrize("settings", [
    ["box.boundary=wall", "walls.x_low={amplitude=0.5, frequency=1, phase=1.5}"],
    ["box.shear_rate=0.1"]], ids=["shaken", "sheared"])
def test_a_region_stays_put_in_a_driven_box(rotorgas, settings):
    assert_in_regions(rotorgas.simulate(halves("rotor", (130, 150), 8), *settings))


def test_a_resolved_config_has_its_regions_and_a_later_run_has_not(rotorgas):
    first = rotorgas.simulate(halves(), name="first")
    resolved = rotorgas("check", rotorgas.write("gas.toml", halves())).stdout
    assert (bodies(rotorgas.simulate(resolved), "a")["path"] == bodies(first, "a")["path"]).all()
    assert "region" not in checked(rotorgas, BARE, f"initial.from={first}")["species"]["a"]
    undone = [f"species.{name}.region=none" for name in "ab"]
    assert "region" not in checked(rotorgas, halves(), *undone)["species"]["a"]


@pytest.mark.parametrize("settings, words", [
    (["species.a.region.high=[6, 13, 12]"], "along y, which leaves the box"),
    (["species.a.region.low=[-1, 0, 0]"], "along x, which leaves the box"),
    (["species.a.region.low=[0, 0, 12]"], "is empty: along z"),
    (["species.a.region.low=[0, 0]"], "region.low"),
    (["species.a.region=3"], "two corners"),
    (["species.a.region.high=[2, 2, 2]"], "would fill 1.94 of it"),
    (["species.a.region.high=[0.4, 12, 12]", "box.boundary=wall"], "too near a wall"),
    (["species.a.region.high=[3.3, 3.3, 3.3]"], "in their regions without overlap: they jam"),
    (["initial.lattice=fcc"], "cannot go with species.a.region"),
    (["body=[{species='a', position=[1, 1, 1]}]"], "cannot go with given bodies")])
def test_a_region_that_cannot_be_met_is_refused(rotorgas, settings, words):
    assert words in refusal(rotorgas, halves(), None, *settings)


def test_a_free_expansion_fills_the_box_and_keeps_its_energy(rotorgas):
    run = rotorgas.simulate(ROOT / "configs/free-expansion.toml")
    side = config_of(run)["box"]["size"][0]
    first, last = (state_of(run, "gas", frame) for frame in (0, -1))
    assert first["position"][:, 0].max() < side / 2
    left = np.mean(last["position"][:, 0] < side / 2)
    assert abs(left - 0.5) < 4 * 0.5 / np.sqrt(len(last["mass"]))
    assert (last["velocity"]**2).sum() == pytest.approx((first["velocity"]**2).sum(), rel=1e-10)
