"""That all of a page can be seen and told apart: pens, legends, tables, axes, marks and rods."""

import base64
import io
import json

import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

pytest_plugins = ["report_browser"]

SPHERES = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 64}
"""


@pytest.fixture(scope="module")
def mixture(module_rotorgas):
    """The first point keeps its energy. The others cool, and so have other plots."""
    config = module_rotorgas.write("mixture.toml", SPHERES + """
        species.rotor = {shape = "rotor", count = 40}
        impact.law = "rough"
        run.time = 30.0
        sweep.impact.restitution = [1.0, 0.97, 0.95]""")
    module_rotorgas("ensemble", config, "-o", "mixture", "--quiet", "--threads", 1)
    return module_rotorgas.folder / "mixture"


def test_all_points_lose_no_plot_and_share_no_pen(rotorgas, page, mixture):
    page.open(rotorgas, mixture)
    counts = []
    for k in range(4):
        Select(page.find("point")).select_by_index(k)
        pens = dict(page("report.figures.map(({plot}) => [plot.title, plot.curves"
                         ".map(penFor).map(({colour, dash}) => `${colour} ${dash}`)])"))
        assert [title for title in pens if len(set(pens[title])) < len(pens[title])] == []
        counts.append({title: len(pens[title]) for title in pens})
    *points, overlaid = counts
    assert "Energy books" in set(points[1]) - set(points[0])
    assert points[0]["Velocity components"] == 7
    assert overlaid == {title: sum(point.get(title, 0) for point in points)
                        for title in set().union(*points)}


@pytest.mark.parametrize("width", [1400, 390])
def test_nothing_is_out_of_sight_without_a_sign(rotorgas, page, mixture, width):
    page.screen(width)
    page.open(rotorgas, mixture)
    assert page("document.documentElement.scrollWidth") <= width
    signs = page("""[...document.querySelectorAll('main *')].filter(
        (box) => getComputedStyle(box).overflow !== 'visible' &&
            Math.max(box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight) > 1)
        .map((box) => box.previousSibling.checkVisibility() && box.previousSibling.innerText)""")
    assert signs and all(sign.startswith("scroll ") for sign in signs)
    legend = page.control("Velocity components", "//*[@class='legend']")
    assert legend.text.count("restitution") == 12
    legend.find_element(By.XPATH, "button[.='show 9 more']").click()
    assert legend.text.count("restitution") == 21


def test_a_phone_has_room_for_fingers(rotorgas, page):
    page.screen(390)
    page.open(rotorgas, rotorgas.simulate(SPHERES, "run.time=1"))
    sizes = page("""[...document.querySelectorAll('button, select')]
        .filter((control) => control.checkVisibility()).map((control) =>
            [control.matches('.legend *'), Math.min(control.offsetWidth, control.offsetHeight)])""")
    assert len(sizes) > 20 and all(size >= (32 if entry else 44) for entry, size in sizes)


def test_a_withheld_point_is_marked_with_its_reason(rotorgas, page, mixture):
    page.open(rotorgas, mixture)
    points = rotorgas.json("analyze", mixture, "--json")["points"]
    reason = points[1]["pressure"]["reason"]
    figure = page.figure("Pressure", "estimates")
    assert page(f"{figure}.painter.withheld({figure}.curves[0])") == [0, 1]
    assert f"× withheld: {reason}" in page.control("Pressure", "").text
    assert reason in page.find("points").text and reason in page.find("tables").text
    assert [(x, y, reason in why) for _, x, y, _, why in page.saved_rows("Pressure")[:2]] == [
        ("0.95", "", True), ("0.97", "", True)]
    assert page(page.figure("Dissipation rate", "estimates") + ".plot.stamp") == (
        "withheld at every point")


def test_the_table_of_points_leads_with_what_the_study_is_for(rotorgas, page):
    page.ensemble(rotorgas, SPHERES + """
        observe.correlations = true
        run = {time = 60.0, equilibration = 5.0}
        ensemble.target.pressure = 0.5
        sweep.box.packing_fraction = [0.1, 0.2]""")
    head, *rows = page("[...byId('points').querySelectorAll('tr')]"
                       ".map((row) => [...row.cells].map((cell) => cell.innerText))")
    assert head[:3] == ["packing fraction", "pressure", "compressibility Z"]
    for row, point in zip(rows, rotorgas.json("analyze", "study", "--json")["points"], strict=True):
        for label, estimate in [("pressure", point["pressure"]),
                                ("sphere: diffusion", point["species"]["sphere"]["diffusion"])]:
            shown = float(row[head.index(label)].split()[0])
            assert shown == pytest.approx(estimate["mean"], abs=estimate["error"] / 10)


@pytest.mark.parametrize("time, levels_off", [(8, False), (1500, True)])
def test_a_curve_says_whether_it_has_a_plateau(rotorgas, page, time, levels_off):
    run = rotorgas.simulate(SPHERES, f"run.time={time}", "run.equilibration=1",
                            "observe.transport=true", "observe.correlations=true")
    page.open(rotorgas, run)
    for title in ("Shear viscosity", "Mean-square displacement"):
        assert page(page.figure(title) + ".plot.stamp") == ("" if levels_off else "no plateau")
        assert ("is withheld" in page.control(title, "").text) != levels_off
    curves = page.curves("Shear viscosity")
    assert ("the value read off" in curves) == levels_off
    if levels_off:
        [(lag, value, _)] = curves["the value read off"]
        assert value == rotorgas.json("analyze", run, "--json")["shear_viscosity"]["mean"]
        slopes = curves["slope from t to 2t"]
        assert slopes[slopes[:, 0] == lag, 1] == pytest.approx([value])


def test_an_axis_has_ticks_enough_and_tells_what_it_leaves_out(rotorgas, page, mixture):
    page.open(rotorgas, mixture)
    ranges = [[log, [low, low * (1 + 1.07**k / 100)]] for log in (False, True)
              for low in (1, 1.3, 2.1, 3.2, 5.1) for k in range(0, 300, 2)]
    counts = page(f"{json.dumps(ranges)}.flatMap(([log, range]) => [4, 6, 8].map("
                  "(most) => new Axis('', log, range).marks(most).ticks.length))")
    assert min(counts) >= 3 and max(counts) <= 11

    page.choose("point", "restitution = 1")
    page.control("Temperatures", "//button[.='log y']").click()
    assert "leaves out" not in page.control("Temperatures", "").text
    lost = (page.curves("Energy drift")["drift"][:, 1] <= 0).sum()
    page.control("Energy drift", "//button[.='log y']").click()
    assert f"log y leaves out {lost} point" in page.control("Energy drift", "").text


def test_a_gas_at_rest_has_no_bars_until_it_moves(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate(
        SPHERES, "initial.temperature=0", "box.boundary=wall", "box.gravity=[0, 0, -1]",
        "walls.z_low={amplitude = 0.1, frequency = 1}", "run.time=10"))
    assert page("report.figures[0].plot.stamp").startswith("at rest")
    assert len(page.curves("Energy distribution")["sphere"]) == 0
    page.scrub(50)
    assert page("report.figures[0].plot.stamp") == ""
    assert len(set(page.curves("Energy distribution")["sphere"][:, 1])) > 5


def test_a_profile_has_no_means_where_hardly_a_body_ever_was(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate(
        SPHERES, "box={size = [6, 6, 30], boundary = 'wall', gravity = [0, 0, -1]}",
        "walls.z_low.temperature=1", "observe.profile_bins=30", "run.time=150",
        "run.equilibration=100"))
    _, density, error = page.curves("Density along z")["sphere"].T
    drawn = ~np.isnan(page.curves("Temperature along z")["sphere: translation"][:, 1])
    rare = (density < density.sum() / 1000) & (density < 2 * error)
    assert (density[rare] > 0).any() and not drawn[rare].any() and drawn[density > 2 * error].all()


@pytest.mark.parametrize("axis", [[0, 0, 1], [0, 1, -1]])
def test_a_capsule_is_smooth_on_a_sharp_screen_and_when_saved(rotorgas, page, axis):
    page.screen(1400, ratio=2)
    page.open(rotorgas, rotorgas.simulate(f"""
        box = {{size = 8.0, boundary = "wall"}}
        species.rod = {{shape = "capsule", length = 6.0}}
        body = [{{species = "rod", position = [4, 4, 4], velocity = [0.1, 0, 0], axis = {axis}}}]
        run.time = 0.1"""))
    page("report.player.scene.paintBox = () => {}")  # its edges cross the rod
    page.find("spins").click()
    page.settle()
    pieces = page("(({scene}) => scene.shapes(scene.camera()))(report.player)")
    assert len(pieces) > 1
    middle = np.linspace(*([end["x"], end["y"]] for end in (pieces[0]["a"], pieces[-1]["b"])), 2000)
    saved = imread(page.save(page.find("save-scene")))
    shown = imread(io.BytesIO(base64.b64decode(page.picture().split(",")[1])))
    for picture, scale in ((shown, 1), (saved, 1.5)):
        x, y = np.round(middle * scale).astype(int).T
        assert picture[y, x, 0].min() > 0.9 * np.median(picture[y, x, 0]) > 0.5


def test_only_a_start_that_relaxes_has_a_plot_of_its_own(rotorgas, page):
    for spin, relaxes in ((0, True), (1, False)):
        page.open(rotorgas, rotorgas.simulate(
            SPHERES, "impact.law=rough", f"initial.rotational_temperature={spin}", "run.time=300",
            "observe.transport=true", "output.snapshot_interval=0", name=f"spin-{spin}"))
        assert page("DATA.results.find(({label}) => label.endsWith('relaxation time')).mean") > 0
        titles = page("report.figures.map(({plot}) => plot.title)")
        assert ("Temperatures at the start" in titles) == relaxes
