"""Discs and flat rotors."""

import math
from collections.abc import Iterator

from .lab import PERIODIC, Lab, Row, Settings, compare, rods, span, spheres

PLANE: Settings = {**PERIODIC, "box.dimensions": 2}
# Kolafa and Rottner's Z, by the powers of y/(1 - y), as secondary sources give it.
DISC_TERMS = {0: 1, 1: 2, 2: 1.12801775, 3: 0.00181895291, 4: -0.0526134737, 5: 0.0504951668,
              6: -0.0325433846, 7: 0.0133946531, 8: 0.00174265604, 9: -0.00944632202,
              10: 0.00851111768, 11: -0.0035963525, 12: 0.000577345106, 19: -1.06399127e-7}


def hard_discs(lab: Lab) -> Iterator[Row]:
    """Z and the impact rate of 1,000 hard discs, against Kolafa and Rottner's fit"""
    for y, time in lab.pick({0.1: 8000, 0.3: 2000, 0.5: 800, 0.65: 400}, {0.5: 60}).items():
        result = lab.run({**PLANE, **spheres(1000), "box.packing_fraction": y, **span(time, 20)})
        z = sum(term * (y / (1 - y))**power for power, term in DISC_TERMS.items())
        yield compare(f"packing {y}: Z", result["compressibility"], z, 0.003)
        yield compare(f"packing {y}: impact rate", result["species"]["sphere"]["impact_rate"],
                      4 * (z - 1) / math.sqrt(math.pi), 0.005)


def seventy_two_discs(lab: Lab) -> Iterator[Row]:
    """The pressure of 72 discs at packing 0.65 in a periodic square, against Li et al. (2022)"""
    result = lab.run({**PLANE, **spheres(72), "box.packing_fraction": 0.65,
                      **span(lab.pick(30000, 1000), 50)})
    yield compare("P d²/kT", result["pressure"], 6.901074)


def flat_equipartition(lab: Lab) -> Iterator[Row]:
    """Temperatures of 100 discs and 100 flat rotors that start without spin, over the gas's"""
    for law in ("smooth", "rough"):
        result = lab.run({**PLANE, **spheres(100, mass=3.0), **rods(100, end_mass=[0.8, 0.2]),
                          "box.packing_fraction": 0.3, "impact.law": law,
                          "initial.rotational_temperature": 0, **span(lab.pick(4000, 200), 40)})
        for name, kind in result["species"].items():
            for mode in ("translational", "rotational"):
                if (law, name, mode) != ("smooth", "sphere", "rotational"):
                    yield compare(f"{law}, {name}, {mode}", kind[f"{mode}_temperature"], 1,
                                  scale=1 / result["temperature"]["mean"])
