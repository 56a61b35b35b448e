"""Clusters and capsules."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from result_files import Gas
from scipy import stats

from .lab import PERIODIC, Bound, Lab, Row, Settings, compare, span, spheres
from .references import Sampled, sampled


def cluster(count: int, *places: list[float], **keys: Any) -> Settings:
    """Equal spheres of diameter 1 and of mass 1 in all."""
    parts = [{"position": place, "mass": 1 / len(places)} for place in places]
    return spheres(count, "body", shape="cluster", spheres=parts, **keys)


def trimers(count: int, **keys: Any) -> Settings:
    return cluster(count, [0, 0, -1], [0, 0, 0], [0, 0, 1], **keys)


def bent_trimers(count: int, **keys: Any) -> Settings:
    return cluster(count, [-0.8, 0.6, 0], [0, 0, 0], [0.8, 0.6, 0], **keys)


def capsules(count: int, length: float) -> Settings:
    return spheres(count, "body", shape="capsule", length=length)


def alpha(length: float) -> float:
    """A capsule's mean radius of curvature times its surface, over three times its volume."""
    return (1 + length) * (2 + length) / (2 + 3 * length)


def boublik_z(packing: float, length: float) -> float:
    """Recalled."""
    a, y, empty = alpha(length), packing, 1 - packing
    return (1 / empty + 3 * a * y / empty**2
            + (3 * a**2 * y**2 - a * (6 * a - 5) * y**3) / empty**3)


def shapes_exactness(lab: Lab) -> Iterator[Row]:
    """500 bodies of each shape, thin and dense, recomputed from the stored frames"""
    count, impacts = lab.pick((500, 1.05e7), (100, 1e4))
    for name, bodies in (("linear trimers", trimers(count)), ("capsules", capsules(count, 2)),
                         ("bent trimers", bent_trimers(count))):
        for packing in (0.02, 0.4):
            settings = {**PERIODIC, **bodies, "box.packing_fraction": packing}
            pilot = 0.5 / packing
            rate = lab.run({**settings, **span(pilot, samples=10)})["impacts"] / pilot
            time = 1.1 * impacts / rate
            result = lab.run({**settings, **span(time, samples=lab.pick(6400, 10)),
                              "output.snapshot_interval": time / lab.pick(100, 4)})
            gas = Gas(lab.folder / "case.h5md")
            energy = np.array([gas.energy(frame) for frame in range(gas.frames)])
            overlap = max(gas.deepest_overlap(frame) for frame in range(gas.frames))
            case = f"{name} at {packing}"
            yield Bound(f"{case}: impacts", result["impacts"], lab.pick(1e7, 5e3), below=False)
            yield Bound(f"{case}: energy drift", np.abs(energy / energy[0] - 1).max(), 1e-10)
            yield Bound(f"{case}: deepest overlap", max(result["deepest_overlap"], overlap), 1e-9)


def shapes_virial(lab: Lab) -> Iterator[Row]:
    """(Z - 1)/y of thin gases, against B2 + B3 y in units of the body's volume

    A capsule's B2 is exact. The other coefficients are from the `virial` program.
    """
    count = lab.pick(1000, 300)
    cases = [("three touching spheres in a line", trimers(count), sampled("trimer-virial"))]
    cases += [(f"capsules of length {length}", capsules(count, length),
               sampled(f"capsule-{length}-virial") | {"second": Sampled(1 + 3 * alpha(length), 0)})
              for length in (1, 5)]
    for name, bodies, virial in cases:
        second, third = virial["second"], virial["third"]
        for packing in lab.pick((0.005, 0.03), (0.02,)):
            flight = 0.1 / packing
            result = lab.run({**PERIODIC, **bodies, "box.packing_fraction": packing,
                              **span(lab.pick(600, 100) * flight, 10 * flight)})
            z = result["compressibility"]
            yield Row(f"{name}, y = {packing}", (z["mean"] - 1) / packing, z["error"] / packing,
                      second.mean + third.mean * packing, 0.015,
                      reference_error=second.error + third.error * packing)


def capsule_pressure(lab: Lab) -> Iterator[Row]:
    """Z of capsules, against Boublík's equation, or where that is too high a Monte Carlo result"""
    for length, packing in lab.pick(((1, 0.2), (1, 0.4), (2, 0.2), (2, 0.35)), ((1, 0.3),)):
        z = boublik_z(packing, length)
        flight = 0.35 / (z - 1)
        result = lab.run({**PERIODIC, **capsules(lab.pick(500, 250), length),
                          "box.packing_fraction": packing,
                          **span(lab.pick(800, 150) * flight, lab.pick(300, 80) * flight)})
        name = f"length {length}, packing {packing}"
        if (length, packing) == (2, 0.35):
            yield compare(f"{name}, against Monte Carlo", result["compressibility"],
                          sampled("capsule-pressure")["compressibility"], 0.01)
        else:
            yield compare(name, result["compressibility"], z, 0.02)


def shapes_equipartition(lab: Lab) -> Iterator[Row]:
    """Smooth bodies that start without spin: rotation's share of the energy, from the frames"""
    count, frames = lab.pick((500, 100), (150, 30))
    for name, bodies, terms in (("linear trimers", trimers(count), 2),
                                ("capsules", capsules(count, 2), 2),
                                ("bent trimers", bent_trimers(count, ends="point"), 3)):
        lab.run({**PERIODIC, **bodies, "box.packing_fraction": 0.15,
                 "initial.rotational_temperature": 0.0, **span(2.0 * frames, 10),
                 "output.snapshot_interval": 2.0})
        moving = (lab.read("bodies/body/velocity")[5:]**2).sum(axis=(1, 2)) / 2
        shares = 1 - moving / Gas(lab.folder / "case.h5md").energy(0)
        yield Row(f"{name}, {3 + terms} degrees of freedom", shares.mean(), stats.sem(shares),
                  terms * count / ((3 + terms) * count - 3))


def nematic(lab: Lab) -> Iterator[Row]:
    """The nematic order of capsules of length 5 that start parallel, over the run's last quarter"""
    for packing, limit, below in lab.pick(((0.35, 0.2, True), (0.45, 0.6, False)),
                                          ((0.2, 0.3, True), (0.45, 0.6, False))):
        time = lab.pick(240.0 if below else 120.0, 60.0 if below else 15.0)
        lab.run({**PERIODIC, **capsules(lab.pick(400, 144), 5), "box.packing_fraction": packing,
                 "initial.lattice": "fcc", **span(time), "output.snapshot_interval": time / 40})
        axes = lab.read("bodies/body/axis")[30:]
        moments = np.einsum("fbi,fbj->fij", axes, axes) / axes.shape[1]
        order = 1.5 * np.linalg.eigvalsh(moments)[:, -1] - 0.5
        yield Bound(f"packing {packing}", math.fsum(order) / len(order), limit, below)
