"""Gases in round containers, and around a body that is fixed or on an axle.

A held body is given its place, so that the gas has one truth for every seed.
"""

import math

from generated import Table
from routes.gases import (Family, Gas, box, capsule, cluster, duration, elastic_law, inelastic_law,
                          kicks, observables, rotor, short, species, sphere, start)


def round_box(gas: Gas) -> None:
    species(gas, 3)
    box(gas, "xyz", 0.15)
    kind = "circle" if gas.dimensions == 2 else gas.random.choice(["sphere", "cylinder"])
    gas.size = [short(1.2 * gas.size[0])] * gas.dimensions
    gas.table("box").update(container=kind, size=gas.size)
    if kind == "cylinder" and gas.chance(0.5):
        gas.table("box")["boundary"][2] = "periodic"


def held_body(gas: Gas, shapes: list[str]) -> tuple[Table, Table]:
    """One in the middle of the box, which grows to make room. Returns its species and its row."""
    makers = {make.__name__: make for make in (sphere, rotor, cluster, capsule)}
    body = makers[gas.random.choice(shapes)](gas, gas.between(0.5, 0.9), gas.spread(0.5, 10))
    longest = max(one.length for one in gas.bodies.values())
    gas.size = [short(max(1.1 * side, body.length + 2.1 * longest)) for side in gas.size]
    gas.table("box")["size"] = gas.size
    row: Table = {"species": "held", "position": [side / 2 for side in gas.size]}
    if body.keys["shape"] in ("rotor", "capsule"):
        row["axis"] = [1.0, 0.0, 0.4][:gas.dimensions]
    gas.config["body"] = [row]
    gas.table("species")["held"] = {"count": 1, **body.keys}
    return gas.table("species", "held"), row


def smooth_container(gas: Gas) -> None:
    round_box(gas)
    elastic_law(gas)


def thermal_container(gas: Gas) -> None:
    round_box(gas)
    elastic_law(gas)
    wall = gas.table("walls", "side")
    wall.update(law="rough", temperature=gas.spread(0.7, 1.5))
    if gas.chance(0.5):
        wall["angular_velocity"] = short(gas.between(1, 3) / gas.size[0])


def any_box(gas: Gas) -> None:
    if gas.chance(0.4):
        round_box(gas)
    else:
        species(gas, 3)
        box(gas, gas.random.choice(["", gas.up]), 0.25)


def bath(gas: Gas) -> None:
    if gas.chance(0.5):
        inelastic_law(gas, 0.6)
    else:
        elastic_law(gas)
    gas.table("thermostat")["temperature"] = 1.0
    kicks(gas, 0.2, 1.5)


def obstacle(gas: Gas) -> None:
    any_box(gas)
    held_body(gas, ["sphere", "rotor", "cluster", "capsule"])[0]["fixed"] = True
    bath(gas)


def stirrer(gas: Gas) -> None:
    any_box(gas)
    kind, row = held_body(gas, ["rotor", "capsule"])
    kind["fixed"] = True
    rate = short(gas.between(2, 5) / math.sqrt(gas.size[0]))
    row["angular_velocity"] = rate if gas.dimensions == 2 else [0.0, 0.0, rate]
    bath(gas)


def axle(gas: Gas) -> None:
    any_box(gas)
    held_body(gas, ["rotor", "cluster", "capsule"])[0]["axle"] = gas.dimensions == 2 or [0, 0, 1]
    bath(gas)


FAMILIES: list[Family] = [smooth_container, thermal_container, obstacle, stirrer, axle]


def generate_container(seed: int) -> Gas:
    gas = Gas(seed, fluid=False)
    family = gas.random.choice(FAMILIES)
    gas.family = "closed" if family is smooth_container else family.__name__.replace("_", " ")
    for step in (family, start, observables, duration):
        step(gas)
    if family is smooth_container:  # or the energy would depend a little on the random places
        gas.table("initial").pop("rotational_temperature", None)
    return gas
