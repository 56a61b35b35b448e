"""Surfaces that move as they are told, whatever strikes them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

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
    """A face of the box. It may swing along its axis, and slide in its own plane."""

    axis: int
    place: float
    inward: int
    law: Table

    def seen_from(self, points: Array, times: Array) -> tuple[Array, Array, Array]:
        rate, amplitude = 2 * np.pi * self.law.get("frequency", 0), self.law.get("amplitude", 0)
        place = self.place + amplitude * np.sin(rate * times)
        swinging = np.outer(amplitude * rate * np.cos(rate * times), AXES[self.axis])
        return (self.inward * (points[:, self.axis] - place),
                np.tile(self.inward * AXES[self.axis], (len(times), 1)),
                in_space(self.law.get("velocity", [0, 0, 0])) + swinging)


def walls_of(scene: Table) -> list[Wall]:
    box, keys = scene["box"], scene.get("walls", {})
    shared = {key: value for key, value in keys.items() if key not in FACES}
    return [FlatWall(axis, place, inward, shared | keys.get(f"{'xyz'[axis]}_{side}", {}))
            for axis, boundary in enumerate(box["boundary"]) if boundary == "wall"
            for side, place, inward in (("low", 0.0, 1), ("high", box["size"][axis], -1))]
