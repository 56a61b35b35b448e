"""Order in space, and the shape of the distribution of velocities."""

import math
from collections.abc import Iterator
from typing import Any

from .lab import PERIODIC, Bound, Lab, Row, Settings, compare, pooled, rods, span, spheres
from .references import sampled, sphere_rate, sphere_z

STRUCTURE: Settings = {**PERIODIC, "observe.structure": True}


def crystal_order(lab: Lab) -> Iterator[Row]:
    """The global Q6 of perfect crystals, less its known value"""
    for lattice, count, order in (("fcc", 256, 0.57452), ("hcp", 180, 0.48476)):
        lab.run({**STRUCTURE, **spheres(count), "box.packing_fraction": 0.6,
                 "initial.lattice": lattice, **span(0.01, samples=1)})
        yield Bound(f"{lattice}, {order}", abs(lab.read("structure/bond_order")[0] - order), 1e-5)


def long_waves(lab: Lab) -> Iterator[Row]:
    """S(k) of hard spheres' longest waves, against 1/(d(yZ)/dy); and the order of chance

    The box is 16 x 16 x 5 diameters, or 12 x 12 x 4 in a quick run.
    """
    size = lab.pick([16.0, 16.0, 5.0], [12.0, 12.0, 4.0])
    for count in lab.pick((244, 489), (110,)):
        y = count * math.pi / 6 / math.prod(size)
        slope = ((y + 1e-5) * sphere_z(y + 1e-5) - (y - 1e-5) * sphere_z(y - 1e-5)) / 2e-5
        result = lab.run({**STRUCTURE, **spheres(count), "box.size": size,
                          **span(lab.pick(30000, 7200), 100, lab.pick(5000, 1200))})
        yield compare(f"packing {y:.3f}", result["structure_factor"], 1 / slope, 0.05)
    result = lab.run({**STRUCTURE, **rods(100), "box.packing_fraction": 0.01,
                      **span(lab.pick(20000, 3000), 10)})
    # The order tensor of N independent axes is Gaussian, and its top eigenvalue is 0.803/sqrt(N).
    yield compare("nematic order of 100 rotors at packing 0.01",
                  result["species"]["rotor"]["nematic_order"], 0.0803, 0.05)


def cooling_kurtosis(lab: Lab, restitution: float, packing: float, count: int, seed: int) -> Any:
    # By Haff's law, each body has had log(1 + t/t0) t0/flight impacts by the time t.
    flight, ages = 1 / sphere_rate(packing), 6 / (1 - restitution**2)
    start, end = (ages * flight * math.expm1(impacts / ages) for impacts in (12, 92))
    result = lab.run({**PERIODIC, **spheres(count), "box.packing_fraction": packing, "seed": seed,
                      "impact.restitution": restitution, **span(end - start, start, samples=20)})
    return result["species"]["sphere"]["kurtosis"]


def kurtosis(lab: Lab) -> Iterator[Row]:
    """The kurtosis of spheres

    At a fixed energy it is -2/(f + 2), for f degrees of freedom. A cooling gas is averaged from 12
    to 92 impacts a body, and over seeds. Its reference is from the `enskog` program at packing
    0.0005, and from the event-driven `cooling` program at 0.02.
    """
    flight = 1 / sphere_rate(0.005)
    flights = lab.pick(200000, 30000)
    result = lab.run({**PERIODIC, "box.packing_fraction": 0.005, **spheres(4),
                      **span(flights * flight, 20 * flight, flights // 6)})
    yield compare("4 elastic spheres", result["species"]["sphere"]["kurtosis"], -2 / 11)
    if lab.quick:  # too short to resolve that of a cooling gas
        return
    for restitution, packing, count, seeds, case in ((0.8, 0.0005, 8000, 8, "cooling-0.8"),
                                                     (0.5, 0.0005, 8000, 16, "cooling-0.5"),
                                                     (0.5, 0.02, 2000, 60, "cooling-0.5-dense")):
        runs = [cooling_kurtosis(lab, restitution, packing, count, seed) for seed in range(seeds)]
        yield compare(f"cooling, e = {restitution}, packing {packing}, {seeds} × {count:,} spheres",
                      pooled(runs), sampled(case)["kurtosis"])
