"""Files that LAMMPS, HOOMD-blue, ASE and OVITO wrote, against what those programs report."""

import json

import pytest
from conftest import ROOT
from starting import BARE, config_of, refusal, starting_energies

FILES = ROOT / "tests" / "cases" / "imports"
EXPECTED = json.loads((FILES / "expected.json").read_text())

# What a refusal must name, for each file that holds what no gas here can.
BEYOND = {"charges": ("charge", '"q"'), "fixed atoms": ("move_mask",), "a tilt xz": ("xz",),
          "ellipsoids": ("llipsoid",), "charges and dipoles": ('"q"', "name the atom style")}

# What else a file cannot say, or says in columns that only its script can tell apart.
BALLS = ["initial.ignore=['c_q', 'c_shape']", "species.1.radius=0.4", "species.2.radius=0.65"]
VIBRATING = ["initial.fit=true", "species.head-tail.bond_length=0.75"]
ADDED = {
    "hoomd/v7-bonded.gsd": VIBRATING,
    "hoomd/v7-floppy.gsd": VIBRATING,
    "hoomd/v7-rods-no-shapes.gsd": ["species.rod={shape='capsule', length=1.5}"],
    "lammps/round-ellipsoids-computes.dump": BALLS,
    "ovito/discs.xyz": ["species.1.inertia=0.096", "species.2.inertia=0.54925"],  # 2/5 m r²
    "ovito/round-ellipsoids.dump": BALLS,
}


def sizes(expected, found, key):
    """The settings that give each species of the file the radii or the masses of its kind."""
    kinds = dict(expected["kinds"])
    for name, species in found.items():
        parts = species.get("spheres") or [None] * (1 + (species["shape"] == "rotor"))
        kind = next(kind for kind in kinds if expected["counts"][kind] == species["count"]
                    and len(kinds[kind]["spheres"]) == len(parts))
        values = [sphere[key] for sphere in kinds.pop(kind)["spheres"]]
        if species["shape"] == "cluster":
            yield f"species.{name}.spheres=[{', '.join(f'{{{key}={x}}}' for x in values)}]"
        else:
            pair = len(parts) == 2
            yield f"species.{name}.{'end_' * pair}{key}={values if pair else values[0]}"


def start(rotorgas, name):
    """A run from the file, with no more in its config than the file cannot say."""
    expected = EXPECTED[name]
    adds = " ".join(expected["adds"])
    pairs = [f"initial.from={FILES / name}", *ADDED.get(name, [])]
    if "new velocities" in adds:
        assert "redraw_velocities" in refusal(rotorgas, BARE, FILES / name)
        pairs.append("initial.redraw_velocities=true")
    if expected["origin"] is None and "the box" in expected["adds"][0]:
        pairs.append(f"box.size={expected['box']}")
    if "z has walls" in adds or "its boundaries" in adds or name == "ase/no-cell.xyz":
        pairs.append(f"box.boundary={[('wall', 'periodic')[p] for p in expected['periodic']]}")
    run = rotorgas.simulate(BARE, *pairs)
    unsaid = [key for key, words in [("radius", "the radii"), ("mass", "the masses")]
              if words in expected["adds"]]
    for key in unsaid:
        pairs += sizes(expected, config_of(run)["species"], key)
    return rotorgas.simulate(BARE, *pairs, name="sized") if unsaid else run


@pytest.mark.parametrize("name", [name for name in EXPECTED if "beyond" not in EXPECTED[name]])
def test_a_file_runs_the_gas_that_it_describes(rotorgas, name):
    expected = EXPECTED[name]
    run = start(rotorgas, name)
    config, precision = config_of(run), expected["precision"]
    box = config["box"]
    assert sorted(kind["count"] for kind in config["species"].values()) == sorted(
        expected["counts"].values())
    assert [word == "periodic" for word in box["boundary"]] == expected["periodic"]
    assert box.get("shear_offset", 0) == pytest.approx(expected["xy"], rel=precision)
    if name == "lammps/shrunk.dump":
        assert box["size"][:2] == expected["box"][:2] and box["size"][2] > expected["box"][2]
    else:
        assert box["size"] == pytest.approx(expected["box"], rel=precision)
        assert rotorgas.json("analyze", run, "--json")["packing_fraction"] == pytest.approx(
            expected["packing_fraction"], rel=precision)
    if config["initial"].get("redraw_velocities"):
        return
    reported = {**expected, **expected.get("rigid_motion", {})}
    # Whether LAMMPS integrated discs is in no file, and it reports their energy as that of balls.
    turning = reported.get("rotational_as_balls", reported["rotational"]) or 0
    unit = expected.get("energy_unit", 1)
    assert starting_energies(run) == pytest.approx(
        (reported["translational"] / unit, turning / unit), rel=precision)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "beyond" in EXPECTED[name]])
def test_what_no_gas_here_has_is_refused_by_name(rotorgas, name):
    message = refusal(rotorgas, BARE, FILES / name)
    assert any(word in message for word in BEYOND[EXPECTED[name]["beyond"]]), message


@pytest.mark.parametrize("name, column", [
    ("ase/fixed.xyz", "move_mask"), ("hoomd/v7-charges.gsd", "charge"),
    ("lammps/charge.data", "q")])
def test_a_column_can_be_ignored(rotorgas, name, column):
    run = rotorgas.simulate(BARE, f"initial.from={FILES / name}", f"initial.ignore={column}")
    assert sum(kind["count"] for kind in config_of(run)["species"].values()) == (
        EXPECTED[name]["bodies"])


@pytest.mark.parametrize("name, species", [
    ("lammps/ellipsoids.dump", 1), ("lammps/ellipsoids.data", 1), ("ovito/ellipsoids.xyz", 1),
    ("hoomd/v7-ellipsoids.gsd", "rod")])
def test_a_capsule_can_stand_in_for_an_ellipsoid(rotorgas, name, species):
    run = rotorgas.simulate(BARE, f"initial.from={FILES / name}",
                            f"species.{species}={{shape='capsule', radius=0.2, length=1}}")
    expected = EXPECTED[name]
    assert starting_energies(run) == pytest.approx(
        (expected["translational"], expected["rotational"]), rel=expected["precision"])
