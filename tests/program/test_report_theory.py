"""Theory along a sweep: each under its own name, only where it holds, and between the points."""

import csv
import io
import re

import numpy as np
import pytest
from selenium.webdriver import ActionChains

pytest_plugins = ["report_browser"]

FLUID, CRYSTAL = "Kolafa-Labik-Malijevsky", "Speedy"
SPHERES = """
box = {packing_fraction = 0.2, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 108}
run = {time = 2.0, equilibration = 0.5}
"""


def carnahan_starling(y):
    return (1 + y + y**2 - y**3) / (1 - y)**3


def speedy(y):
    z = y / (np.pi / 18**0.5)
    return 3 / (1 - z) - 0.5921 * (z - 0.7072) / (z - 0.601)


def assert_follows(line, law, tolerance):
    """The line as it is drawn, and so also halfway along each of its chords."""
    x = np.linspace(line[0, 0], line[-1, 0], 500)
    assert np.interp(x, line[:, 0], line[:, 1]) == pytest.approx(law(x), rel=tolerance)


@pytest.fixture(scope="module")
def study(module_rotorgas):
    config = module_rotorgas.write("spheres.toml", SPHERES + """
        initial.lattice = "fcc"
        sweep.box.packing_fraction = [0.1, 0.3, 0.4, 0.5, 0.6, 0.7]""")
    module_rotorgas("ensemble", config, "-o", "spheres", "--quiet", "--threads", 1)
    return module_rotorgas.folder / "spheres"


def test_fluid_and_crystal_each_have_their_real_curve_and_range(rotorgas, page, study):
    page.open(rotorgas, study)
    curves = page.curves("Compressibility Z", "estimates")
    assert list(curves) == ["measured", f"theory: {FLUID}", f"theory: {CRYSTAL}"]
    _, fluid, crystal = curves.values()
    assert fluid[0, 0] == 0.1 and 0.493 < fluid[-1, 0] <= 0.494
    assert 0.545 <= crystal[0, 0] < 0.546 and crystal[-1, 0] == 0.7
    assert_follows(fluid, carnahan_starling, 4e-3)  # which is itself 0.3% off
    assert_follows(crystal, speedy, 1e-3)
    rows = page.saved_rows("Compressibility Z")
    for label, line in curves.items():
        assert [[float(x), float(y)] for name, x, y, *_ in rows if name == label] == [
            list(point) for point in line[:, :2]]


def test_a_dot_tells_its_measurement_though_theory_runs_through_it(rotorgas, page, study):
    page.open(rotorgas, study)
    figure = page.figure("Compressibility Z", "estimates")
    canvas = page.control("Compressibility Z", "//canvas")
    across, down = page(f"{figure}.painter.pixelOf({figure}.curves[0], 2)")
    for aside in (-3, 0, 3):
        ActionChains(page.driver).move_to_element_with_offset(
            canvas, across + aside - canvas.rect["width"] / 2, down - canvas.rect["height"] / 2
        ).perform()
        assert page(f"{figure}.reader.tooltip.textContent").startswith("measured: 0.4, ")


def test_analyze_names_each_theory(rotorgas, study):
    names = [FLUID] * 3 + [""] + [CRYSTAL] * 2
    rows = list(csv.DictReader(io.StringIO(rotorgas("analyze", study, "--csv").stdout)))
    assert [row["compressibility.theory_source"] for row in rows] == names
    assert [row["compressibility.theory"] != "" for row in rows] == [bool(name) for name in names]
    table = rotorgas("analyze", study).stdout
    key = dict(re.findall(r"^\[([a-z])\] (.*)$", table, re.MULTILINE))
    marks = [re.search(r"\[([a-z])\]", line) for line in table.splitlines()[1:7]]
    assert [key[mark[1]] if mark else "" for mark in marks] == names
    one = rotorgas("analyze", rotorgas.simulate(SPHERES), "--csv").stdout
    assert {row["quantity"]: row["theory_source"]
            for row in csv.DictReader(io.StringIO(one))}["compressibility"] == FLUID


@pytest.mark.parametrize("box, sweep, title, law", [
    ("box.size=8", "species.sphere.radius=[0.3, 0.7]", "Compressibility Z",
     lambda radius: carnahan_starling(108 * 4 / 3 * np.pi * radius**3 / 8**3)),
    ("box.size=8", "box.size=[6, 12]", "Compressibility Z",
     lambda size: carnahan_starling(108 * np.pi / 6 / size**3)),
    ("box.packing_fraction=0.2", "species.sphere.radius=[0.5, 2]", "Pressure",
     lambda radius: carnahan_starling(0.2) * 0.2 / (4 / 3 * np.pi * radius**3)),
    ("box.packing_fraction=0.2", "species.sphere.count=[50, 200]", "sphere: kurtosis",
     lambda count: -2 / (3 * count - 1)),
    ("box.packing_fraction=0.2", "initial.temperature=[0.01, 4]", "sphere: impact rate",
     lambda temperature: 6 * (carnahan_starling(0.2) - 1) * np.sqrt(temperature / np.pi)),
])
def test_theory_follows_any_swept_key(rotorgas, page, box, sweep, title, law):
    page.ensemble(rotorgas, SPHERES, box, f"sweep.{sweep}")
    measured, theory = page.curves(title, "estimates").values()
    assert list(theory[[0, -1], 0]) == list(measured[:, 0])
    assert_follows(theory, law, 4e-3)


def test_no_line_joins_what_has_nothing_between(rotorgas, page):
    """Neither two laws, nor the theory that rests on a measured pressure."""
    page.ensemble(rotorgas, SPHERES + """
        observe.profiles = true
        [sweep]
        "impact.law" = ["smooth", "rough"]
        "box.packing_fraction" = [0.1, 0.2]""", "box.boundary=wall")
    for against, title, label in [
            ("packing fraction", "Contact density z_low", "contact theorem, law = rough"),
            ("law", "sphere: translational temperature", "equipartition, packing fraction = 0.1")]:
        page.choose("against", against)
        marks = page.curves(title, "estimates")[f"theory: {label}"]
        assert list(np.isnan(marks[:, 1])) == [False, True, False]


def test_the_density_follows_its_equation_of_state_between_two_pressures(rotorgas, page):
    config = rotorgas.write("held.toml", """
        box = {packing_fraction = 0.25, boundary = "periodic"}
        species.sphere = {shape = "sphere", count = 108}
        stage = [{time = 1.0}, {time = 600.0, set = {"box.pressure" = 1.0}}]
        sweep."stage.1.set.box.pressure" = [0.5, 4.0]""")
    rotorgas("ensemble", config, "-o", "held", "--quiet", "--threads", 1)
    page.open(rotorgas, rotorgas.folder / "held")
    pressure, density = page.curves("Density", "estimates")[f"theory: {FLUID}"][:, :2].T
    assert len(pressure) > 8
    assert density * carnahan_starling(density * np.pi / 6) == pytest.approx(pressure, rel=4e-3)
