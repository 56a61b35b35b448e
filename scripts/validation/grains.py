"""Grains as they come: of many sizes, and losing less in a slow impact."""

import math
import statistics
from collections.abc import Iterator

from .lab import PERIODIC, Lab, Row, compare, span, spheres
from .references import sphere_rate, spread_z


def size_spread(lab: Lab) -> Iterator[Row]:
    """Spheres with a spread of sizes, against BMCSL with the moments of the diameters"""
    cases = (("uniform", 0.1, 0.3), ("lognormal", 0.3, 0.3), ("normal", 0.1, 0.49),
             ("uniform", 0.29, 0.49), ("uniform", 0.2, 0.55))
    for kind, width, packing in lab.pick(cases, cases[1:2]):
        time = lab.pick(5000, 500) / sphere_rate(min(packing, 0.49))
        spread = {"size_spread.kind": kind, "size_spread.width": width}
        result = lab.run({**PERIODIC, **spheres(lab.pick(2000, 500), **spread),
                          "box.packing_fraction": packing, **span(time, time / 2)})
        yield compare(f"Z, {kind} of width {width}, y = {packing}", result["compressibility"],
                      spread_z(packing, lab.read("bodies/sphere/scale")), 0.01)


def viscoelastic_cooling(lab: Lab) -> Iterator[Row]:
    """The exponent of viscoelastic cooling, for smooth spheres at packing 0.05

    It is the slope of ln T against ln t from time 10⁸ to 10¹⁰, with the error of several seeds.
    """
    for restitution in lab.pick((0.9, 0.6), (0.9,)):
        slopes = []
        for seed in range(lab.pick(8, 4)):
            lab.run({**PERIODIC, **spheres(lab.pick(2000, 200)), "box.packing_fraction": 0.05,
                     "impact.restitution": restitution, "impact.restitution_speed": 1.0,
                     "seed": seed, **span(1e10, samples=100)})
            temperature = lab.read("series/temperature")
            slopes.append(math.log10(temperature[1] / temperature[100]) / 2)
        yield Row(f"exponent, e = {restitution} at a speed of 1", statistics.mean(slopes),
                  statistics.stdev(slopes) / math.sqrt(len(slopes)), 5 / 3, 0.01)
