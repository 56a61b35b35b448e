"""Follows the manual as a reader would: saves each config, and runs each command and script.

A page's blocks run in order, in one fresh folder. A `toml` block whose first line is `# NAME.toml`
is saved under that name. A `console` block shows commands that change the machine, and is not run.
"""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from matplotlib.image import imread

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def follow(page, rotorgas):
    """Runs a page, and returns the names of the files that it made."""
    folder = rotorgas.folder
    shutil.copytree(ROOT / "configs", folder / "configs")
    (folder / "build").mkdir()
    (folder / "build" / "rotorgas").symlink_to(rotorgas.path)
    environment = {**os.environ, "MPLBACKEND": "Agg",
                   "PATH": f"{folder / 'build'}{os.pathsep}{os.environ['PATH']}"}
    for language, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if language == "toml" and (name := re.match(r"# (\S+\.toml)\n", text)):
            rotorgas.write(name[1], text)
        elif language in ("sh", "python"):
            command = ["bash", "-e", "-c"] if language == "sh" else [sys.executable, "-c"]
            done = subprocess.run([*command, text], cwd=folder, env=environment, text=True,
                                  capture_output=True, timeout=600)
            assert done.returncode == 0, f"{page}:\n{text}\n{done.stderr}"
    return {path.name for path in folder.iterdir() if path.stat().st_size > 0}


def test_every_link_leads_to_a_file_and_a_heading():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]
    links = [(page, link) for page in pages
             for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text("utf-8")))]
    assert len(links) > 20
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), f"{page.name}: {link}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{page.name}: {link}"


def test_the_readme_works(rotorgas):
    # The two scripts that build and test have brought us here, so they need only exist.
    scripts = rotorgas.folder / "scripts"
    shutil.copytree(ROOT / "scripts", scripts)
    for name in ("setup", "test"):
        assert os.access(scripts / name, os.X_OK)
        (scripts / name).write_text("#!/bin/sh\n")
    follow("README.md", rotorgas)
    assert "</html>" in (rotorgas.folder / "build" / "showcase.html").read_text(encoding="utf-8")


def test_the_tutorial_works_and_says_what_happens(rotorgas):
    assert follow("docs/tutorial.md", rotorgas) >= {"one.html", "spheres.html",
                                                    "equation-of-state.png"}
    one = rotorgas.json("analyze", "one.h5md", "--json")
    assert one["compressibility"]["mean"] == pytest.approx(2.4, abs=0.1)
    assert one["target_met"] and one["equilibration"] > 0
    short = rotorgas.json("analyze", "short.h5md", "--json")["compressibility"]
    assert short["mean"] is None and short["needed_time"] > 1
    points = rotorgas.json("analyze", "spheres", "--json")["points"]
    assert len(points) == 7 and all(point["target_met"] for point in points)
    found = [point["compressibility"] for point in points]
    assert "theory" not in found.pop(4)
    for z in found:
        # Four standard errors, and 2/N for the size of the gas.
        assert abs(z["mean"] - z["theory"]) < 4 * z["error"] + 2 / 256 * z["theory"]


def test_the_page_on_drives_works_and_says_what_happens(rotorgas):
    follow("docs/drives.md", rotorgas)
    bed = json.loads((rotorgas.folder / "bed.json").read_text())
    assert bed["power"]["z_low"]["mean"] == pytest.approx(bed["dissipation_rate"]["mean"], rel=0.1)
    assert bed["wall_pressure"]["z_low"]["mean"] == pytest.approx(1, rel=0.05)


def test_the_page_on_containers_works_and_says_what_happens(rotorgas):
    follow("docs/containers.md", rotorgas)
    drum, stirred = (json.loads((rotorgas.folder / f"{name}.json").read_text())
                     for name in ("drum", "stirred"))
    assert abs(drum["temperature"]["mean"] - 1) < 4 * drum["temperature"]["error"]
    assert drum["angular_momentum"]["mean"] > 20 * drum["angular_momentum"]["error"]
    power = stirred["power"]["fixed"]
    assert abs(power["mean"] - stirred["dissipation_rate"]["mean"]) < 4 * power["error"]


def test_the_page_on_the_plane_works(rotorgas):
    follow("docs/plane.md", rotorgas)
    z = json.loads((rotorgas.folder / "discs.json").read_text())["compressibility"]
    assert abs(z["mean"] - z["theory"]) < 4 * z["error"] + 2 / 400 * z["theory"]


def test_the_page_on_starts_works(rotorgas):
    assert "at-0.62.h5md" in follow("docs/starts.md", rotorgas)
    assert rotorgas("check", "crystal.toml").stderr == ""


def test_the_page_on_experiments_works_and_says_what_happens(rotorgas):
    assert "quench.html" in follow("docs/experiments.md", rotorgas)
    dense, hot, cooled = rotorgas.json("analyze", "quench.h5md", "--json")["stages"]
    assert dense["packing_fraction"] == pytest.approx(0.35)
    assert hot["temperature"]["mean"] == pytest.approx(2)
    assert cooled["temperature"]["last"] < 0.1
    held = rotorgas.json("analyze", "pressure.h5md", "--json")
    assert held["target_met"]
    assert abs(held["density"]["mean"] - 0.65) < 4 * held["density"]["error"]


def test_the_page_on_estimates_works_and_says_what_happens(rotorgas):
    follow("docs/estimates.md", rotorgas)
    found, named = (json.loads((rotorgas.folder / f"{name}.json").read_text())
                    for name in ("found", "named"))
    assert found["compressibility"]["mean"] > 1
    assert found["species"]["grain"]["kurtosis"]["error"] > 0
    temperature = found["temperature"]
    assert temperature["mean"] is None and temperature["error"] is None and temperature["reason"]
    assert named["temperature"]["mean"] > temperature["last"] > 0
    assert [warning["kind"] for warning in named["temperature"]["warnings"]] == ["drift"]


def test_the_page_on_transport_works(rotorgas):
    assert "dense.html" in follow("docs/transport.md", rotorgas)
    assert rotorgas.json("analyze", "dense.h5md", "--json")["target_met"]


def test_the_analysis_page_works(rotorgas):
    assert follow("docs/analysis.md", rotorgas) >= {"slab.json", "slab.csv", "energies.png",
                                                    "structure.png"}
    summary = json.loads((rotorgas.folder / "slab.json").read_text())
    assert summary == rotorgas.json("analyze", "slab.h5md", "--json")
    assert (f"\ncompressibility,{summary['compressibility']['mean']},"
            in (rotorgas.folder / "slab.csv").read_text())
    assert "profiles/z/rotor/density" in json.loads(
        (rotorgas.folder / "curves.json").read_text())["curves"]
    for name in ("energies.png", "structure.png"):
        colours = imread(rotorgas.folder / name)[..., :3]
        assert (np.ptp(colours, axis=2) > 0.3).mean() > 0.002, "a curve is drawn"
