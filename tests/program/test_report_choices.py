"""What a reader does with a page: menus and Back, zoom, keys, and saved files."""

import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

pytest_plugins = ["report_browser"]

ROTORS = """
box = {size = 9.0, boundary = ["periodic", "periodic", "wall"]}
species.rotor = {shape = "rotor", count = 60}
run = {time = 4.0, equilibration = 1.0}
"""


@pytest.fixture(scope="module")
def study(module_rotorgas):
    config = module_rotorgas.write("study.toml", ROTORS + """
        [sweep]
        "initial.temperature" = [100.0, 100.0002]
        "box.gravity" = [[0, 0, -0.5], [0, 0, 0.5]]
        "impact.tangential_restitution" = [-0.5, 0.5]""")
    module_rotorgas("ensemble", config, "-o", "study", "--quiet", "--threads", 1,
                    "--set=impact.law=rough", "--set=run.time=0.4", "--set=run.equilibration=0.1")
    return module_rotorgas.folder / "study"


@pytest.fixture(scope="module")
def run(module_rotorgas):
    return module_rotorgas.simulate(ROTORS, "output.snapshot_interval=2")


def leave_and_return(page):
    page.driver.get("data:text/html,elsewhere")
    page.driver.back()
    page.settle()


def chosen(page):
    return page("[...document.querySelectorAll('select')].map((s) => s.selectedOptions[0]?.text)")


def test_back_to_an_ensemble_keeps_menus_and_plots_together(rotorgas, page, study):
    page.open(rotorgas, study)
    first = page.curves("Temperatures")["rotor: rotation"][:, 1]
    Select(page.find("point")).select_by_index(5)
    page.choose("against", "temperature")
    Select(page.control("Energy distribution", "//select")).select_by_index(2)
    menus, curve = chosen(page), page.curves("Temperatures")["rotor: rotation"][:, 1]
    leave_and_return(page)
    assert chosen(page) == menus
    assert np.array_equal(page.curves("Temperatures")["rotor: rotation"][:, 1], curve)
    assert not np.array_equal(curve, first)
    assert page("report.estimates[0].axes.x.label") == "temperature"
    assert page("report.figures.at(-1).axes.x.label") == "rotational energy of a body"
    point = Select(page.find("point")).first_selected_option.text
    assert all(point in text for text in page(
        "[...byId('plots').children, byId('tables')].map((card) => card.innerText)"))


def test_back_to_a_run_keeps_menus_and_the_view_together(rotorgas, page, run):
    page.open(rotorgas, run)
    Select(page.find("clip")).select_by_index(0)
    page.choose("colour", "colour by energy")
    page.find("axes").click()
    Select(page.control("Energy distribution", "//select[2]")).select_by_index(1)
    menus, picture = chosen(page), page.picture()
    leave_and_return(page)
    assert chosen(page) == menus and page.find("axes").is_selected()
    assert page.picture() == picture and page("report.player.clip.smooth")
    assert "pooled" in page("report.figures[0].caption.textContent")


def test_a_zoom_ends_when_the_axis_changes(rotorgas, page, study):
    page.open(rotorgas, study)
    for title, group, menu in [
            ("Compressibility Z", "estimates", page.find("against")),
            ("Energy distribution", "figures", page.control("Energy distribution", "//select"))]:
        figure = page.figure(title, group)
        page.control(title, "//canvas").send_keys("+++")
        assert page(f"{figure}.showAll").is_displayed()
        Select(menu).select_by_index(0 if group == "estimates" else 2)
        assert not page(f"{figure}.showAll").is_displayed()
        assert page.cut_off() == []
    assert 100 - 1e-4 < page("report.estimates[0].axes.x.low") < 100


def test_keys_read_points_and_reset_the_views(rotorgas, page, run):
    page.open(rotorgas, run)
    canvas = page.control("Temperatures", "//canvas")
    curves = page.curves("Temperatures")
    for keys, label, k in [("...", "rotor: translation", 2), (",", "rotor: translation", 1),
                           (Keys.ENTER, "rotor: rotation", 1)]:
        canvas.send_keys(keys)
        x, y, _ = curves[label][k]
        assert page.control("Temperatures", "//*[@role='status']").text == f"{label}: {x:g}, {y:g}"
    whole = page.picture()
    for reset in (lambda: page.find("scene").send_keys("0"), page.find("reset-view").click):
        page.find("scene").send_keys(Keys.ARROW_LEFT, "+")
        assert page.picture() != whole
        reset()
        assert page.picture() == whole


def test_play_shows_its_focus(rotorgas, page, run):
    page.open(rotorgas, run)
    page.find("scene").send_keys(Keys.TAB)
    play = page.find("play")
    assert play == page.driver.switch_to.active_element
    assert play.value_of_css_property("outline-style") == "solid"
    assert (play.value_of_css_property("outline-color")
            != play.value_of_css_property("background-color"))


def test_every_point_saves_under_a_name_of_its_own(rotorgas, page, study):
    """Its values differ by a sign, a sign within a list, or the seventh digit."""
    page.open(rotorgas, study)
    names = []
    for k in (0, 1, 2, 4):
        Select(page.find("point")).select_by_index(k)
        file = page.save(page.control("Temperatures", "//button[.='CSV']"))
        names.append(file.name)
        assert f'{page.curves("Temperatures")["rotor: rotation"][-1, 1]}' in file.read_text("utf-8")
        file.unlink()  # or the browser would number the next
    assert len(set(names)) == 4 and names[0].endswith("restitution-minus-0.5.csv")


def test_a_saved_gas_has_its_key_clear_of_the_bodies(rotorgas, page, run):
    page.open(rotorgas, run)
    page.find("scene").send_keys("+" * 8)
    height = page("byId('scene').clientHeight")
    key = imread(page.save(page.find("save-scene")))[3 * height:, :, :3]
    dark, white = (key < 0.15).all(axis=2), (key > 0.95).all(axis=2)
    assert len(key) > 100 and dark.mean() > 0.95 and white.sum() > 500
