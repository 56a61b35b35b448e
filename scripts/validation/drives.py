"""Gravity, moving walls, white noise and shear."""

import math
from collections.abc import Iterator

import numpy as np

from .lab import PERIODIC, SLAB, Bound, Lab, Row, Settings, compare, pooled, rods, span, spheres
from .references import sampled, sphere_rate


def sediment(lab: Lab) -> Iterator[Row]:
    """600 spheres at kT = 1 under a gravity of 0.25

    The activity is exp(μ + m g z), with Carnahan and Starling's μ. It is the same at any height.
    """
    time = lab.pick(3000, 600)
    lab.run({**SLAB, **spheres(600), "box.size": [8.0, 8.0, 60.0], "box.gravity": [0, 0, -0.25],
             "thermostat.rate": 0.3, "observe.profile_bins": 60, **span(time, 80, 2 * time)})
    packing, error = (math.pi / 6 * lab.read(f"profiles/z/sphere/density{suffix}")
                      for suffix in ("", "_error"))

    def activity(y: float, slab: int) -> float:
        return y * math.exp(y * (8 - 9 * y + 3 * y * y) / (1 - y)**3 + 0.25 * (slab + 0.5))

    mean = float(np.mean([activity(packing[slab], slab) for slab in range(6, 26)]))
    for slab in lab.pick((6, 12, 18, 24, 30), (18,)):
        value = activity(packing[slab], slab)
        yield Row(f"activity over its mean, at z = {slab + 0.5} and packing {packing[slab]:.3f}",
                  value / mean, (activity(packing[slab] + error[slab], slab) - value) / mean, 1)


def shaken_bed(lab: Lab) -> Iterator[Row]:
    """400 spheres with e = 0.95, a quarter to a unit of area, on a vibrating floor"""
    amplitude, frequency = 0.02, 1.85
    result = lab.run({**SLAB, **spheres(400), "box.size": [40.0, 40.0, 250.0],
                      "box.gravity": [0, 0, -0.05], "impact.restitution": 0.95,
                      "walls.z_low.amplitude": amplitude, "walls.z_low.frequency": frequency,
                      "initial.temperature": 0.0, **span(lab.pick(30000, 3000), 6000)})
    yield compare("the floor's load over the weight", result["wall_pressure"]["z_low"], 1, 0.002,
                  scale=40**2 / (400 * 0.05))
    square_speed = (2 * math.pi * frequency * amplitude)**2 / 2
    expected = 2 * math.sqrt(2) * square_speed / (math.pi * 0.25 * (1 - 0.95**2))
    temperature = result["temperature"]
    yield Row("kT", temperature["mean"], temperature["error"], expected, 0.15, strict=True)


def white_noise(lab: Lab) -> Iterator[Row]:
    """4,000 spheres at packing 0.002 under white noise, with ten kicks to an impact, for five seeds

    The references are from the `enskog` program, with the same kicks.
    """
    rate = sphere_rate(0.002)
    for e in lab.pick((0.8, 0.5), (0.5,)):
        gas = {**PERIODIC, **spheres(lab.pick(4000, 500)), "box.packing_fraction": 0.002,
               "impact.restitution": e, "thermostat.kind": "noise",
               "thermostat.strength": (1 - e * e) * rate / 3, "thermostat.rate": 10 * rate,
               **span(lab.pick(200, 50) / rate, 10 / rate, samples=400)}
        runs = [lab.run({**gas, "seed": seed}) for seed in range(lab.pick(5, 1))]
        reference = sampled(f"noise-{e}")
        yield compare(f"kT, e = {e}", pooled([run["temperature"] for run in runs]),
                      reference["temperature"], 0.02)
        if not lab.quick:  # that is too short to resolve the kurtosis
            yield compare(f"kurtosis, e = {e}",
                          pooled([run["species"]["sphere"]["kurtosis"] for run in runs]),
                          reference["kurtosis"])


def uniform_shear(lab: Lab) -> Iterator[Row]:
    """Spheres with e = 0.9 under Lees-Edwards shear at rate 1"""
    shear = {**PERIODIC, "box.shear_rate": 1.0, "impact.restitution": 0.9}
    cases = (("density 0.5", 1372, 0.5, sampled("shear-dense")),
             ("packing 0.1", 500, 0.6 / math.pi, sampled("shear-thin")))
    for name, count, density, enskog in cases[:lab.pick(2, 1)]:
        temperature, stress = enskog["temperature"], enskog["shear_stress"]
        result = lab.run({**shear, **spheres(count), "box.size": (count / density)**(1 / 3),
                          "initial.temperature": round(temperature.mean, 1),
                          **span(lab.pick(400, 30), 15)})
        if density == 0.5:
            rate = result["species"]["sphere"]["impact_rate"]
            yield Row(f"{name}: mean free time, against DynamO", 1 / rate["mean"],
                      rate["error"] / rate["mean"]**2, 0.1132, 0.01)
        yield compare(f"{name}: kT, against Enskog", result["temperature"], temperature, 0.05)
        yield compare(f"{name}: P_xy/nkT, against Enskog", result["pressure_tensor"]["xy"], stress,
                      0.05, scale=1 / (density * result["temperature"]["mean"]))


def weak_shear(lab: Lab) -> Iterator[Row]:
    """500 elastic spheres at density 0.5 and shear rate 0.2, with a weak thermostat"""
    result = lab.run({**PERIODIC, **spheres(500), "box.size": 10.0, "box.shear_rate": 0.2,
                      "thermostat.rate": 0.05, "thermostat.temperature": 0.4,
                      **span(2000, 20)})
    yield compare("viscosity over √kT, against Einstein-Helfand", result["shear_viscosity"],
                  sampled("spheres-0.5")["shear_viscosity"], 0.03,
                  scale=1 / math.sqrt(result["temperature"]["mean"]))


def driven_books(lab: Lab) -> Iterator[Row]:
    """100 rotors and 900 spheres, through ten million impacts of each drive"""
    gas = {**rods(100), **spheres(900), "box.size": 13.0, "impact.restitution": 0.9}
    drives: dict[str, tuple[float, Settings]] = {
        "gravity": (1600, {**SLAB, "box.gravity": [0, 0, -1], "impact.restitution": 1.0}),
        "moving walls": (4000, {**SLAB, "box.gravity": [0, 0, -0.1], "walls.z_low.amplitude": 0.1,
                                "walls.z_low.frequency": 3.0, "walls.z_high.law": "rough",
                                "walls.z_high.velocity": [2, 0, 0]}),
        "noise": (1800, {**PERIODIC, "thermostat.kind": "noise", "thermostat.strength": 2.0,
                         "thermostat.rate": 5.0}),
        "shear": (1400, {**PERIODIC, "box.shear_rate": 2.0}),
    }
    for name, (time, settings) in drives.items():
        result = lab.run({**gas, **settings, **span(lab.pick(time, 4), samples=256)})
        yield Bound(f"{name}: impacts", result["impacts"] + result["wall_impacts"],
                    lab.pick(1e7, 1e4), below=False)
        yield Bound(f"{name}: error of the energy balance", result["energy_drift"], 1e-9)
        yield Bound(f"{name}: deepest overlap", result["deepest_overlap"], 1e-9)
