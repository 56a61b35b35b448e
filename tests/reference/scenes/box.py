"""The periodic images of a box, which slide under shear, and close in as the box shrinks."""

import numpy as np

from .config import Table
from .geometry import AXES, Array, in_space

# The axes that a container's curved wall bounds.
CURVED = {"box": [0, 0, 0], "sphere": [1, 1, 1], "cylinder": [1, 1, 0], "circle": [1, 1, 0]}


class Box:
    def __init__(self, table: Table) -> None:
        self.dimensions = len(table["size"])
        self.size: Array = np.array([*table["size"], 1.0][:3])
        self.periodic = in_space([side == "periodic" for side in table["boundary"]])
        self.curved = np.array(CURVED[table.get("container", "box")], dtype=bool)
        self.gravity = in_space(table.get("gravity", [0, 0, 0]))
        # The velocity of the image that is one box up in y.
        self.slip: Array = table.get("shear_rate", 0.0) * self.size[1] * AXES[0]
        # The edges have `size` at the time `since`, and grow at steady speeds from then on.
        self.since, self.growth = 0.0, np.zeros(3)

    def size_at(self, times: Array) -> Array:
        return self.size + np.outer(times - self.since, self.growth)

    def volume(self) -> float:
        """Of the container. In a plane, it is an area."""
        if not self.curved.any():
            return float(self.size.prod())
        radius = self.size[self.curved].min() / 2
        return float(np.pi * radius**2 * (4 * radius / 3 if self.curved.all() else self.size[2]))

    def contraction(self, points: Array, times: Array) -> Array:
        """The velocity of points that keep their share of each edge."""
        return self.growth * points / self.size_at(times)

    def nearest_image(self, apart: Array, times: Array) -> tuple[Array, Array]:
        """The shift and the velocity of the image that is nearest to each point of `apart`."""
        velocity = np.outer(self.periodic[1] * np.rint(apart[:, 1] / self.size[1]), self.slip)
        slid = velocity * times[:, None]
        size = self.size_at(times)
        boxes = self.periodic * np.rint((apart - slid) / size)
        return slid + boxes * size, velocity + boxes * self.growth

    def wrapped(self, centre: Array, velocity: Array, time: float) -> tuple[Array, Array]:
        """The centre and the velocity of a body's image in the box."""
        slip = self.periodic[1] * np.floor(centre[1] / self.size[1]) * self.slip
        centre = centre - slip * time
        return np.where(self.periodic, centre % self.size, centre), velocity - slip
