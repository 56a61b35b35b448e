"""Round containers, and the lone body among fixed ones. Every reference here is exact."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .frames import AXIAL_INERTIA, INERTIA
from .lab import PERIODIC, Bound, Lab, Row, Settings, against, compare, rods, span, spheres

BLOCKS = 40
# The axes that each container's curved wall bounds.
CURVED = {"sphere": [1, 1, 1], "cylinder": [1, 1, 0], "circle": [1, 1, 0]}


def container(kind: str, diameter: float) -> Settings:
    """A cylinder is as tall as it is wide."""
    dimensions = 2 if kind == "circle" else 3
    return {"box.container": kind, "box.dimensions": dimensions,
            "box.size": [diameter] * dimensions}


def filmed(time: float, equilibration: float, frames: int) -> Settings:
    return {**span(time, equilibration), "output.snapshot_interval": time / frames}


def film(lab: Lab, species: str, name: str, since: float = 0) -> Any:
    """By frame and body. Positions are from the middle of the box."""
    values = lab.read(f"bodies/{species}/{name}")[lab.read("bodies/time") >= since]
    return values - lab.box() / 2 * (values != 0).any(axis=(0, 1)) if name == "position" else values


def blocked(series: Any) -> dict[str, float]:
    """The mean of a value of each frame, with its error from the scatter of long blocks."""
    means = [block.mean() for block in np.array_split(series, BLOCKS)]
    return {"mean": float(series.mean()), "error": float(np.std(means, ddof=1) / BLOCKS**0.5)}


def angular_momenta(lab: Lab) -> Any:
    """Of each default rotor and sphere, about the middle of the box, by frame."""
    axis, spin = (film(lab, "rotor", name) for name in ("axis", "angular_velocity"))
    rolling = axis * np.sum(axis * spin, axis=2, keepdims=True)
    ball = 0.125 if lab.box()[2] == 1 else 0.1
    across = INERTIA + ball - AXIAL_INERTIA
    own = {"rotor": across * (spin - rolling) + AXIAL_INERTIA * rolling,
           "sphere": ball * film(lab, "sphere", "angular_velocity")}
    return np.concatenate([np.cross(film(lab, name, "position"), film(lab, name, "velocity")) + spin
                           for name, spin in own.items()], axis=1)


def deepest_in_wall(lab: Lab, kind: str) -> float:
    centres, axes = (film(lab, "rotor", name) for name in ("position", "axis"))
    ends = np.concatenate([centres + axes / 2, centres - axes / 2,
                           film(lab, "sphere", "position")], axis=1)
    return float(np.linalg.norm(ends * CURVED[kind], axis=2).max() + 0.5 - lab.box()[0] / 2)


def kept_rotation(lab: Lab) -> Iterator[Row]:
    """50 rotors and 450 spheres in smooth containers, recomputed from the frames

    The change of the angular momentum is a share of its size by chance, which is the root of the
    sum of the bodies' squares. The cylinder has rough, inelastic bodies on a shaking floor.
    """
    shaken = {"box.gravity": [0, 0, -0.2], "impact.law": "rough", "impact.restitution": 0.9,
              "walls.z_low.amplitude": 0.1, "walls.z_low.frequency": 3.0}
    cases: dict[str, tuple[float, float, float, Settings]] = {
        "sphere": (12.0, 3000, 1e7, {}), "cylinder": (12.0, 1000, 1e6, shaken),
        "circle": (34.0, 1000, 1e6, {"impact.law": "rough"})}
    for kind, (diameter, time, least, settings) in cases.items():
        time *= lab.pick(1, 0.02)
        result = lab.run({**rods(50), **spheres(450), **container(kind, diameter), **settings,
                          **filmed(time, 0, 20)})
        each = angular_momenta(lab)[:, :, 0 if kind == "sphere" else 2:]
        change = np.abs(each.sum(axis=1) - each[0].sum(axis=0)).max() / np.linalg.norm(each[0])
        yield Bound(f"{kind}: impacts", result["impacts"], least * lab.pick(1, 0.02), below=False)
        yield Bound(f"{kind}: change of the angular momentum", change, 1e-10)
        yield Bound(f"{kind}: deepest overlap",
                    max(result["deepest_overlap"], deepest_in_wall(lab, kind)), 1e-9)


def swirling_bodies(kind: str, rate: float) -> list[Settings]:
    """Six spheres in a container 6 wide, with about that rate of rotation."""
    random, dimensions = np.random.default_rng(1), 2 if kind == "circle" else 3
    places = [(1.7 * math.cos(k), 1.7 * math.sin(k), 0.3 * k - 0.7) for k in range(6)]
    velocities = random.normal(size=(6, 3)) + np.cross([0, 0, rate], places)
    return [{"species": "sphere", "position": [3 + x for x in place[:dimensions]],
             "velocity": velocity[:dimensions].tolist()}
            for place, velocity in zip(places, velocities)]


def swirl_is_flow(lab: Lab) -> Iterator[Row]:
    """⟨m v²⟩ along the radius, for six spheres in a smooth container, against the stated kT

    No rotation has a part along the radius, so that motion has its full share of the heat. One
    degree of freedom more or fewer would change kT by 6 to 9%.
    """
    frames = lab.pick(20000, 4000)
    for kind in CURVED:
        starts: dict[str, Settings] = {
            "a random start": {}, "rotating": {"body": swirling_bodies(kind, 1.0)}}
        for name, start in list(starts.items())[lab.pick(0, 1):]:
            result = lab.run({**spheres(6), **container(kind, 6.0), **start,
                              **filmed(2 * frames, 50, frames)})
            out = film(lab, "sphere", "position", 50) * CURVED[kind]
            squares = np.sum(out * film(lab, "sphere", "velocity", 50), 2)**2 / np.sum(out**2, 2)
            yield against(f"{kind}, {name}", blocked(squares.mean(axis=1)), result["temperature"])


def wall_virial(lab: Lab) -> Iterator[Row]:
    """The force on the curved wall times the centres' reach, against a second run's virial

    There are 200 spheres. In a cylinder the virial is that of x and y.
    """
    for kind, diameter in (("sphere", 9.0), ("cylinder", 8.0), ("circle", 20.0)):
        gas = {**spheres(200), **container(kind, diameter), **span(lab.pick(1000, 100), 10)}
        first, second = (lab.run({**gas, "seed": seed}) for seed in (1, 2))
        radius, axes = diameter / 2, sum(CURVED[kind])
        volume = math.pi * radius**2 * {"sphere": 4 * radius / 3, "cylinder": diameter}.get(kind, 1)
        stresses = [second["pressure_tensor"][axis] for axis in ("xx", "yy")]
        # The two stresses of a cylinder are taken to be fully correlated.
        pressure = second["pressure"] if kind != "cylinder" else {
            key: (stresses[0][key] + stresses[1][key]) / 2 for key in ("mean", "error")}
        yield against(kind, first["wall_pressure"]["side"], pressure,
                      (radius - 0.5) * axes * volume / radius, axes * volume)


def free_paths(lab: Lab) -> Iterator[Row]:
    """A lone sphere's mean free path, against 4 V/S or π A/P of the space that its centre can reach

    In a container, rare kicks at kT = 1 make it take every chord, and the path is its mean speed
    over its rate of impacts. Among fixed spheres it needs no kicks, and keeps its speed.
    """
    time, reach = lab.pick(1e6, 5e4), 2.5
    cases = (("sphere", math.sqrt(8 / math.pi), 4 * reach / 3),
             ("cylinder", math.sqrt(8 / math.pi), 4 * reach / 3),
             ("circle", math.sqrt(math.pi / 2), math.pi * reach / 2))
    for kind, speed, path in cases:
        result = lab.run({**spheres(1), **container(kind, 6.0), "thermostat.rate": 0.1,
                          **span(time, 100)})
        rate = result["species"]["sphere"]["wall_impact_rate"]
        yield Row(f"in a {kind}", speed / rate["mean"], speed * rate["error"] / rate["mean"]**2,
                  path)
    reach = 1.8
    for dimensions, path in ((3, (4**3 - 4 / 3 * math.pi * reach**3) / (math.pi * reach**2)),
                             (2, (4**2 - math.pi * reach**2) / (2 * reach))):
        bodies = [{"species": "post", "position": [2.0] * dimensions},
                  {"species": "sphere", "position": [0.1] * dimensions,
                   "velocity": [0.6, 0.8] if dimensions == 2 else [0.36, 0.48, 0.8]}]
        result = lab.run({**PERIODIC, **spheres(1), **spheres(1, "post", radius=1.3, fixed=True),
                          "box.size": [4.0] * dimensions, "body": bodies, **span(time, 100)})
        rate = result["species"]["sphere"]["impact_rate"]
        yield Row(f"in a lattice of fixed {'spheres' if dimensions == 3 else 'discs'}",
                  1 / rate["mean"], rate["error"] / rate["mean"]**2, path)


def centrifuged_square(kind: str, size: float, rate: float) -> float:
    """⟨r²⟩ of turning_wall's spheres, where n is in proportion to exp(Ω² r²/2 − 2 B₂ n)."""
    reach, rings = 10 - size, 100000
    r = (np.arange(rings) + 0.5) / rings * reach
    height = {"sphere": 2 * np.sqrt(reach**2 - r**2), "cylinder": 20, "circle": 1}[kind]
    volumes = 2 * np.pi * r * height * reach / rings
    second_virial = 2 * np.pi * size**2 * (1 if kind == "circle" else 8 * size / 3)
    density = 0 * r
    for _ in range(5):
        density = np.exp((rate * r)**2 / 2 - 2 * second_virial * density)
        density *= 200 / (density @ volumes)
    return float(np.average(r**2, weights=density * volumes))


def turning_wall(lab: Lab) -> Iterator[Row]:
    """200 small rough spheres in a wall of radius 10 and kT = 1, which turns at Ω = 0.2

    The density exp(m Ω² r²/2kT) gives the reference for ⟨r²⟩, where r is the distance from the
    axis. That is 30% above its value at rest, less about 0.1% for the spheres' own volume. Smooth
    spheres of radius a never reach the wall's rate. They keep L − (R − a) S/a, where L is the
    angular momentum of their centres and S that of their spins.
    """
    rate, since, frames = 0.2, 1500, lab.pick(2000, 300)

    def spun(kind: str, size: float, law: str, length: Settings) -> Any:
        ends = ["wall", "wall", "periodic"] if kind == "cylinder" else "wall"
        return lab.run({**spheres(200, radius=size), **container(kind, 20.0), "box.boundary": ends,
                        "impact.law": law, "walls.law": "rough", "walls.temperature": 1.0,
                        "walls.side.angular_velocity": rate, **length})

    for kind, size in (("circle", 0.02), ("sphere", 0.15), ("cylinder", 0.15))[:lab.pick(3, 1)]:
        result = spun(kind, size, "rough", filmed(20 * frames, since, frames))
        place, velocity = (film(lab, "sphere", name, since) for name in ("position", "velocity"))
        squares = np.sum(place[:, :, :2]**2, axis=2)
        turning = np.cross(place, velocity)[:, :, 2].sum(axis=1) / squares.sum(axis=1)
        yield compare(f"{kind}: the gas's angular velocity", blocked(turning), rate)
        yield compare(f"{kind}: ⟨r²⟩", blocked(squares.mean(axis=1)),
                      centrifuged_square(kind, size, rate))
        yield compare(f"{kind}: the stated kT", result["temperature"], 1)
    size = 0.15
    spun("sphere", size, "smooth", filmed(200, 0, 10))
    place, velocity, spin = (film(lab, "sphere", name)
                             for name in ("position", "velocity", "angular_velocity"))
    each = np.cross(place, velocity) - (10 - size) * 0.4 * size * spin
    yield Bound("smooth spheres: change of L − (R − a) S/a",
                np.ptp(each.sum(axis=1), axis=0).max() / np.linalg.norm(each[0]), 1e-10)
