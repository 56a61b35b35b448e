"""The same config and estimates in other units of length, mass and time."""

import math
from typing import Any

Units = tuple[float, float, float]
Powers = tuple[int, int, int]

LENGTH, MASS, TIME, RATE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1)
ENERGY, POWER, NUMBER = (2, 1, -2), (2, 1, -3), (0, 0, 0)

# The keys of a config that are not pure numbers.
KEYS: dict[str, Powers] = {
    **dict.fromkeys(["size", "radius", "end_radius", "bond_length", "length", "position",
                     "amplitude", "low", "high"], LENGTH),
    **dict.fromkeys(["mass", "end_mass"], MASS),
    **dict.fromkeys(["rate", "shear_rate", "frequency", "angular_velocity"], RATE),
    **dict.fromkeys(["temperature", "rotational_temperature"], ENERGY),
    **dict.fromkeys(["velocity", "restitution_speed"], (1, 0, -1)),
    "time": TIME, "gravity": (1, 0, -2), "strength": POWER}


def kinds_of_estimate(dimensions: int) -> dict[str, Powers]:
    return {
        **dict.fromkeys(["compressibility", "kurtosis", "temperature_ratio", "chatter_share",
                         "guarded_share", "structure_factor", "bond_order", "nematic_order",
                         "eucken_factor", "prandtl_number", "collision_number",
                         "mean_packing_fraction", "jammed_packing_fraction", "contact_number",
                         "region_share"], NUMBER),
        **dict.fromkeys(["temperature", "translational_temperature", "rotational_temperature",
                         "fitted_temperature", "potential_energy", "torque", "wall_torque"],
                        ENERGY),
        **dict.fromkeys(["pressure", "normal_stress", "shear_stress", "wall_pressure"],
                        (2 - dimensions, 1, -2)),
        **dict.fromkeys(["heat_flow", "power", "dissipation_rate"], POWER),
        **dict.fromkeys(["impact_rate", "impact_rate_with", "wall_impact_rate", "encounter_rate",
                         "mean_spin"], RATE),
        **dict.fromkeys(["cooling_time", "rotational_relaxation_time"], TIME),
        **dict.fromkeys(["shear_viscosity", "bulk_viscosity"], (2 - dimensions, 1, -1)),
        "thermal_conductivity": (2 - dimensions, 0, -1),
        **dict.fromkeys(["contact_density", "density"], (-dimensions, 0, 0)),
        "volume_variance": (2 * dimensions, 0, 0), "diffusion": (2, 0, -1), "force": (1, 1, -2),
        "angular_momentum": (2, 1, -1)}


def factor(units: Units, powers: Powers) -> float:
    return math.prod(unit**power for unit, power in zip(units, powers))


def converted(value: Any, units: Units, dimensions: int, key: str = "") -> Any:
    """A config, or a part of one, with a length, mass and time of 1 made `units`."""
    if key in ("compress", "size_spread"):  # their rate and their mass are in no unit
        return value
    if key == "pressure":
        return value * factor(units, kinds_of_estimate(dimensions)[key])
    if isinstance(value, dict):
        return {name: converted(item, units, dimensions, name) for name, item in value.items()}
    if isinstance(value, list):
        return [converted(item, units, dimensions, key) for item in value]
    return value * factor(units, KEYS[key]) if key in KEYS else value
