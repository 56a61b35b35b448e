"""Reads a run's file with h5py alone, to check it independently of the program."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("ROTORGAS", ROOT / "build" / "rotorgas")).resolve()


def datasets(path: Path) -> dict[str, Any]:
    """Every dataset's values, by path."""
    found: dict[str, Any] = {}

    def take(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            found[name] = np.asarray(item[()])

    with h5py.File(path) as file:
        file.visititems(take)
    return found


def differing(first: Path, second: Path, *varied: str) -> list[str]:
    """The datasets that differ in any bit, but for the numbers that the config gives for
    `checkpoint_seconds` and for the `varied` keys."""
    ignored = rf"({'|'.join(('checkpoint_seconds', *varied))}) = [\d.e+-]+|\0".encode()

    def comparable(path: Path) -> dict[str, Any]:
        contents = {name: (values.dtype, values.shape, values.tobytes())
                    for name, values in datasets(path).items()}
        # The list of checksums covers the config's text, so it goes with it.
        del contents["parameters/checksums"]
        return {name: re.sub(ignored, b"", content[2])
                if name.endswith(("/config", "/plan")) else content
                for name, content in contents.items()}

    a, b = comparable(first), comparable(second)
    return sorted(name for name in a.keys() | b.keys() if a.get(name) != b.get(name))


class Gas:
    """The frames of a run, with what follows from them by elementary mechanics."""

    def __init__(self, path: Path) -> None:
        self.data = datasets(path)
        self.config = tomllib.loads(self.data["parameters/config"].item().decode())
        self.size = np.array(self.config["box"]["size"])
        self.periodic = np.array(self.config["box"]["boundary"]) == "periodic"
        self.frames = len(self.data["bodies/time"])

    def of(self, species: str, name: str) -> Any:
        return self.data[f"bodies/{species}/{name}"]

    def parts(self, species: str) -> list[tuple[float, float, float]]:
        """The radius, mass and place along the axis of each end."""
        kind = self.config["species"][species]
        if kind["shape"] == "sphere":
            return [(kind["radius"], kind["mass"], 0)]
        radius, mass = (np.broadcast_to(kind[key], 2) for key in ("end_radius", "end_mass"))
        arm = kind["bond_length"] / mass.sum()
        return [(radius[0], mass[0], arm * mass[1]), (radius[1], mass[1], -arm * mass[0])]

    def ends(self, frame: int) -> tuple[Any, Any, Any, Any]:
        """The centre, velocity, radius and body of each end, in the order of the bodies."""
        rows = []
        bodies = 0
        for species in self.config["species"]:
            centre, velocity, spin = (self.of(species, name)[frame] for name in
                                      ("position", "velocity", "angular_velocity"))
            parts = self.parts(species)
            axis = self.of(species, "axis")[frame] if len(parts) == 2 else 0 * centre
            rows.append(np.stack([np.column_stack([
                centre + arm * axis, velocity + arm * np.cross(spin, axis),
                np.full(len(centre), radius), bodies + np.arange(len(centre))])
                for radius, _, arm in parts], axis=1).reshape(-1, 8))
            bodies += len(centre)
        table = np.concatenate(rows)
        return table[:, :3], table[:, 3:6], table[:, 6], table[:, 7]

    def energy(self, frame: int) -> float:
        """The kinetic energy, as the sum of the ends' translations and of their spins."""
        total = 0.0
        for species, kind in self.config["species"].items():
            velocity, spin = (self.of(species, name)[frame].astype(np.longdouble)
                              for name in ("velocity", "angular_velocity"))
            for radius, mass, arm in self.parts(species):
                swing = arm * np.cross(spin, self.of(species, "axis")[frame]) if arm else 0
                inertia = 0 if kind.get("ends") == "point" else 0.4 * mass * radius**2
                total += (mass * np.sum((velocity + swing)**2) + inertia * np.sum(spin**2)) / 2
        return float(total)

    def deepest_overlap(self, frame: int) -> float:
        """Of all ends with each other and with the walls, in the smallest diameter."""
        centre, _, radius, body = self.ends(frame)
        room = np.minimum(centre, self.size - centre)[:, ~self.periodic]
        deepest = np.max(radius[:, None] - room, initial=-np.inf)
        # Sorted along x, an end need only be tried against the next ones until they are too far.
        order = np.argsort(centre[:, 0] % self.size[0])
        centre, radius, body = centre[order], radius[order], body[order]
        for step in range(1, len(body)):
            apart = np.roll(centre, -step, axis=0) - centre
            if np.all(apart[:, 0] % self.size[0] > 2 * radius.max()):
                break
            apart -= self.periodic * self.size * np.round(apart / self.size)
            depth = radius + np.roll(radius, -step) - np.linalg.norm(apart, axis=1)
            deepest = np.max(depth[body != np.roll(body, -step)], initial=deepest)
        return float(deepest / (2 * radius.min()))
