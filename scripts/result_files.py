"""Reads a run's file with h5py alone, to check it independently of the program."""

import re
import tomllib
from itertools import product
from pathlib import Path
from typing import Any

import h5py
import numpy as np


def datasets(path: Path) -> dict[str, Any]:
    """Every dataset's values, by path."""
    found: dict[str, Any] = {}

    def take(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            found[name] = np.asarray(item[()])

    with h5py.File(path) as file:
        file.visititems(take)
    return found


def without_earlier_ends(found: dict[str, Any]) -> dict[str, Any]:
    """A run's datasets, less the frames off its grid that it has kept from before an extension."""
    if "bodies/time" not in found or "checkpoint/streams" not in found:
        return found
    config = tomllib.loads(found["parameters/config"].item().decode())
    times, interval = found["bodies/time"], config["output"]["snapshot_interval"]
    stays = times == (np.round(times / interval) * interval if interval else -1)
    stays[-1] = True
    if "box/stage" in found:
        stays[:-1] |= (np.diff(found["box/stage"][:, 0]) > 0) & (interval > 0)
    of_frames = re.compile(r"box/|bodies/(?!.*/scale$)|particles/.*/(value|time|step)$").match
    for name in filter(of_frames, found):
        found[name] = found[name][:stays.sum()] if name.endswith("/step") else found[name][stays]
    streams = found["checkpoint/streams"].item().decode().splitlines()
    rows = [(name, count - (~stays).sum() if of_frames(name) else count)
            for name, count in zip(streams, found.pop("checkpoint/rows"))]
    return found | {"checkpoint/streams": np.array([f"{name} {n}" for name, n in rows if n])}


def differing(first: Path, second: Path, *varied: str) -> list[str]:
    """The datasets that differ in any bit, but for the numbers that the config gives for
    `checkpoint_seconds` and for the `varied` keys, and for the frames of earlier ends."""
    ignored = rf"({'|'.join(('checkpoint_seconds', *varied))}) = [\d.e+-]+|\0".encode()

    def comparable(path: Path) -> dict[str, Any]:
        contents = {name: (values.dtype, values.shape, values.tobytes())
                    for name, values in without_earlier_ends(datasets(path)).items()}
        # The list of checksums covers the config's text, so it goes with it.
        del contents["parameters/checksums"]
        return {name: re.sub(ignored, b"", content[2])
                if name.endswith(("/config", "/plan")) else content
                for name, content in contents.items()}

    a, b = comparable(first), comparable(second)
    return sorted(name for name in a.keys() | b.keys() if a.get(name) != b.get(name))


def capsule_moments(radius: float, length: float) -> tuple[float, float]:
    """Across the axis and along it, for a unit mass, by summing thin discs."""
    share = (1 + np.sqrt(0.6) * np.array([-1, 0, 1])) / 2  # Gauss's rule, which is exact here
    weights = np.array([5, 8, 5])
    z = np.concatenate([share * length / 2, length / 2 + share * radius])
    square = radius**2 * np.concatenate([np.ones(3), 1 - share**2])
    mass = square * np.concatenate([weights * length / 2, weights * radius])
    return (float(np.average(z**2 + square / 4, weights=mass)),
            float(np.average(square / 2, weights=mass)))


def segment_distances(own: Any, centres: Any, halves: Any) -> Any:
    """From the segment +-own to each of centres +- halves, by a search along the latter."""
    def distance(shares: Any) -> Any:
        points = centres + shares[..., None] * halves
        feet = np.clip(points @ own / (own @ own), -1, 1)
        return np.linalg.norm(points - feet[..., None] * own, axis=-1)

    # The distance is convex, so its least is within one step of the least on a grid.
    best, grid = np.zeros(len(centres)), np.linspace(-1, 1, 17)[:, None]
    for level in range(8):
        shares = np.clip(best + grid / 8**level, -1, 1)
        best = shares[distance(shares).argmin(axis=0), np.arange(len(best))]
    return distance(best)


class Gas:
    """The frames of a run, with what follows from them by elementary mechanics."""

    def __init__(self, path: Path) -> None:
        self.data = datasets(path)
        self.config = tomllib.loads(self.data["parameters/config"].item().decode())
        box = self.config["box"]
        self.flat = len(box["size"]) == 2  # z is then periodic and 1 long
        self.size = np.array([*box["size"], 1.0][:3])
        self.periodic = np.array([*box["boundary"], "periodic"][:3]) == "periodic"
        self.frames = len(self.data["bodies/time"])

    def of(self, species: str, name: str) -> Any:
        return self.data[f"bodies/{species}/{name}"]

    def parts(self, species: str) -> list[tuple[float, float, Any]]:
        """The radius, mass and place of each end, in the species' frame about its centre."""
        kind = self.config["species"][species]
        up = np.array([0.0, 0, 1])
        if kind["shape"] == "cluster":
            parts = [(part["radius"], part["mass"], np.array(part["position"]))
                     for part in kind["spheres"]]
        elif kind["shape"] == "rotor":
            radii, masses = (np.broadcast_to(kind[key], 2) for key in ("end_radius", "end_mass"))
            parts = [(radii[0], masses[0], up * kind["bond_length"]), (radii[1], masses[1], 0 * up)]
        elif kind.get("length"):
            parts = [(kind["radius"], kind["mass"] / 2, up * z) for z in (kind["length"], 0)]
        else:
            parts = [(kind["radius"], kind["mass"], 0 * up)]
        centre = sum(mass * place for _, mass, place in parts) / sum(part[1] for part in parts)
        return [(radius, mass, place - centre) for radius, mass, place in parts]

    def turns(self, species: str, frame: int) -> Any:
        """Each body's rotation from the species' frame. Of an axis, only the last column counts."""
        shape = self.config["species"][species]["shape"]
        if shape != "cluster":
            axis = self.of(species, "position" if shape == "sphere" else "axis")[frame]
            return axis[:, :, None] * np.array([0, 0, shape != "sphere"])
        quaternion = self.of(species, "orientation")[frame]
        w, v = quaternion[:, :1], quaternion[:, 1:]
        return np.stack([unit + 2 * np.cross(v, np.cross(v, unit) + w * unit)
                         for unit in np.eye(3)], axis=2)

    def ends(self, frame: int) -> tuple[Any, Any, Any, Any]:
        """The centre, velocity, radius and body of each end, in the order of the bodies."""
        rows = []
        bodies = 0
        for species in self.config["species"]:
            centre, velocity, spin = (self.of(species, name)[frame] for name in
                                      ("position", "velocity", "angular_velocity"))
            turns = self.turns(species, frame)
            rows.append(np.stack([np.column_stack([
                centre + turns @ place, velocity + np.cross(spin, turns @ place),
                np.full(len(centre), radius), bodies + np.arange(len(centre))])
                for radius, _, place in self.parts(species)], axis=1).reshape(-1, 8))
            bodies += len(centre)
        table = np.concatenate(rows)
        return table[:, :3], table[:, 3:6], table[:, 6], table[:, 7]

    def energy(self, frame: int) -> float:
        """The kinetic energy, as the sum of the ends' translations and of their spins."""
        total = 0.0
        for species, kind in self.config["species"].items():
            velocity, spin = (self.of(species, name)[frame].astype(np.longdouble)
                              for name in ("velocity", "angular_velocity"))
            turns = self.turns(species, frame)
            if kind["shape"] == "capsule":
                across, along = capsule_moments(kind["radius"], kind["length"])
                rolling = np.sum(np.sum(spin * turns[:, :, 2], axis=1)**2)
                total += kind["mass"] * (np.sum(velocity**2) + across * np.sum(spin**2)
                                         + (along - across) * rolling) / 2
                continue
            for radius, mass, place in self.parts(species):
                swing = np.cross(spin, turns @ place)
                share = 0.5 if self.flat else 0.4
                inertia = 0 if kind.get("ends") == "point" else share * mass * radius**2
                total += (mass * np.sum((velocity + swing)**2) + inertia * np.sum(spin**2)) / 2
        return float(total)

    def deepest_rod_overlap(self, frame: int) -> float:
        """Of the capsules' rods with each other and with all ends, as a length."""
        centre, _, radius, body = self.ends(frame)
        is_cap = np.concatenate([
            np.full(len(self.of(name, "position")[frame]) * len(self.parts(name)),
                    bool(kind.get("length"))) for name, kind in self.config["species"].items()])
        first, second = np.flatnonzero(is_cap).reshape(-1, 2).T
        half = np.zeros_like(centre)
        half[first] = (centre[first] - centre[second]) / 2
        centre, reach = centre - half, radius + np.linalg.norm(half, axis=1)
        images = np.array(list(product(*([-1, 0, 1] if wraps else [0] for wraps in self.periodic))))
        deepest = -np.inf
        for rod in first:
            nearest = centre - centre[rod]
            nearest -= self.periodic * self.size * np.round(nearest / self.size)
            (others,) = np.nonzero((np.linalg.norm(nearest, axis=1) < reach + reach[rod])
                                   & (body != body[rod]))
            apart = nearest[others] + images[:, None] * self.size
            image, near = np.nonzero(np.linalg.norm(apart, axis=2) < reach[others] + reach[rod])
            gaps = segment_distances(half[rod], apart[image, near], half[others[near]])
            deepest = np.max(radius[rod] + radius[others[near]] - gaps, initial=deepest)
        return float(deepest)

    def deepest_overlap(self, frame: int) -> float:
        """Of all bodies with each other and with the walls, in the smallest diameter."""
        centre, _, radius, body = self.ends(frame)
        room = np.minimum(centre, self.size - centre)[:, ~self.periodic]
        deepest = np.max(radius[:, None] - room, initial=self.deepest_rod_overlap(frame))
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
