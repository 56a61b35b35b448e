"""Records the files in ovito/. OVITO reports no energies, so each has those of its source."""

import json

from lammps import lammps

import gases

SOURCES = {"rods": "hoomd/v7-rods.gsd"}  # the others are the LAMMPS dumps of the same names
ADDS = {"slit.xyz": ["that z has walls"],
        "round-ellipsoids.dump": ["the radii, unless c_shape is taken for them"]}


def read_by_lammps(path, kinds):
    """OVITO writes a sphere's density 8 times too low, so its source's energies do not hold."""
    program = lammps(cmdargs=["-log", "none", "-screen", "none"])
    program.commands_string(f"""
        atom_style sphere
        read_data {path}
        compute moving all ke
        compute turning all erotate/sphere
        thermo_style custom c_moving c_turning
        thermo_modify norm no
        run 0""")
    thermo = program.last_thermo()
    return {
        "translational": thermo["c_moving"], "rotational": thermo["c_turning"],
        "reported_by": "LAMMPS, after read_data: compute ke, erotate/sphere",
        "kinds": {name: {"spheres": [ball | {"mass": ball["mass"] / 8} for ball in kind["spheres"]]}
                  for name, kind in kinds.items()},
        "precision": gases.SINGLE, "adds": ["that the box is periodic"]}


def main():
    entries = json.loads((gases.HERE / "expected.json").read_text())
    for path in sorted((gases.HERE / "ovito").iterdir()):
        source = SOURCES.get(path.stem, f"lammps/{path.stem}.dump")
        facts = entries[source] | {"source": source, "frames": 1}
        facts["adds"] = ADDS.get(path.name, facts["adds"])
        if path.suffix == ".data":
            facts |= read_by_lammps(path, facts["kinds"])
        gases.record(path, facts)


if __name__ == "__main__":
    main()
