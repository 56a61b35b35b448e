"""Reference values, kept apart from the program's own theory so that they check that too.

The unit is one diameter, one body mass and kT = 1. docs/physics.md gives the sources.
"""

import math
from itertools import product

# Z by (bond length, packing fraction), from Tildesley and Streett's fit.
ROTOR_Z = {(0.6, 0.1): 1.5983, (0.6, 0.2): 2.6537, (0.6, 0.3): 4.5640, (0.6, 0.4): 8.1961,
           (1.0, 0.1): 1.7599, (1.0, 0.2): 3.1748, (1.0, 0.3): 5.8456, (1.0, 0.4): 11.1069}

# A rotor's impact rate over the density of rotors, and of spheres, by (bond length, ends).
DILUTE_RATES = {(0.6, "point"): (15.325, 10.765), (0.6, "solid"): (13.532, 9.984),
                (1.0, "point"): (19.946, 12.454), (1.0, "solid"): (18.704, 11.965)}


def sphere_z(packing: float) -> float:
    """The Kolafa-Labik-Malijevsky fit."""
    terms = {1: 4, 2: 6, 3: 2.3647684, 4: -0.8698551, 5: 1.1062803, 6: -1.1014221, 7: 0.66605866,
             8: -0.03633431, 10: -0.20965164, 14: 0.10555569, 22: -0.00872380}
    return 1 + sum(factor * (packing / (1 - packing))**power for power, factor in terms.items())


def sphere_rate(packing: float) -> float:
    """Impacts for each body and unit of time."""
    return 6 * (sphere_z(packing) - 1) / math.sqrt(math.pi)


def mixture_z(packing: float, shares: dict[float, float]) -> float:
    """BMCSL, for the share of the spheres that has each diameter."""
    def moment(power: int) -> float:
        return sum(share * diameter**power for diameter, share in shares.items())

    total = 0.0
    for a, b in product(shares, repeat=2):
        x = a * b / (a + b) * packing * moment(2) / moment(3) / (1 - packing)
        total += shares[a] * shares[b] * ((a + b) / 2)**3 * (1 + 3 * x + 2 * x * x) / (1 - packing)
    return 1 + 4 * packing * total / moment(3)


# Of 500 hard spheres by density, each with its error, from a separate event-driven program.
SPHERE_TRANSPORT = {
    0.2: {"shear_viscosity": (0.232, 0.003), "bulk_viscosity": (0.0396, 0.0006),
          "thermal_conductivity": (0.976, 0.014)},
    0.5: {"shear_viscosity": (0.548, 0.006), "bulk_viscosity": (0.394, 0.012),
          "thermal_conductivity": (2.37, 0.05)}}

# In the dilute limit, from a separate program that follows single encounters exactly.
DILUTE_TRANSPORT = {
    case: dict(zip(("shear_viscosity", "bulk_viscosity", "thermal_conductivity", "encounter_rate",
                    "collision_number"), values))
    for case, values in {"bond 1, solid": (0.0861, 0.0263, 0.4435, 16.11, 1.54),
                         "bond 1, point": (0.0873, 0.0254, 0.4436, 16.41, 1.52),
                         "bond 0.6, solid": (0.1082, 0.0396, 0.5519, 12.31, 1.76),
                         "rough sphere": (0.196, 0.0888, 1.10)}.items()}
