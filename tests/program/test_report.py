"""Pages in a headless Chromium: their controls, and their plots against the files they show."""

import csv
import json

import h5py
import numpy as np
import pytest
from scipy import stats
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from conftest import ROOT

MARKUP = "</script><img src=x onerror=alert(1)>"
GAS = """
[box]
size = [14.0, 15.0, 16.0]
boundary = ["periodic", "wall", "wall"]
[species.rotor]
shape = "rotor"
count = 150
[species.sphere]
shape = "sphere"
count = 100
[initial]
rotational_temperature = 0.0
[run]
time = 100.0
equilibration = 20.0
[output]
snapshot_interval = 2.0
sample_interval = 0.5
[observe]
pair_distribution = true
correlations = true
profiles = true
impact_log = true
"""
pytest_plugins = ["report_browser"]


@pytest.fixture(scope="module")
def run(module_rotorgas):
    return module_rotorgas.simulate(GAS)


def test_a_vibrating_floor_moves_under_the_bodies(rotorgas, page):
    shaken = rotorgas.simulate(
        GAS, "box.gravity=[0, 0, -1]", "walls.z_low.amplitude=1.5", "walls.z_low.frequency=0.125",
        "run.time=8", "run.equilibration=0")
    page.open(rotorgas, shaken)
    page.choose("clip", "whole run (t = 0 to 8)")
    with h5py.File(shaken) as file:
        heights = file["bodies/rotor/position"][:, 0, 2]
    for frame, floor in ((1, 1.5), (3, -1.5)):
        page.scrub(frame)
        drawn = page("(({scene}) => [scene.facePlace(4), scene.bodies[2]]"
                     ".map((z) => z * scene.unit + 8))(report.player)")
        assert drawn == pytest.approx([floor, heights[frame]], abs=1e-3)
    assert list(page.curves("Work of the drives")) == ["z_low"]


def test_a_plane_is_seen_face_on(rotorgas, page):
    flat = rotorgas.simulate("""
        box = {size = [20.0, 10.0], boundary = ["periodic", "wall"]}
        species.rotor = {shape = "rotor", count = 30}
        run.time = 2.0""")
    page.open(rotorgas, flat)
    page.scrub(1)
    assert page("report.player.scene.bodies.every(Number.isFinite)")
    centre, right, up = page("[[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]]"
                             ".map(report.player.scene.camera()).map(({x, y}) => [x, y])")
    step = right[0] - centre[0]
    assert step > 0 and right[1] == pytest.approx(centre[1])
    assert up == pytest.approx([centre[0], centre[1] - step])


def test_plots_show_the_file(rotorgas, page, run):
    page.open(rotorgas, run)
    with h5py.File(run) as file:
        drawn = page.curves("Temperatures")["rotor: rotation"]
        assert drawn[:, 0] == pytest.approx(file["series/time"][:])
        assert drawn[:, 1] == pytest.approx(file["series/rotor/rotational_temperature"][:])
        energy = file["series/energy"][:]
        drift = page.curves("Energy drift")["drift"][:, 1]
        assert drift == pytest.approx((energy - energy[0]) / energy[0], rel=1e-9, abs=0)
        ends = page.curves("Pair distribution")["ends"]
        assert ends[:, 1] == pytest.approx(file["pair_distribution/ends"][:])
        assert ends[:, 2] == pytest.approx(file["pair_distribution/ends_error"][:])

        page.choose("clip", "whole run (t = 0 to 100)")
        page.scrub(30)
        assert page.find("clock").text == "t = 60"
        curves = page.curves("Energy distribution")
        edges = file["distributions/rotor/total_energy/edges"][:]
        counts = file["distributions/rotor/total_energy/counts"][120]
        bars = curves["rotor"].reshape(-1, 2, 3)
        assert len(bars) > 10
        for (low, density, _), (high, _, _) in bars:
            inside = (edges[:-1] >= low) & (edges[1:] <= high)
            assert density * (high - low) * 150 == pytest.approx(counts[inside].sum())
        x, y, _ = curves["theory: rotor"].T
        law = stats.gamma(2.5, scale=2 * energy[0] / (150 * 5 + 100 * 3 - 1))
        assert np.abs(y - law.pdf(x)).max() < 0.01 * y.max()

        bodies = np.reshape(page("[...report.player.scene.bodies]"), (250, 13))
        size = np.array([14, 15, 16])
        centres = bodies[:150, :3] * np.linalg.norm(size) / 2 + size / 2
        assert np.abs(centres - file["bodies/rotor/position"][30]).max() < 2e-4
        assert np.abs(bodies[:150, 4:7] - file["bodies/rotor/axis"][30]).max() < 1e-4
        assert np.abs(bodies[:150, 7:10] - file["bodies/rotor/roll_axis"][30]).max() < 1e-4
    z = rotorgas.json("analyze", run, "--json")["compressibility"]
    assert "compressibility Z" in page.find("tables").text
    assert page("DATA.results.find((r) => r.label === 'compressibility Z').mean") == z["mean"]
    assert "count = 150" in page.find("config").text


def test_the_opening_is_the_runs_own_trajectory(rotorgas, page):
    """A run with only its last frame is played again, and arrives at that frame."""
    page.open(rotorgas, rotorgas.simulate(GAS, "output.snapshot_interval=0", "run.time=50"))
    opening, whole = page("DATA.playback.clips.map((r) => [r.frames.length, r.frames.at(-1)])")
    assert (opening[0], whole[0]) == (600, 1)
    assert opening[1]["time"] == pytest.approx(50) and opening[1]["bodies"] == whole[1]["bodies"]


def test_controls(rotorgas, page, run):
    page.open(rotorgas, run)
    page.choose("speed", "4×")
    page.find("play").click()
    page.wait(lambda: page("report.player.position") > 2)
    page.find("play").click()
    pictures = [page.picture()]
    assert page.picture() == pictures[0] and page.find("play").text == "Play"
    scene = page.find("scene")
    for action in (
        lambda: page.scrub(50),
        ActionChains(page.driver).drag_and_drop_by_offset(scene, 60, 20).perform,
        ActionChains(page.driver).scroll_from_origin(
            ScrollOrigin.from_element(scene), 0, -200).perform,
        lambda: scene.send_keys("-"),
        lambda: page.choose("colour", "colour by energy"),
        page.find("spins").click,
        page.find("axes").click,
    ):
        action()
        page.wait(lambda: page.picture() not in pictures)
        pictures.append(page.picture())

    title = "Energy distribution"
    for axis in "xy":
        page.control(title, f"//button[.='log {axis}']").click()
        assert page(f"report.figures[0].axes.{axis}.log")
    Select(page.control(title, "//select")).select_by_visible_text("rotational energy")
    assert set(page.curves(title)) == {"rotor", "theory: rotor"}
    assert page("report.figures.every(({axes}) => axes.x.label && axes.y.label)")

    page.scrub(30)
    picture = page.save(page.control(title, "//button[.='PNG']"))
    assert picture.name == "run-energy-distribution-rotational-energy-t-60.png"
    assert int.from_bytes(picture.read_bytes()[16:20], "big") > 1500
    gas = page.save(page.find("save-scene"))
    assert gas.name == "run-gas-t-60.png" and gas.read_bytes().startswith(b"\x89PNG")
    table = page.save(page.control("Impacts", "//button[.='CSV']"))
    assert table.name == "run-impacts.csv"
    rows = [row for row in csv.reader(table.read_text().splitlines()) if row[0] == "on walls"]
    assert int(rows[-1][2]) == rotorgas.json("analyze", run, "--json")["wall_impacts"]


def test_one_rotor_moves_between_its_frames(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate(ROOT / "configs/one-rotor.toml", "run.time=4"))
    assert page("DATA.playback.clips.map((clip) => clip.smooth)") == [True]
    assert page.cut_off() == [] and "Velocity components" not in page.find("plots").text
    page("report.player.seek(0.5)")
    page.settle()
    centre = np.array(page("[...report.player.scene.bodies]")[:3]) * 12 ** 0.5
    assert centre == pytest.approx(0.01 * np.array([0.9, 0.55, -0.7]), abs=1e-4)


def test_si_units_and_names_that_look_like_markup(rotorgas, page):
    config = f"""
    box.packing_fraction = 0.1
    species."{MARKUP}" = {{shape = "sphere", count = 100, radius = 1.7e-10, mass = 6.6e-26}}
    impact.restitution = 0.7
    initial.temperature = 4e-21
    run.time = 1e-9
    """
    page.open(rotorgas, rotorgas.simulate(config))
    assert MARKUP in page.find("key").text and MARKUP in page.find("tables").text
    assert page("document.images.length") == 0
    ticks = page("report.figures.flatMap(({painter}) => [painter.xMarks, painter.yMarks]"
                 ".map(({ticks}) => new Set(ticks.map(({text}) => text)).size))")
    assert min(ticks) >= 2
    assert page.curves("Energy books")["kinetic"][0, 1] == pytest.approx(6e-19, rel=1e-12, abs=0)


def test_a_large_run_is_thinned_and_says_so(rotorgas, page):
    run = rotorgas.simulate(ROOT / "configs/mixture.toml", "box.size=200", "run.time=0.2",
                            "run.equilibration=0", "species.rotor.count=12000",
                            "output.snapshot_interval=0.0016")
    assert 10e6 < page.open(rotorgas, run).stat().st_size < 20e6
    notes = page.find("notes").text
    assert "of 14000 bodies" in notes and "of the 126 stored frames" in notes


def test_ensemble(rotorgas, page):
    rotorgas("ensemble", ROOT / "configs/equation-of-state.toml", "-o", "eos", "--quiet",
             "--threads", 1, "--set", "species.rotor.count=60", "--set", "run.time=20",
             "--set", "ensemble.replicas=3", "--set", "sweep.box.packing_fraction=[0.1, 0.2]",
             "--set", "ensemble.target={}")
    next((rotorgas.folder / "eos/runs").glob("*/replica-000002.h5md")).unlink()
    points = json.loads(rotorgas("analyze", "eos", "--json", status=None).stdout)["points"]
    page.open(rotorgas, "eos")
    assert "1 missing" in page.find("alert").text
    expected = np.array([[point["parameters"]["box.packing_fraction"],
                          *(point["compressibility"][key] for key in ("mean", "error", "theory"))]
                         for point in points])
    curves = page.curves("Compressibility Z", "estimates")
    assert curves["bond length = 1"] == pytest.approx(expected[2:, :3])
    assert curves["theory: Tildesley-Streett, bond length = 1"][[0, -1], 1] == pytest.approx(
        expected[2:, 3])
    page.choose("against", "bond length")
    curves = page.curves("Compressibility Z", "estimates")
    assert curves["packing fraction = 0.2"][:, 1] == pytest.approx(expected[1::2, 1])

    rotorgas("ensemble", ROOT / "configs/relaxation.toml", "-o", "relaxation", "--quiet",
             "--threads", 1, "--set", "species.rotor.count=50", "--set", "ensemble.replicas=3")
    page.expect_quiet()
    page.open(rotorgas, "relaxation/ensemble.h5")
    assert "packing fraction = 0.2, rotor: rotation" in page.curves("Temperatures")
    page.choose("point", "packing fraction = 0.1")
    with h5py.File(rotorgas.folder / "relaxation/ensemble.h5") as file:
        series = file["points/00001/series/rotor"]
        drawn = page.curves("Temperatures")["rotor: rotation"]
        assert drawn[-100:, 1] == pytest.approx(series["rotational_temperature"][1:])
        assert drawn[-100:, 2] == pytest.approx(series["rotational_temperature_error"][1:])


def test_a_cooling_gas_opens_on_its_whole_run_beside_haffs_law(rotorgas, page):
    file = rotorgas.simulate(ROOT / "configs/cooling.toml", "species.grain.count=500",
                             "run.time=400", "output.snapshot_interval=40")
    page.open(rotorgas, file)
    assert page.find("clip-choice").text.startswith("play")
    assert page("report.player.clip.frames.at(-1).time") == 400
    haff = page.curves("Temperatures")["Haff's law"]
    t0 = rotorgas.json("analyze", file, "--json")["cooling_time"]["theory"]
    assert haff[:, 1] == pytest.approx(1 / (1 + haff[:, 0] / t0) ** 2)
    assert not page("report.figures[1].axes.x.log")
    page.control("Temperatures", "//button[.='log x']").click()
    assert page("report.figures[1].axes.x.high") > 400 and page.cut_off() == []


def test_a_hidden_curve_takes_its_theory_along_and_is_not_saved(rotorgas, page, run):
    page.open(rotorgas, run)
    title = "Energy distribution"
    assert set(page.curves(title)) == {"rotor", "sphere", "theory: rotor", "theory: sphere"}
    page.control(title, "//button[.='rotor']").send_keys(Keys.ENTER)
    assert set(page.curves(title)) == {"sphere", "theory: sphere"}
    table = page.save(page.control(title, "//button[.='CSV']"))
    assert table.name == "run-energy-distribution-total-energy-t-0.csv"
    assert {row[0] for row in csv.reader(table.read_text().splitlines())} == {
        "curve", "sphere", "theory: sphere"}
    x, y, _ = page.curves(title)["theory: sphere"].T
    assert (np.diff(y[x < 0.2]) > 0).all(), "theory rises smoothly from 0"


def test_plots_zoom_and_tell_of_one_point(rotorgas, page, run):
    page.open(rotorgas, run)
    canvas = page.control("Temperatures", "//canvas")
    assert page("report.figures[1].axes.x.low") == 0 and page.cut_off() == []
    ActionChains(page.driver).drag_and_drop_by_offset(canvas, 80, -40).perform()
    low, high = page("[report.figures[1].axes.x.low, report.figures[1].axes.x.high]")
    assert 30 < low < high < 80
    canvas.send_keys("0")
    assert page("report.figures[1].axes.x.low") == 0
    page("((f) => f.reader.readAt([f.painter.across(0), f.painter.down(1)]))(report.figures[1])")
    assert page.control("Temperatures", "//*[@class='tooltip low']").text.startswith(
        "rotor: translation: 0, 1")
    scene = page.find("scene")
    page("byId('scene').dispatchEvent(new KeyboardEvent('keydown', {key: '-', ctrlKey: true}))")
    assert page("report.player.scene.zoom") == 1
    scene.send_keys(Keys.ARROW_LEFT)
    assert scene.value_of_css_property("outline-style") == "solid"


def test_a_phone_can_scroll_past_the_view(rotorgas, page, run):
    page.screen(390)
    page.open(rotorgas, run)
    width = page("document.documentElement.scrollWidth")
    key, hint = page.find("key").rect, page.find("hint").rect
    touch = page.find("scene").value_of_css_property("touch-action")
    assert width == 390 and touch == "pan-y" and key["y"] + key["height"] < hint["y"]


def test_many_curves_keep_their_legend_their_colours_and_their_warnings(rotorgas, page):
    config = rotorgas.write("many.toml", """
    box.packing_fraction = 0.1
    species.sphere = {shape = "sphere", count = 20}
    run.time = 5
    [sweep]
    seed = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
    "impact.law" = ["smooth", "rough"]
    """)
    rotorgas("ensemble", config, "-o", "many", "--quiet", "--threads", 1)
    warning = rotorgas.json("analyze", "many", "--json")["points"][0]["compressibility"]["warning"]
    page.open(rotorgas, "many")
    page.choose("against", "law")
    figure = page.figure("Compressibility Z", "estimates")
    assert page(f"new Set({figure}.curves.map((c) => penFor(c).colour)).size") >= 16
    assert page(f"{figure}.legend.entries.length") >= 16
    assert page(f"{figure}.painter.xMarks.ticks.map(({{text}}) => text)") == ["smooth", "rough"]
    assert warning in page(f"{figure}.warning.textContent")
    assert warning in page("byId('points').textContent")
    assert page("document.querySelector('caption').textContent") == "seed = 1, law = smooth"


def test_a_page_replaces_only_an_earlier_page(rotorgas, run):
    own = rotorgas.write("own.html", "mine")
    assert "--force" in rotorgas("report", run, "-o", own, status=2).stderr
    assert "the run itself" in rotorgas("report", run, "-o", run, "--force", status=2).stderr
    assert own.read_text() == "mine"
    rotorgas("report", run, "-o", own, "--force")
    rotorgas("report", run, "-o", own)
    assert own.read_text().startswith("<!DOCTYPE html>")
