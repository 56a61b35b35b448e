"""Surfaces that move as they are told, whatever strikes them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .box import Box
from .config import FACES, Table
from .geometry import AXES, Array, in_space


class Wall(Protocol):
    """The gas's side of a wall must be convex, so that a capsule first touches it with a tip."""

    @property
    def law(self) -> Table: ...

    def seen_from(self, points: Array, times: Array) -> tuple[Array, Array, Array]:
        """The distance to the wall, its normal into the gas, and its velocity there."""


@dataclass(frozen=True)
class FlatWall:
    """A face of the box. It may swing along its axis, slide in its plane, or shrink with it."""

    box: Box
    axis: int
    inward: int
    law: Table

    def seen_from(self, points: Array, times: Array) -> tuple[Array, Array, Array]:
        rate, amplitude = 2 * np.pi * self.law.get("frequency", 0), self.law.get("amplitude", 0)
        feet = points.copy()
        feet[:, self.axis] = self.box.size_at(times)[:, self.axis] * (self.inward < 0)
        place = feet[:, self.axis] + amplitude * np.sin(rate * times)
        swinging = np.outer(amplitude * rate * np.cos(rate * times), AXES[self.axis])
        return (self.inward * (points[:, self.axis] - place),
                np.tile(self.inward * AXES[self.axis], (len(times), 1)),
                in_space(self.law.get("velocity", [0, 0, 0])) + swinging
                + self.box.contraction(feet, times))


@dataclass(frozen=True)
class RoundWall:
    """The sphere or the upright cylinder that is inscribed in the box. It may breathe, turn about
    z, slide along its axis, or shrink with the box."""

    box: Box
    law: Table

    def seen_from(self, points: Array, times: Array) -> tuple[Array, Array, Array]:
        rate, amplitude = 2 * np.pi * self.law.get("frequency", 0), self.law.get("amplitude", 0)
        size = self.box.size_at(times)
        radius = size[:, self.box.curved].min(axis=1) / 2 + amplitude * np.sin(rate * times)
        outward = (points - size / 2) * self.box.curved
        out = np.linalg.norm(outward, axis=1)
        normal = -outward / np.maximum(out, 1e-300)[:, None]
        arm = -radius[:, None] * normal
        breathing = -amplitude * rate * np.cos(rate * times)[:, None] * normal
        turning = np.cross(self.law.get("angular_velocity", 0.0) * AXES[2], arm)
        return (radius - out, normal,
                in_space(self.law.get("velocity", [0, 0, 0])) + breathing + turning
                + self.box.contraction(points - outward + arm, times))


def walls_of(scene: Table, box: Box) -> list[Wall]:
    keys = scene.get("walls", {})
    shared = {key: value for key, value in keys.items() if key not in FACES}
    walls: list[Wall] = [
        FlatWall(box, axis, inward, shared | keys.get(f"{'xyz'[axis]}_{side}", {}))
        for axis, boundary in enumerate(scene["box"]["boundary"])
        if boundary == "wall" and not box.curved[axis]
        for side, inward in (("low", 1), ("high", -1))]
    if box.curved.any():
        walls.append(RoundWall(box, shared | keys.get("side", {})))
    return walls
