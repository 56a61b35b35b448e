"""Impact rates and diffusion."""

import math
from collections.abc import Iterator
from itertools import product

from .lab import PERIODIC, SLAB, Lab, Row, compare, rods, span, spheres
from .references import sampled, sphere_z


def dilute_rates(lab: Lab) -> Iterator[Row]:
    """A rotor's impact rate over the density of its partners, at packing 0.003

    The references are from the `rates` program. The measured rates are divided by 1.0075, by which
    that packing raises the contacts of hard spheres.
    """
    packing, count = 0.003, 500
    crowding = (sphere_z(packing) - 1) / (4 * packing)
    for bond, ends in lab.pick(product((0.6, 1.0), ("point", "solid")), ((1.0, "point"),)):
        result = lab.run({**PERIODIC, **rods(count, bond_length=bond, ends=ends), **spheres(count),
                          "box.packing_fraction": packing,
                          **span(lab.pick(60000, 6000), 200, samples=400)})
        volume = float(lab.box().prod())
        rates = result["species"]["rotor"]["impact_rate_with"]
        for partner, partners in (("rotor", count - 1), ("sphere", count)):
            yield compare(f"rotor-{partner}, bond {bond}, {ends} ends", rates[partner],
                          sampled(f"rates-{bond}-{ends}")[partner], 0.01,
                          volume / partners / crowding / math.sqrt(result["temperature"]["mean"]))


def wall_rates(lab: Lab) -> Iterator[Row]:
    """Impacts on a wall over rho sqrt(kT / 2 pi M), at packing 0.002

    The density counts the room that the centres can reach, and is multiplied by Z.
    """
    gap = 30.0
    cases = (("sphere", spheres(500), 1, 1.0), ("rotor", rods(500, ends="point"), 2, 1.5))
    for name, bodies, ends, width in cases:
        side = math.sqrt(500 * ends * math.pi / 6 / 0.002 / gap)
        result = lab.run({**SLAB, **bodies, "box.size": [side, side, gap],
                          **span(lab.pick(50000, 4000), 200)})
        flux = math.sqrt(result["temperature"]["mean"] / (2 * math.pi)) / (gap - width)
        yield compare("spheres" if ends == 1 else "rotors with point ends",
                      result["species"][name]["wall_impact_rate"],
                      1 if ends == 1 else 0.5 + math.pi / 4, 0.01,
                      1 / (2 * flux * result["compressibility"]["mean"]))


def diffusion(lab: Lab) -> Iterator[Row]:
    """The diffusion coefficient of hard spheres"""
    time = lab.pick(2000, 100)
    result = lab.run({**PERIODIC, **spheres(1372), "box.size": 14.0, "observe.correlations": True,
                      **span(time, 10, samples=2 * time)})
    yield compare("density 0.5, 1,372 spheres, against DynamO",
                  result["species"]["sphere"]["diffusion"], 0.247, 0.08)
    if lab.quick:
        return
    density = 0.01
    packing = density * math.pi / 6
    result = lab.run({**PERIODIC, **spheres(1000), "box.packing_fraction": packing,
                      "observe.correlations": True, **span(100000, 100, samples=2000)})
    dilute = 1.01895 * 3 / (8 * density * math.sqrt(math.pi))
    yield compare("density 0.01, against Enskog", result["species"]["sphere"]["diffusion"],
                  dilute * 4 * packing / (sphere_z(packing) - 1), 0.02)
