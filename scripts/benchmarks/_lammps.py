"""Runs the benchmark's rotor gas in LAMMPS, tuned as a careful user would."""

import itertools
import math
import re
import statistics
import subprocess
from dataclasses import dataclass

from running import ROOT, scratch

SCRIPT = ROOT / "bench/lammps_rotors.in"
CELLS = 10  # of a face-centred cubic lattice, along each axis: 4,000 rotors
ENERGY_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Settings:
    packing: float
    timestep: float
    skin: float


def data_file(packing: float) -> str:
    """Rotors on the lattice, along its body diagonal."""
    bodies = 4 * CELLS**3
    side = (bodies * math.pi / 3 / packing) ** (1 / 3)
    basis = [(0.0, 0.0, 0.0), (0.5, 0.5, 0.0), (0.5, 0.0, 0.5), (0.0, 0.5, 0.5)]
    atoms: list[str] = []
    for cell, site in itertools.product(itertools.product(range(CELLS), repeat=3), basis):
        for arm in (-0.5, 0.5):
            place = [(i + s + 0.25) * side / CELLS + arm / math.sqrt(3) for i, s in zip(cell, site)]
            atoms.append(f"{len(atoms) + 1} {len(atoms) // 2 + 1} 1 {' '.join(map(str, place))}")
    return "\n".join([
        "rotors", "", f"{2 * bodies} atoms", f"{bodies} bonds", "1 atom types", "1 bond types",
        *(f"0 {side} {axis}lo {axis}hi" for axis in "xyz"), "", "Masses", "", "1 1.0", "",
        "Atoms", "", *atoms, "", "Bonds", "",
        *(f"{k + 1} 1 {2 * k + 1} {2 * k + 2}" for k in range(bodies)), ""])


def simulate(settings: Settings, steps: int = 600) -> tuple[float, float]:
    """Simulated time per second on one core, and the relative scatter of the total energy."""
    with scratch() as folder:
        (folder / "rotors.data").write_text(data_file(settings.packing))
        command = ["lmp", "-in", str(SCRIPT), "-log", "none", "-suffix", "opt"]
        variables = {"timestep": settings.timestep, "skin": settings.skin, "steps": steps}
        for name, value in variables.items():
            command += ["-var", name, str(value)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:  # a step too long loses atoms
        return 0.0, math.inf
    last_run = done.stdout.rsplit("TotEng", 1)[1]
    energies = [float(value) for value in re.findall(r"^ *\d+ +(\S+) *$", last_run, re.MULTILINE)]
    seconds = float(re.findall(r"Loop time of (\S+)", last_run)[0])
    return steps * settings.timestep / seconds, statistics.pstdev(energies) / energies[0]


def tuned(packing: float) -> Settings:
    """The longest step that holds the energy, and then the fastest skin."""
    steps = (0.012, 0.01, 0.008, 0.0065, 0.005, 0.004, 0.003)
    timestep = next((step for step in steps
                     if simulate(Settings(packing, step, 0.5))[1] <= ENERGY_TOLERANCE), 0.002)
    choices = [Settings(packing, timestep, skin) for skin in (0.3, 0.5, 0.8, 1.2, 2.0, 3.0)]
    return max(choices, key=lambda settings: simulate(settings, 300)[0])
