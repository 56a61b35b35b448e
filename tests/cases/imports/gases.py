"""The gases that the other programs are given, and the record of what they report."""

import itertools
import json
import math
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
SINGLE = 1e-6  # of an energy or a volume, from single precision
DOUBLE = 1e-12

Sphere = namedtuple("Sphere", "type position radius mass")
Body = namedtuple("Body", "kind position orientation velocity spin")


@dataclass(frozen=True)
class Kind:
    """Spheres about their centre of mass, in principal axes; or one, drawn out along `axis`."""

    name: str
    spheres: tuple
    length: float = 0.0
    axis: tuple = (0, 0, 1)

    @property
    def mass(self):
        return sum(sphere.mass for sphere in self.spheres)

    def inertia(self, factor=0.4):
        """The principal moments, if each sphere's own is `factor` m r²."""
        if self.length:
            return self.capsule_inertia()
        return sum(mass * (np.dot(at, at) - np.square(at) + factor * radius**2)
                   for _, at, radius, mass in self.spheres)

    def capsule_inertia(self):
        radius, length = self.spheres[0].radius, self.length
        tube = self.mass * length / (length + 4 * radius / 3)
        caps = self.mass - tube
        across = (tube * (length**2 / 12 + radius**2 / 4)
                  + caps * (0.4 * radius**2 + length**2 / 4 + 3 * length * radius / 8))
        return np.where(self.axis, (0.5 * tube + 0.4 * caps) * radius**2, across)

    def volume(self, dimensions):
        """Of the union. No three spheres of a kind here share a point."""
        whole = sum(ball(sphere.radius, dimensions) for sphere in self.spheres)
        shared = sum(lens(a.radius, b.radius, math.dist(a.position, b.position), dimensions)
                     for a, b in itertools.combinations(self.spheres, 2))
        return whole - shared + self.length * ball(self.spheres[0].radius, dimensions - 1)

    def outline(self):
        """Centres and radii of spheres that fill the body."""
        if self.length:
            return (np.outer(np.linspace(-0.5, 0.5, 25) * self.length, self.axis),
                    np.full(25, self.spheres[0].radius))
        return (np.array([sphere.position for sphere in self.spheres]),
                np.array([sphere.radius for sphere in self.spheres]))


def ball(radius, dimensions):
    return {1: 2, 2: math.pi, 3: 4 * math.pi / 3}[dimensions] * radius**dimensions


def lens(a, b, distance, dimensions):
    if distance >= a + b:
        return 0.0
    total = 0.0
    for radius, other in (a, b), (b, a):
        plane = (distance**2 + radius**2 - other**2) / (2 * distance)
        if dimensions == 3:
            total += math.pi * (radius - plane)**2 * (2 * radius + plane) / 3
        else:
            total += radius**2 * math.acos(plane / radius) - plane * math.sqrt(radius**2 - plane**2)
    return total


def kind(name, *spheres):
    masses = [sphere[3] for sphere in spheres]
    centre = np.average([sphere[1] for sphere in spheres], axis=0, weights=masses)
    return Kind(name, tuple(Sphere(type_, tuple((at - centre).tolist()), radius, mass)
                            for type_, at, radius, mass in spheres))


def single(name, radius, mass, length=0.0):
    return Kind(name, (Sphere(name, (0.0, 0.0, 0.0), radius, mass),), length)


SMALL = single("small", 0.4, 1.5)
LARGE = single("large", 0.65, 3.25)
# Point particles. Their radius, which no file holds, is rotorgas's default.
LIGHT = single("light", 0.5, 1.5)
HEAVY = single("heavy", 0.5, 4.0)
ROD = single("rod", 0.3, 2.5, length=1.5)
DUMBBELL = kind("dumbbell", ("end", (0.6, 0, 0), 0.45, 1.25), ("end", (-0.6, 0, 0), 0.45, 1.25))
PEAR = kind("pear", ("head", (0, 0, 0), 0.55, 2.0), ("tail", (-0.75, 0, 0), 0.35, 0.75))
BENT = kind("bent", ("head", (0, 0, 0), 0.55, 2.0), ("tail", (0.6, 0.45, 0), 0.35, 0.75),
            ("tail", (-0.6, 0.45, 0), 0.35, 0.75))
POINT_PEAR = kind("pear", ("head", (0, 0, 0), 0.5, 2.0), ("tail", (-0.75, 0, 0), 0.5, 0.75))
POINT_BENT = kind("bent", ("head", (0, 0, 0), 0.5, 2.0), ("tail", (0.6, 0.45, 0), 0.5, 0.75),
                  ("tail", (-0.6, 0.45, 0), 0.5, 0.75))


@dataclass(frozen=True)
class Box:
    """Two lengths make a plane. A tilt is a length: how far the second edge leans along x."""

    lengths: tuple
    origin: tuple = (0.0, 0.0, 0.0)
    xy: float = 0.0
    periodic: tuple = (True, True, True)
    xz: float = 0.0

    @property
    def dimensions(self):
        return len(self.lengths)

    @property
    def edges(self):
        """One a row."""
        x, y, z = (*self.lengths, 1.0)[:3]
        return np.array([[x, 0, 0], [self.xy, y, 0], [self.xz, 0, z]], dtype=float)

    @property
    def wraps(self):
        return np.array(self.periodic) & (np.arange(3) < self.dimensions)

    def fractions(self, points):
        return (np.asarray(points) - self.origin) @ np.linalg.inv(self.edges)

    def wrap(self, points):
        images = np.floor(self.fractions(points)).astype(int) * self.wraps
        return points - images @ self.edges, images

    def gaps(self, points, radii, others, other_radii):
        apart = (points[:, None] - others) @ np.linalg.inv(self.edges)
        apart = (apart - np.round(apart) * self.wraps) @ self.edges
        return np.linalg.norm(apart, axis=2) - radii[:, None] - other_radii

    def wall_gap(self, points, radii):
        inside = points - self.origin
        return min(((np.minimum(inside[:, axis], length - inside[:, axis]) - radii).min()
                    for axis, length in enumerate(self.lengths) if not self.periodic[axis]),
                   default=math.inf)


def rotate(quaternion, vectors):
    twice = 2 * np.cross(quaternion[1:], vectors)
    return vectors + quaternion[0] * twice + np.cross(quaternion[1:], twice)


def conjugate(quaternion):
    return np.asarray(quaternion) * [1, -1, -1, -1]


def outline(kind_, position, orientation):
    points, radii = kind_.outline()
    return position + rotate(orientation, points), radii


def scatter(counts, box, seed, gap=0.25):
    """Random bodies, with their kinds mixed, each up to two periodic boxes from home."""
    random = np.random.default_rng(seed)
    kinds = [kind_ for kind_, count in counts.items() for _ in range(count)]
    solid = box.dimensions == 3
    moves, turns = np.array([1, 1, solid]), np.array([solid, solid, 1])
    bodies, placed = [], []
    for index in random.permutation(len(kinds)):
        for _ in range(100_000):
            position = (box.origin + random.random(3) @ box.edges) * moves
            orientation = random.normal(size=4) * [1, *turns]
            orientation /= np.linalg.norm(orientation)
            shape = outline(kinds[index], position, orientation)
            if box.wall_gap(*shape) > gap and all(box.gaps(*shape, *other).min() > gap
                                                  for other in placed):
                break
        else:
            raise RuntimeError("the box is too full")
        placed.append(shape)
        position = position + (random.integers(-2, 3, 3) * box.wraps) @ box.edges
        bodies.append(Body(kinds[index], position, orientation,
                           random.normal(0, 0.8, 3) * moves, random.normal(0, 1.5, 3) * turns))
    return bodies


def particles(bodies):
    """Each sphere with its body's number, and its unwrapped position and its velocity."""
    for number, body in enumerate(bodies):
        for sphere in body.kind.spheres:
            arm = rotate(body.orientation, np.array(sphere.position))
            yield number, sphere, body.position + arm, body.velocity + np.cross(body.spin, arm)


def type_names(counts):
    return list(dict.fromkeys(sphere.type for kind_ in counts for sphere in kind_.spheres))


def check_apart(box, shapes):
    """`shapes` has the centres and radii of each body's spheres."""
    least = min(box.gaps(*a, *b).min() for a, b in itertools.combinations(shapes, 2))
    if least < 0.01:
        raise RuntimeError(f"two bodies are only {least} apart")


def describe(counts, box):
    """What is known from the input alone."""
    size = box.dimensions
    volume = sum(count * kind_.volume(size) for kind_, count in counts.items())
    return {
        "bodies": sum(counts.values()),
        "counts": {kind_.name: count for kind_, count in counts.items()},
        "kinds": {kind_.name: {"spheres": [sphere._asdict() for sphere in kind_.spheres],
                               **({"length": kind_.length, "axis": kind_.axis}
                                  if kind_.length else {})}
                  for kind_ in counts},
        "dimensions": size,
        "box": [float(length) for length in box.lengths],
        "origin": [float(low) for low in box.origin[:size]],
        "periodic": [bool(wraps) for wraps in box.periodic[:size]],
        "xy": float(box.xy),
        "packing_fraction": volume / math.prod(box.lengths),
    }


def record(path, facts):
    """Puts one file's entry into expected.json, with one line for each fact."""
    store = HERE / "expected.json"
    entries = json.loads(store.read_text()) | {path.relative_to(HERE).as_posix(): facts}
    blocks = []
    for name, entry in sorted(entries.items()):
        if (HERE / name).exists():
            lines = ",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in entry.items())
            blocks.append(f'  "{name}": {{\n{lines}\n  }}')
    store.write_text("{\n" + ",\n".join(blocks) + "\n}\n")
