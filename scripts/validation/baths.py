"""Thermal walls and the thermostat."""

from collections.abc import Iterator

from .lab import SLAB, Bound, Lab, Row, Settings, compare, rods, span, spheres


def heat_baths(lab: Lab) -> Iterator[Row]:
    """Temperatures of unequal rotors and heavy spheres that start at 0.5, in a bath at 2"""
    time = lab.pick(6000, 500)
    gas = {**rods(60, end_radius=[0.5, 0.35], end_mass=[0.3, 0.7]), **spheres(40, mass=3.0),
           "box.size": 8.5, "initial.temperature": 0.5, **span(time, 60, samples=time)}
    baths: dict[str, Settings] = {
        "thermostat": {"thermostat.temperature": 2.0, "thermostat.rate": 0.5},
        "smooth walls": {"walls.temperature": 2.0},
        "rough walls": {"walls.temperature": 2.0, "walls.law": "rough"},
    }
    for bath, settings in baths.items():
        species = lab.run({**gas, **settings})["species"]
        for name, kind in species.items():
            for mode in ("translation", "rotation"):
                if name == "rotor" or mode == "translation" or bath == "rough walls":
                    yield compare(f"{bath}: {name}, {mode}", kind[f"{mode}al_temperature"], 2)


def heat_flow(lab: Lab) -> Iterator[Row]:
    """Rotors and spheres between walls at 2 and 1"""
    result = lab.run({**SLAB, **rods(100), **spheres(100), "box.size": [12.0, 12.0, 10.0],
                      "walls.z_low.temperature": 2.0, "walls.z_high.temperature": 1.0,
                      "initial.temperature": 1.5, **span(lab.pick(10000, 2400), 100)})
    hot, cold = result["heat_flow"]["z_low"], result["heat_flow"]["z_high"]
    yield Row("heat leaving by the cold wall, against that entering by the hot", -cold["mean"],
              cold["error"], hot["mean"], 0.01)
    yield Bound("that flow, in standard errors", hot["mean"] / hot["error"], 10, below=False)
    yield Bound("error of the energy balance", result["energy_drift"], 1e-10)
