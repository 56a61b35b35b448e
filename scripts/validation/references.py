"""Reference values, kept apart from the program's own theory so that they check that too.

The unit is one diameter, one body mass and kT = 1. docs/physics.md gives the sources of the
formulas, and docs/contributing/references.md the programs that make the sampled values.
"""

import json
import math
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

SAMPLED = json.loads((Path(__file__).parents[2] / "tests/reference/values.json").read_text())

# Z by (bond length, packing fraction), from Tildesley and Streett's fit.
ROTOR_Z = {(0.6, 0.1): 1.5983, (0.6, 0.2): 2.6537, (0.6, 0.3): 4.5640, (0.6, 0.4): 8.1961,
           (1.0, 0.1): 1.7599, (1.0, 0.2): 3.1748, (1.0, 0.3): 5.8456, (1.0, 0.4): 11.1069}


class Sampled(NamedTuple):
    mean: float
    error: float


def sampled(case: str) -> dict[str, Sampled]:
    """The results that `tests/reference/make-values CASE` makes."""
    return {name: Sampled(*numbers) for name, numbers in SAMPLED[case]["results"].items()}


def sphere_z(packing: float) -> float:
    """The Kolafa-Labik-Malijevsky fit."""
    terms = {1: 4, 2: 6, 3: 2.3647684, 4: -0.8698551, 5: 1.1062803, 6: -1.1014221, 7: 0.66605866,
             8: -0.03633431, 10: -0.20965164, 14: 0.10555569, 22: -0.00872380}
    return 1 + sum(factor * (packing / (1 - packing))**power for power, factor in terms.items())


def sphere_rate(packing: float) -> float:
    """Impacts for each body and unit of time."""
    return 6 * (sphere_z(packing) - 1) / math.sqrt(math.pi)


def spread_z(packing: float, diameters: Iterable[float]) -> float:
    """BMCSL, from the moments of the diameters."""
    sizes = list(diameters)
    m1, m2, m3 = (math.fsum(size**power for size in sizes) / len(sizes) for power in (1, 2, 3))
    empty = 1 - packing
    return (1 / empty + 3 * m1 * m2 / m3 * packing / empty**2
            + m2**3 / m3**2 * packing**2 * (3 - packing) / empty**3)


def mixture_z(packing: float, shares: dict[float, float]) -> float:
    """BMCSL, for the share of the spheres that has each diameter."""
    def moment(power: int) -> float:
        return sum(share * diameter**power for diameter, share in shares.items())

    total = 0.0
    for a, b in product(shares, repeat=2):
        x = a * b / (a + b) * packing * moment(2) / moment(3) / (1 - packing)
        total += shares[a] * shares[b] * ((a + b) / 2)**3 * (1 + 3 * x + 2 * x * x) / (1 - packing)
    return 1 + 4 * packing * total / moment(3)
