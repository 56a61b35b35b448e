"""Draws the bodies of a new scene, for species that give only a count."""

import json

import numpy as np

from .body import turn_of
from .config import SceneError, Table
from .world import World

CLEARANCE = 0.01
MOST_TRIES = 2000
SCALES = (0.5, 1.5)  # of the bodies of a species that has a size_spread


def random_row(species: str, world: World, random: np.random.Generator) -> Table:
    """A [[body]] table, in short numbers."""
    shape, dimensions = world.shape(species), world.box.dimensions
    position = 0.999 * random.random(dimensions) * world.box.size[:dimensions]
    row: Table = {"species": species, "position": position.round(3).tolist(),
                  "velocity": random.normal(size=dimensions).round(3).tolist()}
    if "size_spread" in world.species[species]:
        row["scale"] = round(random.uniform(*SCALES), 2)
    if shape.pose:
        numbers = 4 if shape.pose == "orientation" else dimensions
        row[shape.pose] = random.normal(size=numbers).round(2).tolist()
        if numbers == 4 and dimensions == 2:  # it turns about z alone
            row[shape.pose][1:3] = [0.0, 0.0]
    # Point masses on a line can have no spin about it.
    possible = np.linalg.pinv(shape.inertia, rcond=1e-10) @ shape.inertia
    turn = turn_of(row).as_matrix()
    spin = (turn @ possible @ turn.T @ random.normal(size=3).round(2)).round(10).tolist()
    return row | {"angular_velocity": spin if dimensions == 3 else spin[2]}


def place(species: str, world: World, random: np.random.Generator) -> Table:
    start = np.zeros(1)
    for _ in range(MOST_TRIES):
        row = random_row(species, world, random)
        body = world.make(row)
        if all(gap.approach([one.at(start) for one in gap.bodies], start).width[0] > CLEARANCE
               for gap in world.gaps_around(body)):
            world.add(body)
            return row
    raise SceneError(f"there is no room for another {species}")


def unlisted(scene: Table) -> list[str]:
    """The species that no [[body]] table names."""
    listed = {row["species"] for row in scene.get("body", [])}
    return [name for name in scene["species"] if name not in listed]


def drawn_bodies(scene: Table) -> str:
    """The [[body]] tables, as text to add to the scene's config."""
    world, random = World(scene), np.random.default_rng(scene.get("seed", 0))
    rows = [place(name, world, random)
            for name in unlisted(scene) for _ in range(scene["species"][name]["count"])]
    return "".join("\n[[body]]\n" + "".join(f"{key} = {json.dumps(value)}\n"
                                            for key, value in row.items()) for row in rows)
