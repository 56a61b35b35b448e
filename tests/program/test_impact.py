"""`rotorgas impact` on the reference cases, and on cases that it must refuse."""

import copy
import json

import numpy as np
import pytest

from conftest import ROOT

CASES = json.loads((ROOT / "tests/cases/impacts.json").read_text())["cases"]


def question(case):
    return {key: copy.deepcopy(value) for key, value in case.items()
            if key not in ("after", "kinetic_energy")}


def solve(rotorgas, cases):
    return rotorgas.json("impact", rotorgas.write("case.json", json.dumps(cases)))


def spin_matrix(w, d):
    return np.pad([[0, -w[2], w[1]], [w[2], 0, -w[0]], [-w[1], w[0], 0]], (0, d - 3))


def embedded(case, d):
    case = question(case)
    for key in ("point", "normal"):
        case[key] += [0] * (d - 3)
    for body in filter(None, (case["a"], case["b"])):
        inertia = np.array(body.pop("inertia"))
        moment = np.trace(inertia) / 2 * np.eye(3) - inertia
        body["second_moment"] = np.pad(moment, (0, d - 3)).tolist()
        body["angular_velocity"] = spin_matrix(body["angular_velocity"], d).tolist()
        for key in ("position", "velocity"):
            body[key] += [0] * (d - 3)
    return case


def test_reference_cases(rotorgas):
    answers = solve(rotorgas, {"cases": [question(case) for case in CASES]})["cases"]
    assert len(answers) == 60
    worst = 0
    for case, answer in zip(CASES, answers):
        assert answer["a"] == case["a"] and answer["name"] == case["name"]
        assert (answer["after"]["b"] is None) == (case["b"] is None)
        for side in "ab" if case["b"] else "a":
            for key, expected in case["after"][side].items():
                worst = max(worst, np.abs(np.subtract(answer["after"][side][key], expected)).max())
        energy = case["kinetic_energy"]
        worst = max(worst, abs(answer["energy_change"] - (energy["after"] - energy["before"])))
        change = np.subtract(case["after"]["a"]["velocity"], case["a"]["velocity"])
        worst = max(worst, np.abs(answer["impulse"] - case["a"]["mass"] * change).max())
    print(f"largest error {worst:.2g}")
    assert worst < 1e-12


@pytest.mark.parametrize("d", [3, 5])
def test_reference_cases_in_the_form_for_any_dimension(rotorgas, d):
    for case, answer in zip(CASES, solve(rotorgas, [embedded(case, d) for case in CASES])):
        expected, found = case["after"]["a"], answer["after"]["a"]
        assert found["velocity"] == pytest.approx(expected["velocity"] + [0] * (d - 3), abs=1e-12)
        spin = spin_matrix(expected["angular_velocity"], d)
        assert np.abs(found["angular_velocity"] - spin).max() < 1e-12


def test_the_example_and_a_file_saved_on_windows(rotorgas):
    example = ROOT / "configs/impact.json"
    answer = rotorgas.json("impact", example)
    # The ball slides throughout, so friction takes 0.3 of the normal impulse, 1.9.
    assert answer["cases"][0]["impulse"] == pytest.approx([-0.57, 0, 1.9], abs=1e-14)
    text = example.read_text().replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (rotorgas.folder / "saved.json").write_bytes(text.encode(encoding))
        assert rotorgas.json("impact", "saved.json") == answer


@pytest.mark.parametrize("index, change, message", [
    (0, {"normal": [-1, 0, 0]}, "not approaching"),
    (0, {"normal": [0, 0, 0]}, "normal cannot be zero"),
    (0, {"normal": [1, 0]}, "normal: must be a list of 3"),
    (0, {"restitution": 1.5}, "restitution: must be from 0 to 1"),
    (0, {"restitution": None}, "restitution: must be a number"),
    (0, {"law": "ruff"}, "smooth"),
    (0, {"friction": 0.2}, 'no effect without law = "rough"'),
    (0, {"law": "rough", "fricton": 0.2}, 'did you mean "friction"'),
    (0, {"mass": 0}, "a.mass: must be more than 0"),
    (0, {"inertia": [[1, 0, 0], [0, 1, 0], [0, 0, 3]]}, "exceeds the sum"),
    (0, {"inertia": [[-1, 0, 0], [0, 1, 0], [0, 0, 1]]}, "negative"),
    (0, {"inertia": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]}, "not symmetric"),
    (0, {"inertia": 0, "position": [0.5, 0.1, 0]}, "axis that has no inertia"),
    (2, {"law": "rough"}, "friction would spin it infinitely fast"),
    (2, {"law": "sticky", "stickiness": 0.5}, "friction would spin it infinitely fast"),
])
def test_refusals(rotorgas, index, change, message):
    case = question(CASES[index])
    for key, value in change.items():
        (case["a"] if key in case["a"] else case)[key] = value
    done = rotorgas("impact", rotorgas.write("case.json", json.dumps(case)), status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("text, message", [
    ("", "not usable JSON"), ('{"a": 1,\n"a": 2}', "twice"), ("[" * 100000, "nested"),
    ('{"point": [NaN]}', "line 1"), ("3", "must be an object"),
], ids=["empty", "duplicate", "deep", "nan", "number"])
def test_faulty_json(rotorgas, text, message):
    assert message in rotorgas("impact", rotorgas.write("case.json", text), status=2).stderr
