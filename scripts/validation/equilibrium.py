"""Pressures, equipartition and the honesty of the error bars, in elastic gases."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats

from .frames import AXIAL_INERTIA, INERTIA, deepest_overlap, energies
from .lab import PERIODIC, SLAB, Bound, Lab, Row, compare, rods, span, spheres
from .references import ROTOR_Z, mixture_z, sphere_rate, sphere_z

SHOWCASE = Path(__file__).resolve().parents[2] / "configs" / "mixture.toml"


def exactness(lab: Lab) -> Iterator[Row]:
    """4,000 rotors and spheres at packing 0.3 between two walls, recomputed from the frames"""
    time = lab.pick(450.0, 10.0)
    result = lab.run({**SLAB, **rods(2000), **spheres(2000), "box.packing_fraction": 0.3,
                      **span(time), "output.snapshot_interval": time / 10})
    energy = sum(part.sum(axis=1) for name in ("rotor", "sphere") for part in energies(lab, name))
    yield Bound("impacts", result["impacts"], lab.pick(1e7, 1e5), below=False)
    yield Bound("energy drift", np.abs(energy / energy[0] - 1).max(), 1e-11)
    yield Bound("deepest overlap", max(result["deepest_overlap"], deepest_overlap(lab)), 1e-9)


def showcase(lab: Lab) -> Iterator[Row]:
    """The showcase: p of a Kolmogorov-Smirnov test of the energies in its frames from time 100"""
    result = lab.run_file(SHOWCASE, *lab.pick([], ["--set", "run.time=200"]))
    settled = lab.read("bodies/time") >= 100
    moving, spinning = energies(lab, "rotor")
    temperature = 0.75  # the energy of 12,000 terms at 1, spread over 16,000
    for name, energy, terms in (("rotors, total", moving + spinning, 5),
                                ("rotors, translation", moving, 3),
                                ("rotors, rotation", spinning, 2),
                                ("spheres", energies(lab, "sphere")[0], 3)):
        law = stats.gamma(terms / 2, scale=temperature)
        yield Bound(f"{name}, against Gamma({terms / 2:g})",
                    stats.kstest(energy[settled].ravel(), law.cdf).pvalue, 0.001, below=False)
    fits = [fit for species in result["distributions"].values() for fit in species.values()]
    yield Bound("the least p that `analyze` reports, from the histograms",
                min(fit["p_value"] for fit in fits), 0.001, below=False)


def hard_spheres(lab: Lab) -> Iterator[Row]:
    """Z of hard spheres"""
    for packing in lab.pick((0.05, 0.15, 0.25, 0.35, 0.45), (0.05, 0.45)):
        flight = 1 / sphere_rate(packing)
        result = lab.run({**PERIODIC, **spheres(lab.pick(4000, 1000)),
                          "box.packing_fraction": packing,
                          **span(lab.pick(2000 + 6000 * packing, 400) * flight, 200 * flight)})
        yield compare(f"packing {packing}", result["compressibility"], sphere_z(packing), 0.002)


def rotors(lab: Lab) -> Iterator[Row]:
    """Z of rotors, against Tildesley and Streett"""
    for bond, packing in lab.pick(ROTOR_Z, ((0.6, 0.4), (1.0, 0.2))):
        z = ROTOR_Z[bond, packing]
        flight = 0.35 / (z - 1)
        result = lab.run({**PERIODIC, **rods(lab.pick(1000, 500), bond_length=bond),
                          "box.packing_fraction": packing,
                          **span(lab.pick(3000, 300) * flight, lab.pick(500, 150) * flight)})
        yield compare(f"bond {bond}, packing {packing}", result["compressibility"], z, 0.01)


def sphere_mixture(lab: Lab) -> Iterator[Row]:
    """Z of spheres with diameters 1 and 2, four small to one large, against BMCSL"""
    count = lab.pick(400, 150)
    for packing in lab.pick((0.2, 0.4), (0.3,)):
        flight = 1 / sphere_rate(packing)
        result = lab.run({**PERIODIC, **spheres(4 * count, "small"),
                          **spheres(count, "large", radius=1.0, mass=4.0),
                          "box.packing_fraction": packing,
                          **span(lab.pick(3000, 500) * flight, 300 * flight)})
        yield compare(f"packing {packing}", result["compressibility"],
                      mixture_z(packing, {1: 0.8, 2: 0.2}), 0.01)


def contact_theorem(lab: Lab) -> Iterator[Row]:
    """kT times the density of ends at a wall, over the pressure on it, at packing 0.3"""
    for name, bodies in (("spheres", spheres(573)), ("rotors", rods(286))):
        time = lab.pick(1000, 50)
        result = lab.run({**SLAB, **bodies, "box.size": [12.5, 12.5, 6.4], "observe.profiles": True,
                          **span(time, 10, samples=10 * time)})
        density, pressure = ([result[quantity][face] for face in ("z_low", "z_high")]
                             for quantity in ("contact_density", "wall_pressure"))
        scale = result["temperature"]["mean"] / sum(face["mean"] for face in pressure)
        yield Row(name, scale * sum(face["mean"] for face in density),
                  scale * math.hypot(*(face["error"] for face in density)), 1)


def three_rotors(lab: Lab) -> Iterator[Row]:
    """One of three rotors in a box: p of a Kolmogorov-Smirnov test of its share of the energy"""
    frames = lab.pick(60000, 20000)
    lab.run({**rods(3), "box.size": 5.0, **span(20.0 * frames), "output.snapshot_interval": 20.0})
    moving, spinning = (part[1:] for part in energies(lab, "rotor"))
    whole = (moving + spinning).sum(axis=1)
    for name, energy, terms in (("translation", moving, 3), ("rotation", spinning, 2),
                                ("total", moving + spinning, 5)):
        law = stats.beta(terms / 2, (15 - terms) / 2)
        yield Bound(f"{name}, against Beta({terms / 2:g}, {(15 - terms) / 2:g})",
                    stats.kstest(energy[:, 0] / whole, law.cdf).pvalue, 0.001, below=False)
    wrong = stats.gamma(2.5, scale=1 / 7.5)
    yield Bound("total, against the Gamma law of a large gas, which must fail",
                stats.kstest((moving + spinning)[:, 0] / whole, wrong.cdf).pvalue, 0.001)


def rough_rotors(lab: Lab) -> Iterator[Row]:
    """Perfectly rough rotors that start without spin: each motion's share of the energy"""
    count, frames = lab.pick((1000, 200), (300, 40))
    lab.run({**PERIODIC, **rods(count), "box.packing_fraction": 0.2, "impact.law": "rough",
             "initial.rotational_temperature": 0.0, **span(3.0 * frames, 30),
             "output.snapshot_interval": 3.0})
    velocity, spin, axis = (lab.read(f"bodies/rotor/{name}")[10:]
                            for name in ("velocity", "angular_velocity", "axis"))
    along = ((spin * axis).sum(axis=2)**2).sum(axis=1)
    parts = {"translation": ((velocity**2).sum(axis=(1, 2)), 3 * count - 3),
             "spin across the axis": (INERTIA * ((spin**2).sum(axis=(1, 2)) - along), 2 * count),
             "spin about the axis": (AXIAL_INERTIA * along, count)}
    whole = sum(energy for energy, _ in parts.values())
    for name, (energy, terms) in parts.items():
        shares = energy / whole
        yield Row(name, shares.mean(), stats.sem(shares), terms / (6 * count - 3), 0.03)


def error_bars(lab: Lab) -> Iterator[Row]:
    """The stated error of Z over its real spread, for 40 seeds"""
    cases = {"256 spheres": spheres(256), "128 rotors": rods(128)}
    for name, bodies in lab.pick(cases, {"64 spheres": spheres(64)}).items():
        estimates = [lab.run({**PERIODIC, **bodies, "seed": seed, "box.packing_fraction": 0.3,
                              **span(lab.pick(100, 40), 5, samples=100)})["compressibility"]
                     for seed in range(40)]
        stated = math.sqrt(np.mean([estimate["error"]**2 for estimate in estimates]))
        ratio = stated / float(np.std([estimate["mean"] for estimate in estimates], ddof=1))
        yield Row(f"{name}, packing 0.3", ratio, ratio / math.sqrt(2 * 39), 1, 0.3, strict=True)
