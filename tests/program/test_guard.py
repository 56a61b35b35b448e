"""The automatic collapse guard leaves a gas alone unless it collapses, and ends those that do."""

import statistics

import pytest

SHEARED = """
box = {packing_fraction = 0.5, boundary = "periodic", shear_rate = 1.0}
species.gas = {shape = "sphere", count = 108}
impact.restitution = 0.9
run = {time = 10.0, equilibration = 2.0}
"""
HEATED = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.gas = {shape = "sphere", count = 200}
species.odd = {shape = "sphere", count = 1}
impact.restitution = 0.9
thermostat = {kind = "noise", strength = 0.1, rate = 10}
run = {time = 30.0, equilibration = 10.0}
"""
SHAKEN = """
box = {size = [5.0, 5.0, 30.0], boundary = ["periodic", "periodic", "wall"], gravity = [0, 0, -1]}
species.gas = {shape = "sphere", count = 80}
impact.restitution = 0.9
walls.z_low = {amplitude = 0.3, frequency = 0.6, restitution = 0.9}
run = {time = 30.0, equilibration = 10.0}
"""
OFF = "impact.contact_duration=0"


def summary(rotorgas, config, *settings, name="run"):
    return rotorgas.json("analyze", rotorgas.simulate(config, *settings, name=name), "--json")


@pytest.mark.parametrize("config, settings", [
    (SHEARED, []),
    (SHEARED, ["species.gas.radius=5e-4", "species.gas.mass=1e-6", "box.shear_rate=100",
               "initial.temperature=1e-8", "run.time=0.1", "run.equilibration=0.02"]),
    (HEATED, ["species.odd.mass=1e6"]),
    (HEATED, ["species.odd.mass=1e8"]),
    (SHAKEN, []),
], ids=["shear", "other units", "mass 1e6", "mass 1e8", "shaken"])
def test_a_gas_that_does_not_collapse_ends_in_the_same_bits_as_without_it(rotorgas, config,
                                                                          settings):
    default = summary(rotorgas, config, *settings)
    assert default["guarded_share"] == 0 and default["impacts"] > 3000
    assert default["state_hash"] == summary(rotorgas, config, *settings, OFF,
                                            name="off")["state_hash"]


def test_a_dense_lossy_gas_keeps_its_temperature(rotorgas):
    """Its small collapses pass by themselves. The tolerance is 4 standard errors of the seeds."""
    def temperatures(name, *settings):
        return [summary(rotorgas, SHEARED, "box.packing_fraction=0.55", "impact.restitution=0.7",
                        "run.time=20", "run.equilibration=5", f"seed={seed}", *settings,
                        name=f"{name}{seed}")["temperature"]["mean"] for seed in range(1, 7)]

    changes = [on - off for on, off in zip(temperatures("on"), temperatures("off", OFF))]
    assert abs(statistics.mean(changes)) <= 4 * statistics.stdev(changes) / len(changes)**0.5


def test_a_given_duration_spares_every_impact_that_follows_another_within_it(rotorgas):
    assert summary(rotorgas, SHEARED, "impact.contact_duration=6e-4")["guarded_share"] > 0.03


@pytest.mark.parametrize("config, settings, most", [
    (SHEARED, ["impact.restitution=0.1"], 1e6),
    (SHEARED, ["box.shear_rate=0", "impact.restitution=0", "run.time=1000"], 2e5),
    (SHAKEN, ["walls.z_low.amplitude=0.01", "impact.restitution=0.5"], 1e6),
], ids=["sheared", "cooling", "pile"])
def test_a_collapse_comes_to_an_end(rotorgas, config, settings, most):
    result = summary(rotorgas, config, *settings)
    assert result["guarded_share"] > 0 and result["impacts"] < most
    assert result["deepest_overlap"] < 1e-9 and result["energy_drift"] < 1e-9
