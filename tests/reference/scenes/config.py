"""Reads a scene, which is a config of the simulator with every number written out."""

import tomllib
from typing import Any

Table = dict[str, Any]

LAW = {"law", "restitution", "tangential_restitution", "friction", "stickiness",
       "restitution_speed"}
WALL = LAW | {"amplitude", "frequency", "velocity"}
FACES = {"side", *(f"{axis}_{side}" for axis in "xyz" for side in ("low", "high"))}
SPECIES = {"shape", "count", "radius", "mass", "length", "spheres", "end_radius", "end_mass",
           "bond_length", "ends", "inertia", "size_spread", "fixed", "axle"}
BODY = {"species", "position", "velocity", "axis", "orientation", "angular_velocity", "scale"}
TABLES = {"box": {"size", "boundary", "gravity", "shear_rate", "container"},
          "impact": LAW | {"contact_duration"},
          "walls": WALL | FACES,
          "run": {"time"},
          "output": {"snapshot_interval"}}


class SceneError(Exception):
    """The scene cannot be given a trustworthy end state."""


def require_known(table: Table, keys: set[str], where: str) -> None:
    if unknown := sorted(set(table) - keys):
        raise SceneError(f"the integrator does not know {where}{unknown[0]}")


def parse(text: str) -> Table:
    """Refuses any key that the integrator would ignore, since its answer would then be wrong."""
    scene = tomllib.loads(text)
    require_known(scene, {*TABLES, "seed", "species", "body", "stage"}, "")
    for name, keys in TABLES.items():
        require_known(scene.get(name, {}), keys, f"{name}.")
    for face in FACES:
        keys = WALL | {"angular_velocity"} if face == "side" else WALL
        require_known(scene.get("walls", {}).get(face, {}), keys, f"walls.{face}.")
    for name, species in scene["species"].items():
        require_known(species, SPECIES, f"species.{name}.")
        require_known(species.get("size_spread", {}), {"mass"}, f"species.{name}.size_spread.")
    if len(scene.get("stage", [])) > 1:
        raise SceneError("the integrator follows only one stage")
    for stage in scene.get("stage", []):
        require_known(stage, {"compress"}, "stage.")
        require_known(stage["compress"], {"rate", "packing_fraction"}, "stage.compress.")
    for body in scene.get("body", []):
        require_known(body, BODY, "body.")
    if scene.get("impact", {}).get("contact_duration", 0) != 0:
        raise SceneError("the integrator has no collapse guard; set impact.contact_duration = 0")
    return scene
