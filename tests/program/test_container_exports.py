"""Exports of round containers, fixed bodies and axles, for other programs and for a new run."""

import csv

import ase.io
import gsd.hoomd
import h5py
import MDAnalysis
import numpy as np
import pytest

# The post's centre is beyond the ceiling, and the side breathes.
CONFIG = """
box = {size = [10.0, 12.0, 8.0], container = "cylinder"}
walls.side = {amplitude = 0.2, frequency = 0.3}
species.ball = {shape = "sphere", count = 10}
species.post = {shape = "sphere", radius = 1.5, fixed = true}
species.paddle = {shape = "capsule", length = 2.0, fixed = true}
species.vane = {shape = "rotor", axle = [0.0, 0.6, 0.8]}
body = [
  {species = "post", position = [5, 6, 8.5]},
  {species = "paddle", position = [5, 6, 1], axis = [1, 0, 0], angular_velocity = [0, 0, 0.7]},
  {species = "vane", position = [5, 6, 4], axis = [1, 0, 0], angular_velocity = [0, 0.3, 0.4]},
]
impact.restitution = 0.9
run.time = 3.0
output.snapshot_interval = 1.0
"""
FIXED = [False] * 10 + [True] * 3 + [False] * 2
AXLES = np.array([[0, 0, 0]] * 13 + [[0, 0.6, 0.8]] * 2)
RADII = 5 + 0.2 * np.sin(2 * np.pi * 0.3 * np.arange(4))


@pytest.fixture(scope="module")
def run(module_rotorgas):
    return module_rotorgas.simulate(CONFIG)


def export(rotorgas, run, name):
    rotorgas("export", run, "-o", name)
    return str(rotorgas.folder / name)


def test_ase_finds_the_container_and_its_constraint(rotorgas, run):
    frames = ase.io.read(export(rotorgas, run, "gas.xyz"), ":")
    assert [atoms.info["container_radius"] for atoms in frames] == pytest.approx(RADII)
    last = frames[-1]
    assert last.info["container"] == "cylinder" and list(last.info["container_centre"]) == [5, 6, 4]
    assert list(last.constraints[0].get_indices()) == [10, 11, 12] and not last.pbc.any()
    assert last.arrays["axle"] == pytest.approx(AXLES)


def test_gsd_logs_them_and_leaves_a_body_in_the_wall(rotorgas, run):
    with gsd.hoomd.open(export(rotorgas, run, "gas.gsd")) as frames:
        assert [frame.log["container/radius"][0] for frame in frames] == pytest.approx(RADII)
        last = frames[-1]
    assert list(last.log["container/curved_axes"]) == [1, 1, 0]
    assert list(last.log["particles/fixed"]) == FIXED
    assert last.log["particles/axle"] == pytest.approx(AXLES)
    assert list(last.particles.position[12]) == [0, 0, 4.5]


def test_mdanalysis_selects_them_by_segment(rotorgas, run):
    universe = MDAnalysis.Universe(export(rotorgas, run, "gas.psf"), str(run))
    assert list(universe.atoms.segids) == ["GAS"] * 10 + ["FIX"] * 3 + ["AXLE"] * 2


def test_a_table_has_their_columns(rotorgas, run):
    with open(export(rotorgas, run, "gas.csv")) as file:
        rows = list(csv.DictReader(file))
    assert [row["fixed"] for row in rows] == ["0"] * 10 + ["1", "1", "0"]
    assert [float(rows[-1][f"axle_{k}"]) for k in "xyz"] == pytest.approx(AXLES[-1])
    assert rows[0]["container"] == "cylinder"
    assert float(rows[0]["container_radius"]) == pytest.approx(RADII[-1])


@pytest.mark.parametrize("name, tolerance", [("gas.csv", 1e-13), ("gas.xyz", 1e-12),
                                             ("gas.gsd", 1e-5)])
def test_each_starts_a_run_by_itself(rotorgas, run, name, tolerance):
    export(rotorgas, run, name)
    config = rotorgas.write("again.toml", f'initial.from = "{name}"\nrun.time = 0.5\n')
    checked = rotorgas("check", config)
    assert checked.stderr == ""
    assert "11 bodies (1 on an axle) and 2 fixed in a cylinder of radius 5:" in checked.stdout
    with h5py.File(run) as earlier, h5py.File(rotorgas.simulate(config)) as later:
        for species in ("ball", "post", "paddle", "vane"):
            for array in ("position", "velocity", "angular_velocity"):
                path = f"bodies/{species}/{array}"
                assert np.abs(later[path][0] - earlier[path][-1]).max() < tolerance, path


@pytest.mark.parametrize("name, column", [("gas.csv", "fixed"), ("gas.xyz", "move_mask")])
def test_a_fixed_body_is_not_set_free_unawares(rotorgas, run, name, column):
    export(rotorgas, run, name)
    config = rotorgas.write("again.toml", f'initial.from = "{name}"\nrun.time = 0.5\n'
                            "species.paddle.fixed = false\n")
    assert f'"{column}" holds particles in place' in rotorgas("check", config, status=2).stderr
    checked = rotorgas("check", config, "--set", f'initial.ignore=["{column}"]')
    assert "12 bodies (1 on an axle) and 1 fixed" in checked.stdout


def test_a_run_that_jammed_is_exported_with_its_sizes(rotorgas):
    config = rotorgas.write("jam.toml", """
        box.size = 8.0
        walls.z_low = {amplitude = 0.5, frequency = 1.0}
        species.pear = {shape = "rotor", scales = [0.7, 1.2]}
        species.wheel = {shape = "sphere", axle = [1, 0, 0]}
        body = [{species = "pear", position = [2, 2, 5], axis = [1, 0, 0]},
                {species = "pear", position = [5, 5, 5], axis = [1, 0, 0]},
                {species = "wheel", position = [4, 4, 0.7]}]
        run.time = 1.0""")
    assert "jammed" in rotorgas("run", config, "-o", "jam.h5md", status=None).stderr
    ends = ase.io.read(export(rotorgas, "jam.h5md", "gas.xyz")).positions
    assert ends[[0, 2], 0] - ends[[1, 3], 0] == pytest.approx([0.7, 1.2])
