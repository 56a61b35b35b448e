"""species.NAME.inertia replaces the moment that the shape gives."""

import numpy as np
import pytest
from result_files import datasets

GAS = """
box = { packing_fraction = 0.1, boundary = "periodic" }
species.a = { shape = "rotor", count = 50 }
run.time = 20
"""
SPHERE = "species.a.shape=sphere"
POINTS = "species.a.ends=point"


def check(rotorgas, inertia, *settings, status=0):
    flags = [word for one in (f"species.a.inertia={inertia}", *settings) for word in ("--set", one)]
    return rotorgas("check", rotorgas.write("gas.toml", GAS), *flags, status=status).stderr


@pytest.mark.parametrize("inertia, across, along, settings", [
    (0.15, 0.15, 0.15, [SPHERE, "impact.law=rough"]),
    (0.2, 0.2, 0.1, ["impact.law=rough"]),
    ([0.1, 0.18], 0.1, 0.18, ["impact.law=rough"]),
    (0.05, 0.05, 0, [POINTS]),
])
def test_the_energy_with_the_given_moments_is_kept(rotorgas, inertia, across, along, settings):
    file = rotorgas.simulate(GAS, f"species.a.inertia={inertia}", *settings)
    stored = datasets(file)
    spin = stored["bodies/a/angular_velocity"]
    axial = (spin * stored.get("bodies/a/axis", 0)).sum(axis=2) ** 2
    twice = (stored["bodies/a/velocity"] ** 2 + across * spin ** 2).sum(axis=2)
    energy = (twice + (along - across) * axial).sum(axis=1) / 2
    np.testing.assert_allclose(energy, stored["series/energy"][0], rtol=1e-11)
    summary = rotorgas.json("analyze", file, "--json")
    assert summary["deepest_overlap"] < 1e-9


@pytest.mark.parametrize("inertia, settings, words", [
    (0, [], "more than 0"),
    (-1, [], "inertia"),
    ([0.1, 0.1], [SPHERE], "one number for a sphere"),
    ([0.1, 0.21], [], "less than half"),
    (0.04, [], "give [across, along]"),
    ([0.3, 0], [], "only for point ends"),
    ([0.3, 0.1], [POINTS], "must be 0 along the axis"),
    (1.4e-46, [], "units"),
])
def test_a_moment_that_no_body_has_is_refused(rotorgas, inertia, settings, words):
    assert words in check(rotorgas, inertia, *settings, status=2)


@pytest.mark.parametrize("inertia, settings, outside", [
    (0.1667, [SPHERE], False), (0.17, [SPHERE], True), (0.9, [], False), (1.0, [], True),
    ([0.3, 0.26], [], True)])
def test_a_moment_that_needs_mass_outside_is_warned_of(rotorgas, inertia, settings, outside):
    assert ("outside the body" in check(rotorgas, inertia, *settings)) == outside
