"""Follows the manual as a reader would: saves each config, and runs each command and script.

A page's blocks run in order, in one fresh folder. A `toml` block whose first line is `# NAME.toml`
is saved under that name. A `console` block shows commands that change the machine, and is not run.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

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
    links = [(page, link) for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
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
    assert follow("docs/tutorial.md", rotorgas) >= {"gas.html", "sweep.html",
                                                    "equation-of-state.png"}
    gas = rotorgas.json("analyze", "gas.h5md", "--json")
    assert gas["time"] == 240
    assert gas["compressibility"]["mean"] == pytest.approx(1.76, abs=0.03)
    for mode in ("translational", "rotational"):
        temperature = gas["species"]["rotor"][f"{mode}_temperature"]
        assert temperature["mean"] == pytest.approx(0.6, abs=0.02)
    cooling = rotorgas.json("analyze", "cooling.h5md", "--json")
    assert "drifting" in cooling["temperature"]["warning"]
    assert "theory" not in cooling["compressibility"]


def test_the_analysis_page_works(rotorgas):
    assert follow("docs/analysis.md", rotorgas) >= {"slab.json", "slab.csv", "energies.png",
                                                    "structure.png"}
