"""The periodic images of a box, which slide under Lees-Edwards shear."""

import numpy as np

from .config import Table
from .geometry import AXES, Array, in_space


class Box:
    def __init__(self, table: Table) -> None:
        self.dimensions = len(table["size"])
        self.size: Array = np.array([*table["size"], 1.0][:3])
        self.periodic = in_space([side == "periodic" for side in table["boundary"]])
        self.gravity = in_space(table.get("gravity", [0, 0, 0]))
        # The velocity of the image that is one box up in y.
        self.slip: Array = table.get("shear_rate", 0.0) * self.size[1] * AXES[0]

    def nearest_image(self, apart: Array, times: Array) -> tuple[Array, Array]:
        """The shift and the velocity of the image that is nearest to each point of `apart`."""
        velocity = np.outer(self.periodic[1] * np.rint(apart[:, 1] / self.size[1]), self.slip)
        slid = velocity * times[:, None]
        return slid + self.periodic * self.size * np.rint((apart - slid) / self.size), velocity

    def wrapped(self, centre: Array, velocity: Array, time: float) -> tuple[Array, Array]:
        """The centre and the velocity of a body's image in the box."""
        slip = self.periodic[1] * np.floor(centre[1] / self.size[1]) * self.slip
        centre = centre - slip * time
        return np.where(self.periodic, centre % self.size, centre), velocity - slip
