"""Small scenes end where the integrator in tests/reference left them."""

import json

import numpy as np
import pytest
from conftest import ROOT
from result_files import Gas

SCENES = sorted((ROOT / "tests/cases/scenes").glob("*.toml"))


def test_every_end_state_has_its_scene():
    ends = sorted((ROOT / "tests/cases/scenes").glob("*.json"))
    assert ends and [end.with_suffix(".toml") for end in ends] == SCENES


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.stem)
def test_scene(rotorgas, scene):
    assert_ends_as_stored(rotorgas, scene)


def assert_ends_as_stored(rotorgas, scene):
    expected = json.loads(scene.with_suffix(".json").read_text())
    gas = Gas(rotorgas.simulate(scene))
    size = gas.size
    if "turns" in expected:  # a compression, whose end each program finds for itself
        size = gas.data["box/size"][-1]
        assert size == pytest.approx(expected["size"], rel=1e-12)
        # The simulator takes its rate from a temperature that is rounded to 32 bits.
        assert gas.data["bodies/time"][-1] == pytest.approx(expected["time"], rel=2e-10)
    else:
        assert gas.data["bodies/time"][-1] == expected["time"]
    worst = 0
    for count in ("impacts", "wall_impacts"):
        assert gas.data[f"series/{count}"][-1] == expected[count]
    for species, bodies in expected["after"].items():
        for name in bodies[0]:
            found = gas.of(species, name)[-1]
            if name == "orientation":  # a quaternion and its opposite are one rotation
                found = found * np.sign(np.sum(found * [body[name] for body in bodies], 1))[:, None]
            if name == "position" and not expected.get("wrapped"):
                found = found + gas.of(species, "image")[-1] * size
            np.testing.assert_allclose(found, [body[name] for body in bodies], rtol=0,
                                       atol=expected["tolerance"], err_msg=f"{species} {name}")
            worst = max(worst, np.abs(found - [body[name] for body in bodies]).max())
    print(f"{scene.stem}: largest error {worst:.1e}")
