"""Inelastic and rough gases."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .frames import deepest_overlap
from .lab import PERIODIC, Bound, Lab, Row, Settings, compare, rods, span, spheres
from .references import sphere_rate

PACKING = 0.05
DILUTE: Settings = {**PERIODIC, "box.packing_fraction": PACKING}


def haff(lab: Lab) -> Iterator[Row]:
    """Haff's law for smooth spheres at packing 0.05"""
    for restitution in lab.pick((0.95, 0.9, 0.8), (0.9,)):
        time = 6 / ((1 - restitution**2) * sphere_rate(PACKING))
        result = lab.run({**DILUTE, **spheres(lab.pick(32000, 4000)),
                          "impact.restitution": restitution, **span(time, samples=50)})
        yield compare(f"cooling time t0, e = {restitution}", result["cooling_time"], time, 0.03)


def rough_spheres(lab: Lab) -> Iterator[Row]:
    """Rough spheres at packing 0.05"""
    # Both references solve the Maxwellian rate equations of docs/physics.md.
    flight = 1 / sphere_rate(PACKING)
    rough = {**DILUTE, "impact.law": "rough"}
    # The start is at twice the temperature of the end, 1.
    result = lab.run({**rough, **spheres(lab.pick(200000, 20000)), "initial.temperature": 2.0,
                      "initial.rotational_temperature": 0.0, **span(6 * flight, samples=30)})
    yield compare("relaxation time, e = β = 1",
                  result["species"]["sphere"]["rotational_relaxation_time"], 1.8375 * flight, 0.03)
    # Averaged once the ratio has settled, and before vortices grow, which count as translation.
    result = lab.run({**rough, **spheres(lab.pick(100000, 8000)), "impact.restitution": 0.9,
                      "impact.tangential_restitution": 0.5,
                      **span(30 * flight, 20 * flight, samples=30)})
    yield compare("T_rot/T_tr while cooling, e = 0.9, β = 0.5",
                  result["species"]["sphere"]["temperature_ratio"], 0.867, 0.03)


def lumpiness(positions: Any, size: Any) -> float:
    """The variance over the mean of the counts in cells of about 60 bodies."""
    cells = round((len(positions) / 60)**(1 / 3))
    counts, _ = np.histogramdd(positions, bins=cells, range=[(0, side) for side in size])
    return float(counts.var() / counts.mean())


def clustering(lab: Lab) -> Iterator[Row]:
    """4,000 rotors and spheres at packing 0.25, cooling to time 1,000

    Lumpiness is the variance of the counts in cells over their mean: 1 for an ideal gas.
    """
    time = lab.pick(1000.0, 200.0)
    for restitution in lab.pick((0.5, 0.1, 0.0), (0.0,)):
        count = lab.pick(2000, 800)
        result = lab.run({**PERIODIC, **rods(count), **spheres(count), "box.packing_fraction": 0.25,
                          "impact.restitution": restitution, **span(time, samples=100),
                          "output.snapshot_interval": time / 10})
        positions = np.concatenate([lab.read(f"bodies/{name}/position")
                                    for name in ("rotor", "sphere")], axis=1)
        name = f"e = {restitution}"
        yield Bound(f"{name}: greatest lumpiness",
                    max(lumpiness(frame, lab.box()) for frame in positions), 2, below=False)
        yield Bound(f"{name}: deepest overlap",
                    max(result["deepest_overlap"], deepest_overlap(lab)), 1e-9)
        yield Bound(f"{name}: error of the energy balance", result["energy_drift"], 1e-10)
