"""Exports, read back by the packages that they are for, against the run's own bodies."""

import ase.io
import gsd.hoomd
import h5py
import MDAnalysis
import numpy as np
import pytest
from conftest import ROOT

CONFIG = """
[box]
size = [9.0, 10.0, 11.0]
boundary = ["periodic", "wall", "periodic"]
[species.ball]
shape = "sphere"
count = 7
radius = 0.3
mass = 2.0
[species."pear é"]
shape = "rotor"
count = 9
end_radius = [0.6, 0.4]
end_mass = [1.5, 0.5]
bond_length = 1.2
[run]
time = 20.0
[output]
snapshot_interval = 4.0
"""
SIZE = np.array([9.0, 10.0, 11.0])
RADII = [0.3] * 7 + [0.6, 0.4] * 9
MASSES = [2.0] * 7 + [1.5, 0.5] * 9
BONDS = [[7 + 2 * k, 8 + 2 * k] for k in range(9)]


@pytest.fixture(scope="module")
def run(module_rotorgas):
    return module_rotorgas.simulate(CONFIG)


def particles(run, unwrap=False):
    """The centres of all spheres and ends, by frame."""
    with h5py.File(run) as file:
        ball, pear = file["bodies/ball"], file["bodies/pear é"]
        assert np.any(pear["image"][:] != 0)
        balls, centres = (group["position"][:] + unwrap * group["image"][:] * SIZE
                          for group in (ball, pear))
        ends = np.stack([centres + arm * pear["axis"][:] for arm in (0.3, -0.9)], axis=2)
    return np.concatenate([balls, ends.reshape(6, 18, 3)], axis=1)


def export(rotorgas, run, name, *options):
    rotorgas("export", run, "-o", name, *options)
    return str(rotorgas.folder / name)


def test_ase_reads_xyz(rotorgas, run):
    frames = ase.io.read(export(rotorgas, run, "gas.xyz"), ":")
    assert [atoms.info["Time"] for atoms in frames] == [0, 4, 8, 12, 16, 20]
    assert np.abs([atoms.positions for atoms in frames] - particles(run)).max() < 1e-14
    last = frames[-1]
    assert np.array_equal(last.cell, np.diag(SIZE)) and list(last.pbc) == [True, False, True]
    assert list(last.arrays["radius"]) == RADII and list(last.get_masses()) == MASSES
    assert list(last.arrays["mass"]) == MASSES and last.arrays["velo"].all()
    assert last.get_velocities() == pytest.approx(last.arrays["velo"], rel=1e-15)
    assert list(last.arrays["name"][6:9]) == ["ball", "pear____1", "pear____2"]
    assert [[k, other] for k, other in enumerate(last.arrays["partner"]) if other > k] == BONDS
    unwrapped = ase.io.read(export(rotorgas, run, "gas.xyz", "--unwrap"), ":")
    assert np.abs([atoms.positions for atoms in unwrapped] - particles(run, True)).max() < 1e-13


def test_gsd_reads_gsd(rotorgas, run):
    with gsd.hoomd.open(export(rotorgas, run, "gas.gsd")) as frames:
        assert len(frames) == 6
        for k, (frame, expected) in enumerate(zip(frames, particles(run, unwrap=True))):
            found = frame.particles
            assert list(frame.configuration.box) == [9, 10, 11, 0, 0, 0]
            assert np.all(np.abs(found.position) <= SIZE / 2)
            assert np.abs(found.position + (found.image + 0.5) * SIZE - expected).max() < 1e-6
            assert found.diameter / 2 == pytest.approx(RADII) and list(found.mass) == MASSES
            assert [found.types[t] for t in found.typeid[6:9]] == ["ball", "pear é_1", "pear é_2"]
            assert frame.bonds.group.tolist() == BONDS and frame.log["time"] == 4 * k
            momentum = np.dot(MASSES, found.velocity)
            assert np.abs(momentum[[0, 2]]).max() < 1e-5 < np.abs(found.velocity).max()


def test_mdanalysis_reads_the_topology_with_each_trajectory(rotorgas, run):
    psf = export(rotorgas, run, "gas.psf")
    for trajectory in (str(run), export(rotorgas, run, "gas.xyz")):
        universe = MDAnalysis.Universe(psf, trajectory)
        assert universe.bonds.indices.tolist() == BONDS and list(universe.atoms.masses) == MASSES
        assert list(universe.residues.resnames) == ["ball"] * 7 + ["pear___"] * 9
        universe.trajectory[5]
        apart = universe.atoms.positions - particles(run)[5]
        assert np.abs(apart - SIZE * np.round(apart / SIZE)).max() < 1e-5
    universe = MDAnalysis.Universe(export(rotorgas, run, "gas.gsd"))
    assert list(universe.dimensions) == [9, 10, 11, 90, 90, 90]
    assert universe.bonds.values(pbc=True) == pytest.approx([1.2] * 9, abs=1e-5)


def test_mdanalysis_follows_bodies_in_an_unwrapped_export(rotorgas, run):
    universe = MDAnalysis.Universe(export(rotorgas, run, "gas.psf"),
                                   export(rotorgas, run, "gas.xyz", "--unwrap"), dt=4.0)
    assert universe.trajectory[5].time == 20
    assert np.abs(universe.atoms.positions - particles(run, unwrap=True)[5]).max() < 1e-4
    with h5py.File(run) as file:
        assert "h5md/modules/units" not in file


def test_psf_names_are_short_enough_for_vmd_and_distinct(rotorgas):
    config = CONFIG.replace("ball", "dumbbells").replace('"pear é"', "dumbbell")
    with open(export(rotorgas, rotorgas.simulate(config), "gas.psf")) as file:
        atoms = [line.split() for line in file if " GAS " in line]
    assert max(len(field) for atom in atoms for field in atom[1:6]) == 7
    assert len({atom[3] for atom in atoms}) == 2 and len({atom[5] for atom in atoms}) == 3


def test_gsd_warns_of_images_that_it_cannot_hold(rotorgas):
    far = rotorgas.simulate("box = {size = 5, boundary = 'periodic'}\nrun.time = 1\n"
                            "species.ball.shape = 'sphere'\n"
                            "[[body]]\nposition = [1, 1, 1]\nimage = [2147483648, 0, 0]")
    assert "32 bits" in rotorgas("export", far, "-o", "far.gsd").stderr


@pytest.mark.parametrize("choice, frames", [
    ("last", [5]), ("0", [0]), ("-2", [4]), ("1:4", [1, 2, 3]), ("::2", [0, 2, 4]), ("-2:", [4, 5]),
])
def test_choice_of_frames(rotorgas, run, choice, frames):
    found = ase.io.read(export(rotorgas, run, "gas.xyz", f"--frames={choice}"), ":")
    assert [atoms.info["frame"] for atoms in found] == frames


def test_refusals_leave_files_alone(rotorgas, run):
    own = rotorgas.write("own.xyz", "my own data")
    for options, message in [(["-o", "gas.pdb"], "must end in"), (["-o", own], "--force"),
                             (["-o", "a.xyz", "--frames", "6"], "none of the run's 6"),
                             (["-o", "a.xyz", "--frames", "::0"], "FIRST:STOP:STEP"),
                             (["-o", "a.gsd", "--unwrap"], "is for XYZ")]:
        assert message in rotorgas("export", run, *options, status=2).stderr
    assert list(rotorgas.folder.iterdir()) == [own] and own.read_text() == "my own data"
    assert len(ase.io.read(export(rotorgas, run, own, "--force"))) == 25


def test_psf_residues_of_two_species_differ(rotorgas):
    run = rotorgas.simulate(ROOT / "tests" / "cases" / "files" / "psf-names.toml")
    residues = MDAnalysis.Universe(export(rotorgas, run, "gas.psf")).residues.resnames
    assert residues[0] == residues[1] != residues[2] == residues[3]


def test_a_sheared_run_goes_to_mdanalysis_as_its_own_file(rotorgas):
    run = rotorgas.simulate(CONFIG, "box.boundary=periodic", "box.shear_rate=0.01")
    assert "MDAnalysis" in rotorgas("export", run, "-o", "gas.gsd").stderr
    universe = MDAnalysis.Universe(export(rotorgas, run, "gas.psf"), str(run))
    for _ in universe.trajectory:
        assert universe.bonds.values(pbc=True) == pytest.approx([1.2] * 9, abs=1e-5)
