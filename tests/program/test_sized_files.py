"""Files whose particles differ in size, and files of runs whose box changes: in and out."""

import ase
import ase.io
import gsd.hoomd
import h5py
import MDAnalysis
import numpy as np
import pandas
import pytest
from packings import SHAPES, energies_of, least_gap, state_of
from starting import BARE, checked, config_of, refusal

from conftest import ROOT

CASES = ROOT / "tests/cases/sizes"
DRAW = np.random.default_rng(1)
GRID = np.indices((3, 3, 3)).reshape(3, -1).T * 3.0 + 1.5
RADII = DRAW.uniform(0.3, 0.7, 27)
VELOCITIES = DRAW.normal(size=(27, 3))
PRESSED = """
box = { packing_fraction = 0.2, boundary = "periodic", pressure = 4 }
species.a = { shape = "rotor", count = 40, size_spread.width = 0.1 }
output.snapshot_interval = 20
run.time = 60
"""
STAGED = """
box = { size = 7, boundary = ["periodic", "periodic", "wall"] }
species.a = { shape = "rotor", count = 40, size_spread.width = 0.1 }
output.snapshot_interval = 1
[[stage]]
compress = { rate = 0.05, packing_fraction = 0.2 }
[[stage]]
time = 1.3
set = { "walls.z_low.amplitude" = 0.3, "walls.z_low.frequency" = 1.0 }
[[stage]]
time = 0.7
set = { "walls.z_low.amplitude" = 0.1, "impact.restitution" = 0.8 }
"""


def write_gsd(path, masses):
    frame = gsd.hoomd.Frame() if hasattr(gsd.hoomd, "Frame") else gsd.hoomd.Snapshot()
    frame.configuration.box = [9, 9, 9, 0, 0, 0]
    frame.particles.N = 27
    frame.particles.types = ["a"]
    frame.particles.position, frame.particles.velocity = GRID - 4.5, VELOCITIES
    frame.particles.diameter, frame.particles.mass = 2 * RADII, masses
    with gsd.hoomd.open(path, "w" if hasattr(gsd.hoomd, "Frame") else "wb") as file:
        file.append(frame)


def write_xyz(path, masses):
    atoms = ase.Atoms("X27", GRID, masses=masses, velocities=VELOCITIES, cell=[9] * 3, pbc=True)
    atoms.new_array("radius", RADII)
    atoms.new_array("name", np.full(27, "a"))
    ase.io.write(path, atoms)


def write_csv(path, masses):
    table = pandas.DataFrame(np.c_[GRID, VELOCITIES, 2 * RADII, masses],
                             columns=["x", "y", "z", "vx", "vy", "vz", "diameter", "mass"])
    table.assign(species="a").to_csv(path, index=False, float_format="%.6g")


WRITERS = {"in.gsd": write_gsd, "in.xyz": write_xyz, "in.csv": write_csv}


def radii_of(run, name="a"):
    return state_of(run, name)["scale"] * config_of(run)["species"][name]["radius"]


@pytest.mark.parametrize("name, precision", [("grains.data", 1e-9), ("grains.dump", 1e-5)])
def test_grains_of_lammps_keep_its_energies_and_density(rotorgas, name, precision):
    run = rotorgas.simulate(BARE, f"initial.from={CASES / name}")
    found = [energy.sum() for energy in energies_of(run, "1")]
    found.append(state_of(run, "1")["mass"].sum() / np.prod(config_of(run)["box"]["size"]))
    assert found == pytest.approx([160.5, 10.1936518101, 0.577290583868], rel=precision)
    diameters = np.loadtxt(CASES / "grains.dump", skiprows=9)[:, -2]
    assert 2 * radii_of(run, "1") == pytest.approx(diameters, rel=1e-5)


@pytest.mark.parametrize("masses", [7 * RADII**3, np.full(27, 2.0)], ids=["volume", "equal"])
@pytest.mark.parametrize("name", WRITERS)
def test_each_particle_keeps_its_radius_and_mass(rotorgas, name, masses):
    WRITERS[name](rotorgas.folder / name, masses)
    run = rotorgas.simulate(BARE, f"initial.from={name}", "box.size=9")
    assert radii_of(run) == pytest.approx(RADII, rel=1e-5)
    state = state_of(run, "a")
    assert state["scale"].mean() == pytest.approx(1)
    assert state["mass"] == pytest.approx(masses, rel=1e-4)
    assert state["velocity"] == pytest.approx(VELOCITIES, abs=1e-5)
    with h5py.File(run) as file:
        again = rotorgas.simulate(file["parameters/config"].asstr()[()], name="again")
    assert config_of(again) == config_of(run)


@pytest.mark.parametrize("name", WRITERS)
def test_masses_of_no_rule_are_refused_and_the_config_wins(rotorgas, name):
    WRITERS[name](rotorgas.folder / name, RADII)
    assert "nor in proportion to its volume" in refusal(rotorgas, BARE, name, "box.size=9")
    settings = [f"initial.from={name}", "box.size=9", "species.a.mass=3"]
    kind = checked(rotorgas, BARE, *settings)["species"]["a"]
    assert kind["mass"] == 3 and len(kind["scales"]) == 27
    settings.append("species.a.radius=0.25")
    assert "scales" not in checked(rotorgas, BARE, *settings)["species"]["a"]
    kind = checked(rotorgas, BARE, *settings, "species.a.size_spread.mass=equal")["species"]["a"]
    assert kind["scales"] == pytest.approx(4 * RADII, rel=1e-5)


@pytest.mark.parametrize("name, text", [
    ("a.csv", "x,y,z,vx,vy,vz,radius\n2,2,2,1,0,0,1\n5,5,5,0,1,0,1e-5\n"),
    ("a.xyz", "2\nProperties=pos:R:3:velo:R:3:radius:R:1\n2 2 2 1 0 0 1\n5 5 5 0 1 0 1e-5\n")],
    ids=["table", "xyz"])
def test_sizes_too_far_apart_are_refused(rotorgas, name, text):
    rotorgas.write(name, text)
    assert "limits are 0.001 and 1000" in refusal(rotorgas, BARE, name, "box.size=9")


def test_a_table_has_a_column_of_scales(rotorgas):
    config = BARE + 'box.size = 9\nspecies.a.shape = "capsule"\n'
    table = "x,y,z,vx,vy,vz,ax,ay,az,scale\n2,2,2,1,0,0,0,0,1,1.5\n5,5,5,0,1,0,1,0,0,\n"
    rotorgas.write("a.csv", table)
    assert checked(rotorgas, config, "initial.from=a.csv")["species"]["a"]["scales"] == [1.5, 1]
    rotorgas.write("a.csv", table.replace("1.5", "-1"))
    assert "column scale: must be from" in refusal(rotorgas, config, "a.csv")
    rotorgas.write("a.csv", "x,y,z,vx,vy,vz,scale,radius\n2,2,2,1,0,0,2,1\n5,5,5,0,1,0,1,1\n")
    assert "radius over the scale" in refusal(rotorgas, BARE, "a.csv", "box.size=9")


@pytest.mark.parametrize("mass", ["volume", "equal"])
@pytest.mark.parametrize("shape", ["sphere", "rotor", "capsule", "bent"])
def test_exports_have_each_size_and_mass_and_read_back(rotorgas, shape, mass):
    first = rotorgas.simulate(
        'run.time = 2\nimpact.law = "rough"\nbox = { size = 9, boundary = "periodic" }\n'
        f"[species.a]\n{SHAPES[shape]}\nscales = {(2 * RADII).tolist()}\n",
        f"species.a.size_spread.mass={mass}", name="first")
    for kind in "gsd", "xyz", "csv", "psf":
        rotorgas("export", first, "-o", f"out.{kind}")
    last = state_of(first, "a", -1)
    atoms = ase.io.read(rotorgas.folder / "out.xyz")
    with gsd.hoomd.open(rotorgas.folder / "out.gsd") as file:
        particles = file[-1].particles
    table = pandas.read_csv(rotorgas.folder / "out.csv")
    topology = MDAnalysis.Universe(str(rotorgas.folder / "out.psf"), str(first))
    for masses in atoms.get_masses(), particles.mass, topology.atoms.masses, table["mass"].values:
        assert masses.reshape(27, -1).sum(axis=1) == pytest.approx(last["mass"], rel=1e-6)
    for radii in atoms.arrays["radius"], particles.diameter / 2, table["scale"].values / 2:
        assert radii.reshape(27, -1).max(axis=1) == pytest.approx(RADII, rel=1e-6)
    starts = [(kind, []) for kind in ("gsd", "xyz", "csv")]
    if shape != "capsule":  # without the gas, only the particles tell the species
        starts.append(("xyz", ["initial.ignore=rotorgas_gas"]))
    expected = rotorgas.simulate(BARE, "initial.from=first.h5md", name="expected")
    for number, (kind, settings) in enumerate(starts):
        run = rotorgas.simulate(BARE, f"initial.from=out.{kind}", *settings, name=f"run{number}")
        state = state_of(run, "a")
        for key in ("mass", "position", "velocity", "angular_velocity") + ("scale",) * (number < 3):
            assert state[key] == pytest.approx(last[key], abs=1e-4 if kind == "gsd" else 1e-11)
        if number < 3:
            assert np.allclose(energies_of(run, "a"), energies_of(expected, "a"), atol=1e-4)


@pytest.mark.parametrize("config", [PRESSED, STAGED], ids=["pressure", "stages"])
def test_a_box_that_changed_is_exported_and_gone_on_from(rotorgas, config):
    first = rotorgas.simulate(config, name="first")
    with h5py.File(first) as file:
        sizes, corner = file["box/size"][:], file["box/corner"][-1]
        assert file["checks/deepest_overlap"][()] < 1e-9
    assert np.ptp(sizes[:, 0]) > 0.3
    for kind in "gsd", "xyz", "csv":
        rotorgas("export", first, "-o", f"out.{kind}")
    frames = ase.io.read(rotorgas.folder / "out.xyz", ":")
    assert np.array_equal([frame.cell.lengths() for frame in frames], sizes)
    with gsd.hoomd.open(rotorgas.folder / "out.gsd") as file:
        assert np.allclose([frame.configuration.box[:3] for frame in file], sizes)
    for source in "first.h5md", "out.gsd", "out.xyz", "out.csv":
        run = rotorgas.simulate(BARE, f"initial.from={source}", name=source.replace(".", "-"))
        found = config_of(run)
        assert found["box"]["size"] == sizes[-1].tolist() and "stage" not in found
        assert state_of(run, "a")["position"] == pytest.approx(
            state_of(first, "a", -1)["position"] - corner, abs=1e-4)
        if config == PRESSED:
            assert found["box"]["pressure"] == 4
        else:
            assert corner[2] != 0 and found["impact"]["restitution"] == 0.8
            assert found["walls"]["z_low"]["amplitude"] == 0.1


def test_a_config_that_stands_alone_inherits_no_pressure(rotorgas):
    first = rotorgas.simulate(PRESSED, "box.pressure_axes=apart", name="first")
    alone = PRESSED.replace(", pressure = 4", "")
    for config, settings in (alone, ["initial.fit=true"]), (BARE, ["box.pressure=none"]):
        box = checked(rotorgas, config, f"initial.from={first}", *settings)["box"]
        assert not box.keys() & {"pressure", "pressure_axes"}


@pytest.mark.parametrize("config", [PRESSED, STAGED], ids=["pressure", "stages"])
def test_an_ensemble_goes_on_from_one_whose_boxes_changed(rotorgas, config):
    bath = ["--set", "thermostat.rate=1"] * (config == PRESSED)
    rotorgas("ensemble", rotorgas.write("first.toml", config), "-o", "first", *bath,
             "--set", "ensemble={replicas=4, run_files=2}")
    done = rotorgas("ensemble", rotorgas.write("next.toml", BARE), "-o", "next",
                    "--set", "initial.from=first", "--set", "ensemble.replicas=4",
                    "--set", "output.snapshot_interval=1e-3")
    assert "scaled" not in done.stderr
    point = next((rotorgas.folder / "first/runs").iterdir()).name
    for number, run in enumerate(sorted(rotorgas.folder.glob("next/runs/*/*.h5md"))):
        rotorgas("copy", "first", "--point", point, "--replica", number, "-o", f"{number}.h5md")
        earlier = rotorgas.folder / f"{number}.h5md"
        assert state_of(run, "a")["velocity"] == pytest.approx(
            state_of(earlier, "a", -1)["velocity"], abs=1e-12)
        assert config == STAGED or least_gap(run) > -1e-9
    assert number == 3
