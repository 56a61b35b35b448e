"""Comparisons of the simulator with theory, made through its command line and its files."""

from collections.abc import Callable, Iterator

from . import baths, drives, equilibrium, granular, plane, rates, shapes, structure, transport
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
    shapes.shapes_exactness,
    shapes.shapes_virial,
    shapes.capsule_pressure,
    shapes.shapes_equipartition,
    shapes.nematic,
    rates.dilute_rates,
    rates.wall_rates,
    rates.diffusion,
    structure.crystal_order,
    structure.long_waves,
    structure.kurtosis,
    transport.sphere_transport,
    transport.dilute_transport,
    transport.relaxation_routes,
    transport.conduction_routes,
    transport.transport_errors,
    baths.heat_baths,
    baths.heat_flow,
    granular.haff,
    granular.rough_spheres,
    granular.clustering,
    drives.sediment,
    drives.shaken_bed,
    drives.white_noise,
    drives.uniform_shear,
    drives.weak_shear,
    drives.driven_books,
    plane.hard_discs,
    plane.seventy_two_discs,
    plane.flat_equipartition,
)}
