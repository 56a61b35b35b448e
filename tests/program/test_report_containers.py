"""The page draws round containers, fixed bodies and axles as they are."""

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest_plugins = ["report_browser"]

# The rock's centre is under the floor. The second stage stops the side in the middle of a stroke.
STIRRED = """
box = {size = [10.0, 12.0, 8.0], container = "cylinder", gravity = [0, 0, -1]}
walls.side = {amplitude = 0.2, frequency = 0.3, angular_velocity = 0.5}
species.rock = {shape = "sphere", radius = 2.0, fixed = true}
species.ball = {shape = "sphere", count = 20}
species.paddle = {shape = "capsule", length = 3.0, fixed = true}
species.vane = {shape = "rotor", axle = [0.0, 0.0, 1.0]}
body = [
  {species = "rock", position = [5, 6, -1]},
  {species = "paddle", position = [5, 6, 3], axis = [1, 0, 0], angular_velocity = [0, 0.3, 1.2]},
  {species = "vane", position = [5, 6, 6], axis = [1, 0, 0], angular_velocity = [0, 0, 0.4]},
]
output.snapshot_interval = 0.02
stage = [{time = 1.0},
         {time = 1.0, set = {"walls.side.amplitude" = 0.0, "walls.side.angular_velocity" = -2.0}}]
"""


def drawn(page):
    """Each body's 13 numbers, and the curved wall, in the coordinates of the run."""
    scene = page("""(({scene, playback}) => ({
        unit: scene.unit, middle: playback.corner.map((x, k) => x + playback.size[k] / 2),
        bodies: [...scene.bodies], time: scene.time,
        wall: playback.curved && (({centre, radius, turned}) => ({centre, radius, turned}))(
            new RoundWall(scene))}))(report.player)""")
    bodies = np.reshape(scene["bodies"], (-1, 13))
    bodies[:, :3] = bodies[:, :3] * scene["unit"] + scene["middle"]
    if wall := scene["wall"]:
        wall["centre"] = np.array(wall["centre"]) * scene["unit"] + scene["middle"]
        wall["radius"] *= scene["unit"]
    return scene["time"], bodies, wall


def test_a_stirred_cylinder_is_drawn_as_it_is(rotorgas, page):
    run = rotorgas.simulate(STIRRED)
    page.open(rotorgas, run)
    facts = dict(page("DATA.facts"))
    assert [facts[name] for name in ("bodies", "fixed bodies", "on axles", "container")] == [
        "21", "2", "1", "cylinder"]
    assert page("report.player.clip.smooth")
    with h5py.File(run) as file:
        places = np.concatenate([file[f"bodies/{name}/position"] for name in
                                 ("ball", "vane", "paddle", "rock")], axis=1)
        paddle_axes = file["bodies/paddle/axis"][:, 0]
    for position in (30, 30.5, 80):
        page(f"report.player.seek({position})")
        page.settle()
        time, bodies, wall = drawn(page)
        frame = int(position)
        assert wall["centre"] == pytest.approx([5, 6, 4])
        assert wall["radius"] == pytest.approx(5 + 0.2 * np.sin(0.6 * np.pi * min(time, 1)))
        assert wall["turned"] == pytest.approx(0.5 * min(time, 1) - 2 * max(time - 1, 0))
        assert np.abs(bodies[20:, :3] - places[0, 20:]).max() < 2e-4
        turned = Rotation.from_rotvec(time * np.array([0, 0.3, 1.2])).apply([1, 0, 0])
        assert bodies[21, 4:7] == pytest.approx(turned, abs=1e-4)
        if position == frame:
            assert np.abs(bodies[:, :3] - places[frame]).max() < 2e-4
            assert bodies[21, 4:7] == pytest.approx(paddle_axes[frame], abs=1e-4)

    marks = "(({scene}) => scene.shapes(scene.camera()).map(({colour}) => colour))(report.player)"
    assert set(page("Object.values(AXLE_MARKS)")) <= set(page(marks))
    solid = page.picture()
    page.find("clear").click()
    assert page.picture() != solid


def test_fixed_bodies_are_all_shown_and_have_no_energy(rotorgas, page):
    run = rotorgas.simulate("""
        box = {dimensions = 2, size = 400.0, container = "circle"}
        species.post = {shape = "sphere", count = 3000, radius = 1.0, fixed = true}
        species.disc = {shape = "sphere", count = 12000}
        run.time = 0.01
        output = {snapshot_interval = 0.01, sample_interval = 0.01}""")
    page.open(rotorgas, run)
    assert page("DATA.playback.species.map(({shown}) => shown)") == [10000, 3000]
    assert page("DATA.histograms.every(({name}) => name === 'disc')")
    with h5py.File(run) as file:
        assert np.abs(drawn(page)[1][10000:, :3] - file["bodies/post/position"][0]).max() < 1e-4
        energy = np.mean(np.sum(file["bodies/disc/velocity"][0] ** 2, axis=1)) / 2
    assert page("report.player.frame.meanEnergy") == pytest.approx(energy)
    grey = page("report.player.scene.colourOf(10000)")
    page.choose("colour", "colour by energy")
    assert page("report.player.scene.colourOf(10000)") == grey
    assert "post (fixed)" in page.find("key").text


def test_a_sphere_shrinks_about_its_gas(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate("""
        box = {packing_fraction = 0.1, container = "sphere"}
        species.ball = {shape = "sphere", count = 50}
        stage = [{compress = {rate = 0.01, packing_fraction = 0.4}}]"""))
    for frame, packing in ((0, 0.1), (page("report.player.clip.frames.length - 1"), 0.4)):
        page.scrub(frame)
        _, bodies, wall = drawn(page)
        assert wall["radius"] == pytest.approx(0.5 * (50 / packing) ** (1 / 3))
        gap = wall["radius"] - 0.5 - np.linalg.norm(bodies[:, :3] - wall["centre"], axis=1).max()
        assert -1e-3 < gap < 0.2


def test_an_obstacle_comes_in_again_across_a_periodic_edge(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate("""
        box = {dimensions = 2, size = 12.0, boundary = "periodic"}
        species.disc = {shape = "sphere", count = 5}
        species.post = {shape = "sphere", radius = 3.0, fixed = true}
        body = [{species = "post", position = [1, 6]}]
        run.time = 1.0"""))
    assert drawn(page)[1][5:, :2] == pytest.approx(np.array([[1, 6], [13, 6]]), abs=1e-5)


def test_a_huge_obstacle_is_cut_off_at_the_walls(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate("""
        box.size = 20.0
        species.ball = {shape = "sphere", count = 5}
        species.dome = {shape = "sphere", radius = 25.0, fixed = true}
        body = [{species = "dome", position = [10, -21, 10]}]
        run.time = 1.0"""))
    corners = np.array(page("""(({scene}) => scene.shapes(
        Object.assign(([x, y, z]) => ({x, y, z}), {eye: [0, 4, 0]}), scene.moving)
        .flatMap(({corners}) => corners.map(({x, y, z}) => [x, y, z].map((n) => n * scene.unit))))
        (report.player)""")) + 10
    assert corners.min() > -1e-6 and corners.max() < 20 + 1e-6
    assert corners[:, 1].max() == pytest.approx(4, abs=1e-4)
    assert np.abs(np.linalg.norm(corners - [10, -21, 10], axis=1) - 25).max() < 0.1
