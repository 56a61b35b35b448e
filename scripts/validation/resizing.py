"""Constant pressure, and compression to a jam."""

import math
from collections.abc import Iterator

from .lab import PERIODIC, Bound, Lab, Row, Settings, compare, pooled, rods, spheres
from .references import Sampled, sphere_z

# From the guide to the examples of Allen and Tildesley, for 256 bodies: P, n and its error. The
# capsules also have the packing that McGrother, Williamson and Jackson published, whose rounding to
# three digits stands for its error.
SPHERE_DENSITIES = ((1.6347, 0.502, 0.002), (3.2171, 0.651, 0.003), (4.9910, 0.749, 0.002))
CAPSULE_DENSITIES = ((0.568, 0.0698, 0.0002, 0.310), (1.393, 0.1021, 0.0003, 0.448))
# Protocols differ, so jammed packings are expected to agree only within this.
PACKING_ALLOWANCE = 0.012


def at_pressure(pressure: float, packing: float, time: float) -> Settings:
    return {**PERIODIC, "box.pressure": pressure, "box.packing_fraction": packing, "run.time": time,
            "output.snapshot_interval": 0}


def volume_variance(count: int, density: float) -> float:
    """<V> / (n (yZ)'), from the equation of state."""
    y, step = density * math.pi / 6, 1e-5
    slope = ((y + step) * sphere_z(y + step) - (y - step) * sphere_z(y - step)) / (2 * step)
    return count / density**2 / slope


def sphere_pressures(lab: Lab) -> Iterator[Row]:
    """256 spheres at a constant pressure"""
    for pressure, density, error in lab.pick(SPHERE_DENSITIES, SPHERE_DENSITIES[:1]):
        time = lab.pick(1e5, 3e3) / pressure
        result = lab.run({**spheres(256), **at_pressure(pressure, 0.2, time)})
        yield compare(f"n at P = {pressure}", result["density"], Sampled(density, error), 0.005)
        yield Bound("energy balance", result["energy_drift"], 1e-9)
        if not lab.quick:
            yield compare(f"variance of the volume at P = {pressure}", result["volume_variance"],
                          volume_variance(256, result["density"]["mean"]), 0.1)


def piston_steps(lab: Lab) -> Iterator[Row]:
    """64 spheres at P = 1.6347, against the flights between the piston's steps"""
    for flights in lab.pick((3, 12, 48), (3,)):
        result = lab.run({**spheres(64), **at_pressure(1.6347, 0.2, 1e4 * flights),
                          "box.pressure_flights": flights})
        yield compare(f"n, with {flights} flights", result["density"], 0.5, 0.005)
        if not lab.quick:
            yield compare(f"variance of the volume, with {flights} flights",
                          result["volume_variance"], volume_variance(64, 0.5), 0.1)


def capsule_pressures(lab: Lab) -> Iterator[Row]:
    """256 capsules of length 5 at a constant pressure"""
    for pressure, density, error, packing in lab.pick(CAPSULE_DENSITIES, CAPSULE_DENSITIES[:1]):
        result = lab.run({**spheres(256, shape="capsule", length=5.0), "observe.structure": True,
                          **at_pressure(pressure, density * 4.45, lab.pick(2e4, 1e3))})
        yield compare(f"n at P = {pressure}", result["density"], Sampled(density, error), 0.005)
        yield compare(f"packing at P = {pressure}", result["mean_packing_fraction"],
                      Sampled(packing, 0.0003), 0.005)
        if pressure > 1:
            order = result["species"]["sphere"]["nematic_order"]
            yield compare(f"nematic order at P = {pressure}", order, 0.795, 0.057)


def jamming(lab: Lab) -> Iterator[Row]:
    """500 bodies, compressed to Z = 100,000, spheres at a rate of 0.003 and the rest at 0.001"""
    shapes = {"spheres": (spheres(500), 0.645),
              **{f"dumbbells of bond {bond}": (rods(500, bond_length=bond), packing)
                 for bond, packing in ((0.2, 0.707), (0.4, 0.712), (0.7, 0.689), (1.0, 0.635))},
              "capsules of length 0.45": (spheres(500, shape="capsule", length=0.45), 0.721)}
    for name, (gas, packing) in list(shapes.items())[:lab.pick(None, 1)]:
        # Spheres would have time to crystallise.
        rate = 3e-3 if name == "spheres" else 1e-3
        stage = [{"compress": {"rate": rate, "compressibility": 1e5}}]
        results = [lab.run({**gas, **PERIODIC, "box.packing_fraction": 0.3, "stage": stage,
                            "seed": seed}) for seed in range(lab.pick(4, 1))]
        jammed = pooled([one["jammed_packing_fraction"] for one in results])
        yield compare(f"{name}: packing", jammed, packing, PACKING_ALLOWANCE / packing)
        if name == "spheres":
            contacts = [one["contact_number"] for one in results]
            # Their errors are mostly those of the method, which more runs do not lower.
            count = {**pooled(contacts), "error": contacts[0]["error"]}
            yield compare(f"{name}: contacts", count, 6, 0.1 / 6)
            yield Bound("deepest overlap", max(one["deepest_overlap"] for one in results), 1e-9)
            yield Bound("energy balance", max(one["energy_drift"] for one in results), 1e-9)
