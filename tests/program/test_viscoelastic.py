"""Viscoelastic restitution in `impact` and in runs, against SciPy's solution of the contact."""

import json
import sys
import tomllib

import numpy as np
import pytest
from conftest import ROOT
from result_files import Gas
from test_impact import CASES, embedded, question, solve

sys.path.insert(0, str(ROOT / "tests/reference"))
from scenes.viscoelastic import rebound, restitution_of  # noqa: E402

LAW = {"restitution": 0.9, "restitution_speed": 1.0}


def drop(speed, d=3, sliding=0.0, **law):
    """A ball of unit mass and radius that meets a wall."""
    up, along = np.eye(d)[[-1, 0]]
    ball = {"mass": 1, "second_moment": 0.2, "position": up.tolist(),
            "velocity": (sliding * along - speed * up).tolist()}
    return law | {"point": [0] * d, "normal": up.tolist(), "a": ball, "b": None}


@pytest.mark.parametrize("d", [2, 3, 5])
def test_the_values_in_the_manual(rotorgas, d):
    table = {0.001: 0.973551, 0.1: 0.935273, 1: 0.9, 10: 0.847776}
    answers = solve(rotorgas, [drop(speed, d, **LAW) for speed in table])
    for (speed, expected), answer in zip(table.items(), answers):
        assert answer["after"]["a"]["velocity"][-1] / speed == pytest.approx(expected, abs=1e-6)
        assert answer["applied_restitution"] == pytest.approx(expected, abs=1e-6)
        assert answer["normal_speed"] == speed
    assert solve(rotorgas, answers) == answers


def test_fifteen_decades_of_damping(rotorgas):
    dampings = np.geomspace(1e-9, 1e6, 80)
    law = {"restitution": rebound(1, 1), "restitution_speed": 1}
    answers = solve(rotorgas, [drop(damping**5, **law) for damping in dampings])
    found = np.array([answer["applied_restitution"] for answer in answers])
    expected = np.array([rebound(1, damping) for damping in dampings])
    print(f"largest error {np.abs(found - expected).max():.1e}, "
          f"or {np.abs(found / expected - 1).max():.1e} of the value")
    assert np.abs(found - expected).max() < 1e-10
    assert found == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("d", [3, 4])
def test_the_speed_is_that_of_the_surfaces(rotorgas, d):
    cases = [case for case in CASES if case["law"] == "smooth"][::3]
    assert any(case["b"] for case in cases) and not all(case["b"] for case in cases)
    asked = [(question(case) if d == 3 else embedded(case, d)) | LAW for case in cases]
    for case, answer in zip(cases, solve(rotorgas, asked)):
        passing = sum(sign * (body["velocity"] + np.cross(
            body["angular_velocity"], np.subtract(case["point"], body["position"])))
            for sign, body in ((1, case["a"]), (-1, case["b"])) if body)
        speed = -passing @ case["normal"] / np.linalg.norm(case["normal"])
        # A smooth impulse goes as 1 + e.
        kick = np.subtract(case["after"]["a"]["velocity"], case["a"]["velocity"])
        kick *= (1 + restitution_of(LAW, speed)) / (1 + case["restitution"])
        assert answer["after"]["a"]["velocity"][:3] == pytest.approx(case["a"]["velocity"] + kick,
                                                                     abs=1e-9)


def test_friction_is_limited_by_the_impulse_at_that_speed(rotorgas):
    rough = {"law": "rough", "tangential_restitution": 0.5, "friction": 0.1}
    sliding, gripping = solve(rotorgas, [drop(4, sliding=v, **LAW, **rough) for v in (30, 0.7)])
    push = 4 * (1 + restitution_of(LAW, 4))
    assert sliding["impulse"] == pytest.approx([-0.1 * push, 0, push], abs=1e-9)
    assert gripping["impulse"] == pytest.approx([-1.5 * 0.7 / 3.5, 0, push], abs=1e-9)


@pytest.mark.parametrize("nothing", [None, "none"])
def test_a_case_may_give_no_speed(rotorgas, nothing):
    answer = solve(rotorgas, drop(5, restitution=0.9, restitution_speed=nothing))
    assert answer["applied_restitution"] == 0.9


def lanes(rotorgas, laws, name="run"):
    """Runs four lanes along x. In two of them a pair meets, and in two a ball meets a wall, each at
    a speed of 2. Gives the restitutions of a-a, a-b, x_low and x_high, and the resolved config."""
    balls = [("a", 4, 1, 1), ("a", 6, 1, -1), ("a", 4, 3, 1), ("b", 6, 3, -1), ("a", 1.5, 5, -2),
             ("a", 8.5, 7, 2)]
    gas = Gas(rotorgas.simulate(laws + """
        box = {size = [10.0, 8.0, 3.0], boundary = ["wall", "periodic", "periodic"]}
        species = {a = {shape = "sphere"}, b = {shape = "sphere"}}
        run.time = 1.0
        """ + "".join(f'[[body]]\nspecies = "{kind}"\nposition = [{x}, {y}, 1]\n'
                      f"velocity = [{v}, 0, 0]\n" for kind, x, y, v in balls), name=name))
    speeds = gas.of("a", "velocity")[-1, :, 0]
    return speeds[[0, 2, 3, 4]] * [-1, -1, 0.5, -0.5], gas.data["parameters/config"].item().decode()


@pytest.mark.parametrize("kind", ['law = "smooth"', 'law = "rough", friction = 0.2'])
@pytest.mark.parametrize("common, own, laws", [
    ("restitution_speed = 0.1", "restitution = 0.6", [(0.8, 0.1), (0.6, 0.1)]),
    ("restitution_speed = 0.1", 'restitution_speed = "none"', [(0.8, 0.1), (0.8, "none")]),
    ('restitution_speed = "none"', "restitution_speed = 30", [(0.8, "none"), (0.8, 30)]),
    ("restitution_speed = 0.1", 'law = "sticky"', [(0.8, 0.1), (0.8, "none")])])
def test_pairs_and_faces_inherit_the_speed(rotorgas, kind, common, own, laws):
    shared = f"{kind}, restitution = 0.8, {common}"
    found, resolved = lanes(rotorgas, f"""
        impact = {{{shared}, pair = [{{species = ["a", "b"], {own}}}]}}
        walls = {{{shared}, x_high = {{{own}}}}}""")
    expected = [restitution_of({"restitution": e, "restitution_speed": v}, 2) for e, v in laws]
    assert found == pytest.approx(2 * expected, abs=1e-9)
    first, again = (Gas(path).of("a", "velocity") for path in (
        rotorgas.folder / "run.h5md", rotorgas.simulate(resolved, name="again")))
    assert np.array_equal(first, again)


def test_walls_do_not_take_the_speed_of_the_bodies(rotorgas):
    found, _ = lanes(rotorgas, "impact = {restitution = 0.9, restitution_speed = 1}\n"
                               "walls.restitution = 0.7")
    assert found == pytest.approx(2 * [restitution_of(LAW, 2)] + 2 * [0.7], abs=1e-9)


def test_a_thermal_wall_has_no_restitution(rotorgas):
    plain, _ = lanes(rotorgas, "walls.x_high.temperature = 1.0", "plain")
    found, resolved = lanes(
        rotorgas, "walls = {restitution = 0.9, restitution_speed = 1, x_high.temperature = 1.0}")
    assert found[2:] == pytest.approx([restitution_of(LAW, 2), plain[3]], abs=1e-9)
    assert "restitution_speed" not in tomllib.loads(resolved)["walls"]["x_high"]


@pytest.mark.parametrize("keys, message", [
    ({"restitution_speed": 0}, "restitution_speed: must be more than 0"),
    ({"restitution_speed": -1}, "restitution_speed: must be more than 0"),
    ({"restitution_speed": "fast"}, "restitution_speed: must be a number"),
    ({"law": "sticky"}, "restitution_speed: is for the smooth and the rough law")])
def test_refusals(rotorgas, keys, message):
    case = rotorgas.write("case.json", json.dumps(drop(1, **LAW | keys)))
    assert message in rotorgas("impact", case, status=2).stderr
    for table in ("impact", "walls", "walls.z_low"):
        settings = [f"--set={table}.{key}={json.dumps(value)}"
                    for key, value in (LAW | keys).items()]
        done = rotorgas("check", ROOT / "configs/one-rotor.toml", *settings, status=2)
        assert f"{table}.{message}" in done.stderr


def test_a_speed_without_a_loss_is_warned_of(rotorgas):
    def warned(*settings):
        done = rotorgas("check", ROOT / "configs/one-rotor.toml", "--set=walls.restitution_speed=1",
                        *settings)
        return "has no effect while restitution is 1" in done.stdout + done.stderr

    assert warned() and not warned("--set=walls.z_low.restitution=0.9")
