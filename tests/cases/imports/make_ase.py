"""Runs ASE's dynamics on small gases, and has it write the files in ase/."""

from dataclasses import replace

import ase.io
import numpy as np
from ase import Atoms, units
from ase.calculators.lj import LennardJones
from ase.constraints import FixAtoms
from ase.data import atomic_masses, atomic_numbers
from ase.md.verlet import VelocityVerlet

import gases
from gases import Box

FOLDER = gases.HERE / "ase"
EIGHT_DECIMALS = 1e-7  # of an energy

SOLID = Box((18.0, 17.0, 16.0))
ARGON = gases.single("Ar", 1.7, atomic_masses[atomic_numbers["Ar"]])
KRYPTON = gases.single("Kr", 1.8, atomic_masses[atomic_numbers["Kr"]])
NOBLE = {ARGON: 7, KRYPTON: 5}
WEIGHED = {gases.single("Ar", 1.7, 15.0): 7, gases.single("Kr", 1.8, 32.5): 5}

RADII = "the radii"


class Run:
    def __init__(self, counts, box, seed, radii=False):
        self.counts, self.box = counts, box
        bodies = gases.scatter(counts, box, seed)
        self.radii = np.array([body.kind.spheres[0].radius for body in bodies])
        edges = box.edges * (np.arange(3) < box.dimensions)[:, None]
        self.atoms = Atoms([body.kind.name for body in bodies],
                           [body.position for body in bodies], cell=edges, pbc=box.wraps)
        if counts is not NOBLE:
            self.atoms.set_masses([body.kind.mass for body in bodies])
        if radii:
            self.atoms.new_array("radius", self.radii)
        self.atoms.set_velocities([0.03 * body.velocity for body in bodies])

    def write(self, name, frames=1, options=None, **facts):
        """With several frames the forces and energies are written too, as from a trajectory."""
        self.atoms.calc = LennardJones(sigma=3.8, epsilon=0.01, rc=7.0)
        dynamics = VelocityVerlet(self.atoms, 2 * units.fs)
        for frame in range(frames):
            dynamics.run(10)
            ase.io.write(FOLDER / name, self.atoms if frames > 1 else self.atoms.copy(),
                         append=frame > 0, **(options or {}))
        shapes = list(zip(self.atoms.positions[:, None], self.radii[:, None]))
        gases.check_apart(self.box, shapes)
        assert min(self.box.wall_gap(*shape) for shape in shapes) > 0
        gases.record(FOLDER / name, gases.describe(self.counts, self.box) | {
            "translational": self.atoms.get_kinetic_energy(), "rotational": None,
            "reported_by": "Atoms.get_kinetic_energy", "frames": frames,
            "precision": EIGHT_DECIMALS, "adds": [] if self.atoms.has("radius") else [RADII],
            **facts})


def main():
    Run(NOBLE, SOLID, 1).write("noble.xyz", frames=3)
    Run(WEIGHED, SOLID, 2).write("masses.xyz")
    Run(WEIGHED, SOLID, 3, radii=True).write("radii.xyz")
    Run(NOBLE, replace(SOLID, periodic=(True, True, False)), 4, radii=True).write("slab.xyz")
    Run(NOBLE, Box((26.0, 24.0)), 5, radii=True).write("flat.xyz")
    Run(NOBLE, replace(SOLID, xy=-5.5), 6, radii=True).write("tilted.xyz")

    run = Run(NOBLE, replace(SOLID, periodic=(False, False, False)), 7)
    run.atoms.cell = None
    run.write("no-cell.xyz", origin=None, adds=["the box", RADII])

    run = Run(NOBLE, SOLID, 8, radii=True)
    run.atoms.set_tags(np.arange(12) % 3)
    run.atoms.set_initial_charges(np.zeros(12))
    run.write("tags.xyz")
    run = Run(NOBLE, SOLID, 9, radii=True)
    run.atoms.set_initial_charges(np.where(run.atoms.symbols == "Ar", 0.5, -0.7))
    run.write("charges.xyz", beyond="charges")
    run = Run(NOBLE, SOLID, 10, radii=True)
    run.atoms.set_constraint(FixAtoms([1, 4]))
    run.atoms.set_momenta(run.atoms.get_momenta())
    run.write("fixed.xyz", beyond="fixed atoms")

    Run(NOBLE, replace(SOLID, xy=4.0), 11).write(
        "noble.data", options={"format": "lammps-data", "masses": True, "velocities": True},
        types=["Ar", "Kr"], energy_unit=(1000 * units.fs)**-2,
        adds=["that the box is periodic", RADII])


if __name__ == "__main__":
    main()
