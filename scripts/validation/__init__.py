"""Comparisons of the simulator with theory, made through its command line and its files."""

from collections.abc import Callable, Iterator

from . import baths, equilibrium, granular, rates
from .lab import Lab, Row

CHECKS: dict[str, Callable[[Lab], Iterator[Row]]] = {check.__name__: check for check in (
    equilibrium.exactness,
    equilibrium.showcase,
    equilibrium.hard_spheres,
    equilibrium.rotors,
    equilibrium.sphere_mixture,
    equilibrium.contact_theorem,
    equilibrium.three_rotors,
    equilibrium.rough_rotors,
    equilibrium.error_bars,
    rates.dilute_rates,
    rates.wall_rates,
    rates.diffusion,
    baths.heat_baths,
    baths.heat_flow,
    granular.haff,
    granular.rough_spheres,
    granular.clustering,
)}
