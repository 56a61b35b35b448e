"""Viscosity, conductivity and the relaxation of rotation."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .lab import PERIODIC, SLAB, Lab, Row, Settings, compare, pooled, rods, span, spheres
from .references import Sampled, sampled

TRANSPORT: Settings = {**PERIODIC, "observe.transport": True}
COEFFICIENTS = ["shear_viscosity", "bulk_viscosity", "thermal_conductivity"]
SYMBOLS = {"shear_viscosity": "η", "bulk_viscosity": "ζ", "thermal_conductivity": "λ",
           "eucken_factor": "Eucken factor", "prandtl_number": "Prandtl number",
           "encounter_rate": "encounter rate", "rotational_relaxation_time": "τ",
           "collision_number": "Z_rot"}


def estimates(result: Any) -> dict[str, Any]:
    """Those of transport, for a gas of one species."""
    kind, = result["species"].values()
    return {name: estimate for name, estimate in {**result, **kind}.items() if name in SYMBOLS}


def against(case: str, found: dict[str, Any], references: dict[str, Sampled], name: str,
            tolerance: float) -> Row:
    row = compare(f"{case}: {SYMBOLS[name]}", found[name], references[name], tolerance)
    return replace(row, noisy=True)


def sphere_transport(lab: Lab) -> Iterator[Row]:
    """Viscosities and conductivity of 500 hard spheres, against the `spheres` program

    Each may miss by 2% and three combined errors.
    """
    for density, time in lab.pick({0.2: 26000, 0.5: 7000}, {0.5: 4500}).items():
        found = estimates(lab.run({**TRANSPORT, **spheres(lab.pick(500, 108)), **span(time, 10),
                                   "box.packing_fraction": density * math.pi / 6}))
        for name in lab.pick(COEFFICIENTS, ["shear_viscosity"]):
            yield against(f"density {density}", found, sampled(f"spheres-{density}"), name, 0.02)


def dilute_transport(lab: Lab) -> Iterator[Row]:
    """Transport of 128 bodies with spin at packing 0.003, against the `encounters` program

    Each may miss by 2%, or 5% for ζ and Z_rot, and three combined errors. The encounter rate is
    over the density.
    """
    gases = {"bond 1, solid": (rods(128), 2, 2.7e6, "1-solid"),
             "bond 1, point": (rods(128, ends="point"), 2, 1.5e6, "1-point"),
             "bond 0.6, solid": (rods(128, bond_length=0.6), 1.792, 1.8e6, "0.6-solid"),
             "rough sphere": ({**spheres(128), "impact.law": "rough"}, 1, 2.7e6, "rough")}
    for case in lab.pick(gases, ["bond 1, solid"]):
        bodies, balls, time, reference = gases[case]
        found = estimates(lab.run({**TRANSPORT, **bodies, "box.packing_fraction": 0.003,
                                   **span(lab.pick(time, 8000), 200)}))
        density = 0.003 / (balls * math.pi / 6)
        found["encounter_rate"] = {key: found["encounter_rate"][key] / density
                                   for key in ("mean", "error")}
        of_rotors = ["encounter_rate", "collision_number"] if balls > 1 else []
        for name in lab.pick(COEFFICIENTS + of_rotors, ["encounter_rate"]):
            yield against(case, found, sampled(f"transport-{reference}"), name,
                          0.05 if name in ("bulk_viscosity", "collision_number") else 0.02)


def relaxation_routes(lab: Lab) -> Iterator[Row]:
    """Z_rot of rotors at packing 0.1 from a decay, over that from fluctuations

    The decay starts with rotation at 0.8 of the temperature of translation.
    """
    gas = {**TRANSPORT, "box.packing_fraction": 0.1}
    resting = estimates(lab.run({**gas, **rods(128), **span(lab.pick(12000, 2500), 5)}))
    decays = [estimates(lab.run({
        **gas, **rods(lab.pick(20000, 10000)), "seed": seed, **span(2.5, 0, samples=25),
        "initial.rotational_temperature": lab.pick(0.8, 0.3)}))["collision_number"]
        for seed in range(lab.pick(12, 2))]
    decay, number = pooled(decays), resting["collision_number"]
    ratio = decay["mean"] / number["mean"]
    share = math.hypot(decay["error"] / decay["mean"], number["error"] / number["mean"])
    yield Row("Z_rot", ratio, ratio * share, 1, lab.pick(None, 0.12), strict=True)


def conduction_routes(lab: Lab) -> Iterator[Row]:
    """λ of rotors at packing 0.1 from two thermal walls, over that from fluctuations

    The walls are at 1.25 and 0.75. Their resistance, the difference over the flux, grows with the
    gap as gap/λ plus a constant for the jumps at the walls.
    """
    side, density = 7.0, 0.1 / (math.pi / 3)
    gaps, rise = lab.pick((14, 28, 42), (10, 35)), lab.pick(0.5, 1.0)
    resistances, errors = [], []
    for gap in gaps:
        # A wall keeps centres about 0.65 away, so this many give the bulk its density.
        count = round(density * side * side * (gap - 0.65))
        flows = lab.run({**SLAB, **rods(count), "box.size": [side, side, gap],
                         "walls.z_low.temperature": 1 + rise / 2,
                         "walls.z_high.temperature": 1 - rise / 2,
                         **span(lab.pick(40000, 1500), 300)})["heat_flow"]
        flow = (flows["z_low"]["mean"] - flows["z_high"]["mean"]) / 2
        resistances.append(rise * side * side / flow)
        errors.append(resistances[-1] * flows["z_low"]["error"] / flow)
    line, covariance = np.polyfit(gaps, resistances, 1, w=1 / np.array(errors), cov="unscaled")
    bulk = lab.run({**TRANSPORT, **rods(lab.pick(200, 64)), "box.packing_fraction": 0.1,
                    **span(lab.pick(16000, 2000), 5)})["thermal_conductivity"]
    ratio = float(1 / (line[0] * bulk["mean"]))
    share = math.hypot(math.sqrt(covariance[0, 0]) / line[0], bulk["error"] / bulk["mean"])
    yield Row("λ", ratio, ratio * share, 1, lab.pick(None, 0.3), strict=True)


def transport_errors(lab: Lab) -> Iterator[Row]:
    """The stated error over the real spread, for 100 seeds of 64 rotors at packing 0.15"""
    runs = [estimates(lab.run({**TRANSPORT, **rods(64), "seed": seed, "box.packing_fraction": 0.15,
                               **span(lab.pick(895, 100), 5, samples=lab.pick(179, 20))}))
            for seed in range(lab.pick(100, 30))]
    for name in lab.pick(SYMBOLS, ["shear_viscosity"]):
        stated = math.sqrt(np.mean([run[name]["error"]**2 for run in runs]))
        ratio = stated / float(np.std([run[name]["mean"] for run in runs], ddof=1))
        error = ratio / math.sqrt(2 * (len(runs) - 1))
        yield Row(SYMBOLS[name], ratio, error, 1, 0.3, strict=True)
