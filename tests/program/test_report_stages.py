"""Pages of runs and ensembles with stages, with a box that resizes, and with many sizes."""

import h5py
import numpy as np
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

pytest_plugins = ["report_browser"]

MARKUP = "<img src=x onerror=alert(1)>"
# The floor stops off the middle of its stroke, and then swings about another place.
SHAKEN = """
box = {size = [8.0, 8.0, 10.0], boundary = ["periodic", "periodic", "wall"]}
species.grain = {shape = "sphere", count = 80}
impact.restitution = 0.9
walls.z_low = {amplitude = 0.5, frequency = 0.25}
output = {snapshot_interval = 0.5, sample_interval = 0.25}
[[stage]]
time = 5.0
temperature = 1.5
[[stage]]
time = 10.0
set = {"walls.z_low.amplitude" = 0.0, "impact.law" = "rough"}
temperature = 4.0
[[stage]]
time = 5.0
set = {"walls.z_low.amplitude" = 0.25, "walls.restitution" = 0.8}
"""
JAM = """
box = {packing_fraction = 0.3, boundary = "periodic"}
species.ball = {shape = "sphere", count = 40, size_spread = {kind = "uniform", width = 0.1}}
[[stage]]
time = 2.0
[[stage]]
compress = {rate = 0.01, compressibility = 1e3}
"""


def drawn(page):
    """The centres and the six faces on show, in the coordinates of the run."""
    scene = page("""(({scene, playback}) => ({
        unit: scene.unit, middle: playback.corner.map((x, k) => x + playback.size[k] / 2),
        bodies: [...scene.bodies], faces: [0, 1, 2, 3, 4, 5].map((k) => scene.facePlace(k))
    }))(report.player)""")
    return [np.array(places) * scene["unit"] + scene["middle"] for places in (
        np.reshape(scene["bodies"], (-1, 13))[:, :3], np.reshape(scene["faces"], (3, 2)).T)]


def play_whole_run(page):
    page("byId('clip').value = DATA.playback.clips.length - 1, "
         "byId('clip').dispatchEvent(new Event('change'))")


def cells(page, name="stages"):
    return page(f"[...byId('{name}').querySelectorAll('tr')]"
                ".map((row) => [...row.cells].map((cell) => cell.textContent))")


@pytest.fixture(scope="module")
def shaken(module_rotorgas):
    return module_rotorgas.simulate(SHAKEN)


def test_plots_span_the_stages_and_mark_them(rotorgas, page, shaken):
    page.open(rotorgas, shaken)
    with h5py.File(shaken) as file:
        for title, label, path in (
                ("Temperatures", "grain: translation", "grain/translational_temperature"),
                ("Impacts", "between bodies", "impacts"), ("Energy books", "supplied", "supplied")):
            x, y, _ = page.curves(title)[label].T
            assert x == pytest.approx(file["series/time"][:]) and x[-1] == 20
            assert y == pytest.approx(file[f"series/{path}"][:])
        page.choose("shown-stage", "stage 0: scaled to kT = 1.5")
        own = page.curves("Impacts", "stageFigures")["between bodies"]
        assert own[:, 1] == pytest.approx(file["stages/0/series/impacts"][:])
    assert "grain: rotation" in page.curves("Temperatures")  # which only later stages have
    marks = page(page.figure("Impacts") + ".painter.stages.map(({start, end}) => [start, end])")
    assert marks == [[0, 5], [5, 15], [15, 20]] and page.cut_off() == []


def test_the_table_tells_what_each_stage_changed_and_found(rotorgas, page, shaken):
    page.open(rotorgas, shaken)
    head, *rows = cells(page)
    assert [row[2:4] for row in rows] == [["0", "5"], ["5", "10"], ["15", "5"]]
    assert rows[0][1] == "scaled to kT = 1.5"
    assert {"scaled to kT = 4", 'impact.law = "rough"', "no walls.z_low.amplitude"} <= set(
        rows[1][1].split("; "))
    assert set(rows[2][1].split("; ")) == {"walls.restitution = 0.8",
                                           "walls.z_low.amplitude = 0.25"}
    stages = rotorgas.json("analyze", shaken, "--json")["stages"]
    shown = page("DATA.stages.map((stage) => resultOf(stage, 'temperature'))")
    assert [row["mean"] for row in shown] == [stage["temperature"]["mean"] for stage in stages]
    for row, result in zip(rows, shown):
        assert row[head.index("temperature")].startswith(result["text"])


def test_the_player_follows_the_floor_and_the_histograms(rotorgas, page, shaken):
    page.open(rotorgas, shaken)
    assert "bit for bit" in page.find("notes").text
    play_whole_run(page)
    with h5py.File(shaken) as file:
        # The floor stops at the top of its stroke, and later swings about that place.
        for time, stage, floor in ((3, 0, -0.5), (5, 0, 0.5), (9, 1, 0.5), (18, 2, 0.25)):
            frame = list(file["bodies/time"]).index(time)
            page.scrub(frame)
            centres, faces = drawn(page)
            assert np.abs(centres - file["bodies/grain/position"][frame]).max() < 2e-4
            assert faces[:, 2] == pytest.approx([floor, 10], abs=1e-6)
            assert f"stage {stage}" in page.find("key").text
            sample = round((time - (0, 5, 15)[stage]) / 0.25)
            counts = file[f"stages/{stage}/distributions/grain/translational_energy/counts"][sample]
            assert page("report.player.counts(0)") == list(counts)
    Select(page.control("Energy distribution", "//select")).select_by_visible_text(
        "rotational energy")
    assert "grain" in page.curves("Energy distribution")
    page.scrub(1)
    assert page("report.figures[0].plot.stamp") == "none in this stage"


def test_a_jam(rotorgas, page):
    run = rotorgas.simulate(JAM, "output.snapshot_interval=1")
    page.open(rotorgas, run)
    play_whole_run(page)
    title = "Compressibility against packing"
    jam = rotorgas.json("analyze", run, "--json")["jammed_packing_fraction"]["mean"]
    curves = page.curves(title)
    assert curves[f"stage 1: jam at {jam:.4f}"][:, 0] == pytest.approx([jam, jam])
    assert page(page.figure(title) + ".axes.y.log")
    with h5py.File(run) as file:
        packing, z = (file[f"stages/1/series/{name}"][:]
                      for name in ("packing_fraction", "compressibility"))
        x, y, _ = curves["stage 1"].T
        assert y == pytest.approx(z[1:]) and np.all((packing[:-1] <= x) & (x <= packing[1:]))
        assert page.curves("Packing fraction")["packing fraction"][:, 1] == pytest.approx(
            file["series/packing_fraction"][:])
        for frame in (0, 12, len(file["bodies/time"]) - 1):
            page.scrub(frame)
            centres, faces = drawn(page)
            assert np.abs(centres - file["bodies/ball/position"][frame]).max() < 2e-4
            assert faces == pytest.approx(np.array([[0, 0, 0], file["box/size"][frame]]), abs=1e-6)
    assert f"0.3 to {packing[-1]:.3g}" in page.find("facts").text


def test_walls_close_in_between_frames(rotorgas, page):
    run = rotorgas.simulate("""
        box = {size = [12.0, 10.0], boundary = ["periodic", "wall"]}
        species.rotor = {shape = "rotor", count = 10}
        output.snapshot_interval = 0.05
        stage = [{compress = {rate = 0.1, packing_fraction = 0.3}}]""")
    page.open(rotorgas, run)
    assert page("DATA.playback.clips.map((clip) => clip.smooth)") == [True]
    page("report.player.seek(40.5)")
    page.settle()
    centres, faces = drawn(page)
    with h5py.File(run) as file:
        sizes = file["box/size"][40:42]
        path = (file["bodies/rotor/position"][40:42]
                + file["bodies/rotor/image"][40:42] * sizes[:, None])
    assert faces[1, :2] == pytest.approx(sizes.mean(axis=0)[:2], abs=1e-6)
    assert np.abs(centres - path.mean(axis=0) % sizes.mean(axis=0)).max() < 2e-3


def test_the_opening_at_a_pressure_has_the_box_of_its_time(rotorgas, page):
    run = rotorgas.simulate("""
        box = {packing_fraction = 0.2, boundary = "periodic", pressure = 2.0}
        species.ball = {shape = "sphere", count = 50}
        output.snapshot_interval = 0
        run.time = 5.0""")
    page.open(rotorgas, run)
    opening, whole = page("DATA.playback.clips.map(({frames}) => frames.at(-1))")
    with h5py.File(run) as file:
        assert opening["size"] == whole["size"] == list(file["box/size"][-1])
    assert opening["bodies"] == whole["bodies"]
    assert "held pressure\n2" in page.find("facts").text
    assert "packing fraction" in page.curves("Packing fraction")


def test_each_body_has_its_own_size(rotorgas, page):
    run = rotorgas.simulate("""
        box = {packing_fraction = 0.1, boundary = "periodic"}
        species.ball = {shape = "sphere", count = 9, size_spread = {kind = "uniform", width = 0.3}}
        species.rotor = {shape = "rotor", count = 8, size_spread = {kind = "normal", width = 0.2}}
        species.plain = {shape = "sphere", count = 3}
        impact = {restitution = 0.9, restitution_speed = 2.0}
        output.snapshot_interval = 0.01
        run.time = 0.1""")
    page.open(rotorgas, run)
    balls = """(({scene}) => scene.shapes(([x, y, z]) => ({x, y, z})).filter(({radius}) => radius)
        .map(({x, y, z, radius, colour}) => [x, y, z, radius].map((n) => n * scene.unit)
        .concat(colour)))(report.player)"""
    page.choose("colour", "colour by size")
    shown = np.array(page(balls))
    with h5py.File(run) as file:
        radii = file["particles/trajectory/radius"][:]
        ends = file["particles/trajectory/position/value"][0]
        spread = np.std(file["bodies/ball/scale"][:])
    assert shown[:, 3] == pytest.approx(radii) and np.ptp(radii) > 0.4
    assert np.abs(shown[:, :3] + np.divide(page("DATA.playback.size"), 2) - ends).max() < 1e-3
    shades = shown[np.argsort(radii), 4]
    assert np.all(np.diff(shades) >= 0) and (shades[0], shades[-1]) == (0, 15)
    facts = page.find("facts").text
    assert f"{100 * spread:.3g}%" in facts and "0.9 at speed 2" in facts


def test_a_name_in_a_stages_change_stays_text(rotorgas, page):
    page.screen(390)
    page.open(rotorgas, rotorgas.simulate(f"""
        box = {{packing_fraction = 0.1, boundary = "periodic"}}
        species."{MARKUP}" = {{shape = "sphere", count = 20}}
        [[stage]]
        time = 1.0
        [[stage]]
        time = 1.0
        set = {{thermostat = {{temperature = 2.0, species = ["{MARKUP}"]}}, "impact.pair" = [
            {{species = ["{MARKUP}", "{MARKUP}"], restitution = 0.5}}]}}"""))
    assert MARKUP in cells(page)[2][1] and not page.driver.find_elements(By.TAG_NAME, "img")
    assert page("document.documentElement.scrollWidth") == 390


def test_many_stages_are_thinned(rotorgas, page):
    page.open(rotorgas, rotorgas.simulate(
        'box = {packing_fraction = 0.1, boundary = "periodic"}\n'
        'species.ball = {shape = "sphere", count = 20}\n'
        + "".join(f"[[stage]]\ntime = 0.5\ntemperature = {1 + k % 2}\n" for k in range(30))))
    assert len(cells(page)) == 31 and "only 24 stages" in page.find("notes").text
    assert page("[...byId('shown-stage').options].filter(({disabled}) => disabled).length") == 6
    play_whole_run(page)
    page.scrub(page("report.player.clip.frames.findIndex(({stage}) => stage === 25)"))
    assert "stage 25: scaled to kT = 2" in page.find("key").text


def test_a_sweep_inside_a_stage(rotorgas, page):
    page.ensemble(rotorgas, SHAKEN + """
        [ensemble]
        replicas = 3
        [sweep]
        "stage.1.temperature" = [1.0, 9.0]""")
    points = rotorgas.json("analyze", "study", "--json")["points"]
    for stage in (0, 1):
        Select(page.find("swept-stage")).select_by_index(stage)
        figure = page(page.figure("Temperature", "estimates") + ".plot")
        assert figure["xLabel"] == "stage 1: temperature"
        assert figure["curves"][0]["y"] == [point["stages"][stage]["temperature"]["mean"]
                                            for point in points]
    assert page(page.figure("Temperatures") + ".plot.stages[1].change") == "as swept"
    hot = page.curves("Temperatures")["stage 1: temperature = 9, grain: translation"]
    assert hot[-1, 0] == 20 and hot[21, 1] > 5 and hot[21, 2] > 0
    page.choose("point", "stage 1: temperature = 1")
    page.choose("shown-stage", "stage 0: scaled to kT = 1.5")
    assert page.curves("Temperatures", "stageFigures")["grain: translation"][-1, 0] == 5
    assert "scaled to kT = 1" in cells(page)[2][1]


def test_jams_of_different_lengths(rotorgas, page):
    page.ensemble(rotorgas, JAM + """
        [ensemble]
        replicas = 2
        [sweep]
        "stage.1.compress.rate" = [0.01, 0.03]""")
    points = rotorgas.json("analyze", "study", "--json")["points"]
    [jams] = page.curves("Jammed packing fraction", "estimates").values()
    assert list(jams[:, 1]) == [point["jammed_packing_fraction"]["mean"] for point in points]
    assert "size spread\n10%" in page.find("facts").text
    assert page("report.estimates.every(({plot}) => !plot.stamp)")
    assert "no mean series" in page.find("stages").text
    page.choose("shown-stage", "stage 0")
    assert len(page.curves("Impacts", "stageFigures")) == 2
