"""Bodies whose centres are held: fixed ones, and those on an axle."""

import numpy as np
from scipy.spatial.transform import Rotation

from .body import Body, Motion, spin_of
from .config import Table
from .geometry import AXES, Array, cross_matrix, in_space
from .shapes import Shape


class HeldBody(Body):
    """The limit of an infinite mass, and of an infinite inertia about all but the axle.

    A bearing exerts no torque about its axle, and the inertia about that line stays as the body
    turns. So between impacts the spin is steady, however the body is tilted.
    """

    held = True

    def __init__(self, row: Table, shape: Shape, axle: Array | None) -> None:
        """It is fixed if it has no axle."""
        self.fixed = axle is None
        self._spin = spin_of(row) if axle is None else axle * (axle @ spin_of(row))
        super().__init__(row | {"velocity": [0, 0, 0]}, shape, np.zeros(3))
        self._yielding: Array = 0 * AXES  # from an angular impulse to the change of spin
        if axle is not None:
            self._yielding = np.outer(axle, axle) / (axle @ self._in_world(shape.inertia) @ axle)

    @property
    def angular_velocity(self) -> Array:
        return self._spin

    @property
    def inverse_mass(self) -> float:
        return 0.0

    def mobility(self, lever: Array) -> Array:
        return -cross_matrix(lever) @ self._yielding @ cross_matrix(lever)

    def push(self, impulse: Array, lever: Array) -> None:
        self._spin = self._spin + self._yielding @ np.cross(lever, impulse)
        self._launch()

    def at(self, times: Array) -> Motion:
        turned = Rotation.from_rotvec(np.outer(times - self._launch_time, self._spin))
        each = np.ones((len(times), 1))
        return Motion(each * self.centre, each * self.velocity,
                      (turned * self._launch_turn).as_matrix(), each * self._spin)

    def _launch(self) -> None:
        self._launch_time, self._launch_turn = self.time, self.turn


def body_of(row: Table, species: Table, shape: Shape, gravity: Array) -> Body:
    if species.get("fixed"):
        return HeldBody(row, shape, None)
    if direction := species.get("axle"):
        axle = AXES[2] if direction is True else in_space(direction)
        return HeldBody(row, shape, axle / np.linalg.norm(axle))
    return Body(row, shape, gravity)
