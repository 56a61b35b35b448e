"""Every export of a generated gas starts that gas again, with its config or with none."""

import os
import random

import generated
import generated_stages
import numpy as np
import pytest
from generated import config_text
from starting import bodies, config_of

NAMES = ["Na+", "Na-", "Na_", "α", "β", "a", "A", "a_1", "a_2", "1", "1.0", "=SUM(1)", "'=SUM(1)",
         "#x", "x,y", 'say "hi"', "“hi”", "a b", "C", "N", "50%", "a/b", "pbc=F", "x\\y", "x;y"]
SEEDS = range(int(os.environ.get("READ_BACK_CASES", 40)))
GAS_TABLES = ("species", "box", "impact", "walls", "thermostat")
TOLERANCES = {"csv": 0, "xyz": 1e-9, "gsd": 1e-3}


def small_gas(seed):
    """A generated gas with awkward names, and some inertia and sizes of its own."""
    case = generated.Case(seed)
    case.bodies = min(case.bodies, 30)
    for step in generated_stages.ALL_STEPS:
        if step not in (generated.observables, generated.other_starts, generated.target):
            step(case)
    draw = random.Random(seed)
    config = case.config
    first = draw.randrange(len(NAMES))
    names = {f"kind{k}": NAMES[(first + k) % len(NAMES)] for k in range(3)}
    for kind in config["species"].values():
        if kind["shape"] == "sphere" and draw.random() < 0.3:
            kind["inertia"] = 0.3 * kind["mass"] * kind["radius"]**2
        if seed % 3 == 0 and not kind.keys() & {"size_spread", "scales"}:
            kind["size_spread"] = {"kind": "uniform", "width": 0.03,
                                   "mass": ("volume", "equal")[seed % 2]}
    config["species"] = {names[old]: kind for old, kind in config["species"].items()}
    for pair in config["impact"].get("pair", []):
        pair["species"] = [names[old] for old in pair["species"]]
    if "species" in config.get("thermostat", {}):
        config["thermostat"]["species"] = [names[old] for old in config["thermostat"]["species"]]
    creates_energy = "sticky" in config_text(config)
    config["run"] = {}
    case.set_time((0.3 if creates_energy else 7.3) * case.unit(0, 0, 1))
    return case


def assert_same_start(run, reference, tolerance, case):
    found, expected = config_of(run), config_of(reference)
    for name, kind in expected["species"].items():
        if "scales" in kind:  # a file of particles gives them by its radii
            kind["scales"] = pytest.approx(kind["scales"], rel=tolerance, abs=0)
    assert [found.get(name) for name in GAS_TABLES] == [expected.get(name) for name in GAS_TABLES]
    for name, kind in expected["species"].items():
        here, there = bodies(run, name), bodies(reference, name)
        speed = max(np.abs(there["velocity"]).max(), case.unit(1, 0, -1))
        scales = {"position": case.unit(1), "velocity": speed, "axis": 1, "angular_velocity":
                  max(np.abs(there["angular_velocity"]).max(), speed / case.unit(1))}
        if kind["shape"] == "cluster":
            scales["roll_axis"] = 1
        for key in scales.keys() & there.keys():
            assert np.abs(here[key] - there[key]).max() <= tolerance * scales[key], (name, key)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_export_reads_back(rotorgas, seed):
    case = small_gas(seed)
    first = rotorgas.simulate(config_text(case.config), name="first")
    bare = config_text({"run": {"time": 1e-3 * case.unit(0, 0, 1)}})
    reference = rotorgas.simulate(bare, "initial.from=first.h5md", name="reference")
    for name in case.config["species"]:
        assert np.array_equal(bodies(reference, name)["velocity"],
                              bodies(first, name, -1)["velocity"])
    for wall in case.config.get("walls", {}).values():
        wall.pop("phase", None)
    for kind in case.config["species"].values():
        kind.pop("region", None)
    if "pressure" in case.config["box"]:
        del case.config["box"]["size"]
    whole = config_text({**case.config, "initial": {}, "run": {"time": 1e-3 * case.unit(0, 0, 1)}})
    for number, (kind, tolerance) in enumerate(TOLERANCES.items()):
        unwrap = kind == "xyz" and seed % 2
        rotorgas("export", first, "-o", f"first.{kind}", *["--unwrap"] * unwrap)
        config = whole if (seed // 2 + number) % 2 and "stage" not in case.config else bare
        run = rotorgas.simulate(config, f"initial.from=first.{kind}", name=kind)
        assert_same_start(run, reference, tolerance, case)
