"""Follows the contributors' guide: its shape takes a file and a line, and reaches everything."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, Program

GAS = """
box = {{ packing_fraction = 0.25, dimensions = {dimensions} }}
species.a = {{ count = 40, {shape} }}
observe = {{ pair_distribution = true, correlations = true, profiles = true }}
run = {{ time = 8, equilibration = 0 }}
initial.lattice = "{lattice}"
"""
TRIANGLE = 'shape = "triangle", side = 0.5, mass = 3'
CLUSTER = f"""shape = "cluster", spheres = [{{ position = [0, 0] }}, {{ position = [0.5, 0] }}, \
{{ position = [0.25, {0.5 * 3 ** 0.5 / 2}] }}]"""


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """The program, with its model compiled again around the guide's file and line."""
    folder = tmp_path_factory.mktemp("shape")
    guide = (ROOT / "docs/contributing/shapes.md").read_text("utf-8")
    file, line = re.findall(r"```cpp\n(.*?)```", guide, re.DOTALL)
    shapes = folder / "model/shapes"
    shapes.mkdir(parents=True)
    (shapes / "triangle.cpp").write_text(file)
    (shapes / "shapes.def").write_text((ROOT / "src/model/shapes/shapes.def").read_text() + line)
    sources = [*(ROOT / "src/model").rglob("*.cpp"), shapes / "triangle.cpp"]
    (folder / "model.cpp").write_text("".join(f'#include "{path}"\n' for path in sources))

    def command(target):
        listed = subprocess.run(["ninja", "-t", "commands", "-s", target], cwd=PROGRAM.parent,
                                check=True, capture_output=True, text=True).stdout
        return [word for word in shlex.split(listed) if word not in (":", "&&")]

    link = command("rotorgas")
    compile_flags = [word for word in command(next(w for w in link if w.endswith(".o")))
                     if word.startswith(("-I", "-D", "-std", "-f", "/")) and word[-4:] != ".cxx"]
    headers = [f"-isystem{word}" for word in compile_flags if word.endswith("/include")
               and word[0] == "/"]
    subprocess.run([link[0], f"-I{folder}", *(w for w in compile_flags if w[0] == "-"), *headers,
                    "-c", folder / "model.cpp", "-o", folder / "model.o"], check=True)
    link[link.index("-o") + 1] = folder / "rotorgas"
    subprocess.run([link[0], folder / "model.o",
                    *(word for word in link[1:] if "librotorgas_model" not in str(word)
                      and "dependency-file" not in str(word))], cwd=PROGRAM.parent, check=True)
    return folder / "rotorgas"


@pytest.mark.parametrize("dimensions, lattice", [(3, "none"), (3, "fcc"), (2, "none")])
def test_the_guides_shape_is_the_cluster_of_its_spheres(trial, tmp_path, dimensions, lattice):
    rotorgas = Program(tmp_path)
    rotorgas.path = trial
    summaries = []
    for name, shape in (("cluster", CLUSTER), ("triangle", TRIANGLE)):
        gas = GAS.format(dimensions=dimensions, shape=shape, lattice=lattice)
        summaries.append(rotorgas.json("analyze", rotorgas.simulate(gas, name=name), "--json"))
    assert summaries[0]["impacts"] > 100
    assert summaries[0] == summaries[1]

    rotorgas("report", "triangle.h5md")
    page = (tmp_path / "triangle.html").read_text("utf-8")
    assert page.count('"place":') == 3
    for export in ("out.xyz", "out.gsd", "out.csv"):
        rotorgas("export", "triangle.h5md", "-o", export)
        again = rotorgas.write("again.toml", f"initial.from = '{export}'\nrun.time = 1\n")
        resolved = rotorgas("check", again).stdout
        assert 'shape = "triangle"' in resolved and "side = 0.5" in resolved
    rows = (tmp_path / "out.xyz").read_text().splitlines()[2:5]
    corners = np.array([row.split()[1:4] for row in rows], float)
    assert np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1) == pytest.approx(0.5)


def test_its_keys_are_checked_as_any_others(trial, tmp_path):
    rotorgas = Program(tmp_path)
    rotorgas.path = trial
    for shape, fault in (('shape = "rotor", side = 1', "is for triangles"),
                         ('shape = "triangle", length = 1', "a triangle has radius, side and mass"),
                         ('shape = "triangle", side = -1', "species.a.side")):
        gas = rotorgas.write("gas.toml", GAS.format(dimensions=3, shape=shape, lattice="none"))
        assert fault in rotorgas("check", gas, status=2).stderr
