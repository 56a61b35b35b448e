"""The mass, inertia and surface of each shape, about its centre of mass and with its axis on z."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .config import Table
from .geometry import AXES, Array, cross_matrix, in_space

Ball = tuple[Array, float, float]  # centre, radius and mass


@dataclass(frozen=True)
class Part:
    """All the points within `radius` of a segment. That of a sphere has no length."""

    start: Array
    end: Array
    radius: float


@dataclass(frozen=True)
class Shape:
    mass: float
    inertia: Array
    parts: list[Part]
    pose: str | None  # the key that says how a body is turned


def of_balls(balls: list[Ball], species: Table, plane: bool, pose: str | None) -> Shape:
    mass = sum(m for _, _, m in balls)
    centre = sum(m * x for x, _, m in balls) / mass
    gyration = 0.0 if pose and species["ends"] == "point" else 0.5 if plane else 0.4
    inertia = np.zeros((3, 3))
    for x, r, m in balls:
        arm = cross_matrix(x - centre)
        inertia += m * (gyration * r * r * AXES - arm @ arm)
    return Shape(mass, inertia, [Part(x - centre, x - centre, r) for x, r, _ in balls], pose)


def sphere(species: Table, plane: bool) -> Shape:
    return of_balls([(np.zeros(3), species["radius"], species["mass"])], species, plane, None)


def rotor(species: Table, plane: bool) -> Shape:
    radii, masses = (np.broadcast_to(species[key], 2) for key in ("end_radius", "end_mass"))
    centres = (species["bond_length"] * AXES[2], np.zeros(3))
    return of_balls(list(zip(centres, radii, masses)), species, plane, "axis")


def cluster(species: Table, plane: bool) -> Shape:
    balls = [(in_space(ball["position"]), ball["radius"], ball["mass"])
             for ball in species["spheres"]]
    return of_balls(balls, species, plane, "orientation")


def capsule(species: Table, _plane: bool) -> Shape:
    r, length, mass = species["radius"], species["length"], species["mass"]
    cylinder = mass * length / (length + 4 * r / 3)
    caps = mass - cylinder
    across = (cylinder * (length**2 / 12 + r * r / 4)
              + caps * (0.4 * r * r + length**2 / 4 + 3 * length * r / 8))
    along = cylinder * r * r / 2 + 0.4 * caps * r * r
    tip = length / 2 * AXES[2]
    return Shape(mass, np.diag([across, across, along]), [Part(-tip, tip, r)], "axis")


Makers = dict[str, Callable[[Table, bool], Shape]]
IN_PLANE: Makers = {"sphere": sphere, "rotor": rotor, "cluster": cluster}
IN_SPACE: Makers = {**IN_PLANE, "capsule": capsule}


def scaled(table: Table, length: float, mass: float) -> Table:
    """A species, or one of its spheres, with all lengths and all masses multiplied."""
    factors = dict.fromkeys(["radius", "end_radius", "length", "bond_length", "position"], length)
    factors |= {"mass": mass, "end_mass": mass, "inertia": mass * length**2}
    own = {key: np.multiply(table[key], factors[key]) for key in factors.keys() & table.keys()}
    return table | own | {"spheres": [scaled(ball, length, mass)
                                      for ball in table.get("spheres", [])]}


def shape_of(species: Table, plane: bool, scale: float = 1.0) -> Shape:
    equal = species.get("size_spread", {}).get("mass") == "equal"
    species = scaled(species, scale, 1.0 if equal else scale**(2 if plane else 3))
    shape = (IN_PLANE if plane else IN_SPACE)[species["shape"]](species, plane)
    if "inertia" not in species:
        return shape
    across, along = np.broadcast_to(species["inertia"], 2)
    return replace(shape, inertia=np.diag([across, across, along]))
