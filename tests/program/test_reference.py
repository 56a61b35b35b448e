"""tests/reference makes the stored scenes and impacts again, and can make new scenes."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT
from test_scenes import assert_ends_as_stored

SCENES = ROOT / "tests/cases/scenes"
DRAFT = """seed = 3
box = {size = [3.4, 3.4, 3.4], boundary = ["wall", "wall", "wall"]}
species.rod = {shape = "capsule", count = 2, radius = 0.4, length = 1.0, mass = 1.0}
impact = {law = "rough", tangential_restitution = 1.0}
run.time = 2.0
output.snapshot_interval = 2.0
"""


def make(what, *arguments, status=0):
    done = subprocess.run([ROOT / f"tests/reference/make-{what}", *arguments], text=True,
                          capture_output=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_stored_impacts_are_made_again():
    assert make("impacts").startswith("60 impacts, within")


def test_a_wrong_impact_is_noticed_and_its_result_given(tmp_path):
    case = json.loads((ROOT / "tests/cases/impacts.json").read_text())["cases"][45]
    right = list(case["after"]["b"]["angular_velocity"])
    case["after"]["b"]["angular_velocity"][1] += 1e-12
    (tmp_path / "wrong.json").write_text(json.dumps({"cases": [case]}))
    complaint = make("impacts", tmp_path / "wrong.json", status=1).splitlines()[0]
    given = json.loads(complaint.partition("it should have")[2])
    assert given["after"]["b"]["angular_velocity"] == pytest.approx(right, abs=1e-15)


def test_stored_scenes_are_made_again():
    names = ["graze-hit", "graze-miss", "smooth-cradle", "smooth-tiny-box", "driven-shaken",
             "sizes-plane", "shrinking-walls"]
    assert make("scenes", *names).count("agrees with the stored state") == len(names)


def test_a_wrong_end_state_is_noticed(tmp_path):
    shutil.copy(SCENES / "graze-miss.toml", tmp_path)
    ending = json.loads((SCENES / "graze-miss.json").read_text())
    ending["after"]["rotor"][0]["axis"][1] += 1e-6
    (tmp_path / "graze-miss.json").write_text(json.dumps(ending))
    assert "DIFFERS" in make("scenes", "--folder", tmp_path, status=1)


def test_the_simulator_agrees_with_a_new_scene(rotorgas):
    scene = rotorgas.write("new.toml", DRAFT)
    make("scenes", "--folder", rotorgas.folder, "--write")
    ending = json.loads(scene.with_suffix(".json").read_text())
    assert ending["impacts"] > 0 and ending["wall_impacts"] > 0
    assert_ends_as_stored(rotorgas, scene)


@pytest.mark.parametrize("text, reason", [
    (DRAFT + "walls.temperature = 1.0", "does not know walls.temperature"),
    (DRAFT.replace("radius = 0.4, ", ""), "'radius' is missing"),
    (DRAFT.replace('"rough"', '"rough", contact_duration = 0.1'), "no collapse guard")])
def test_a_scene_that_it_cannot_follow_is_refused(tmp_path, text, reason):
    (tmp_path / "new.toml").write_text(text)
    assert reason in make("scenes", "--folder", tmp_path, "--write", status=1)
    assert not (tmp_path / "new.json").exists()
