"""A rigid body: how it flies, and how it answers an impulse."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from .config import Table
from .geometry import AXES, Array, cross_matrix, in_space
from .shapes import Shape

LOOKAHEAD = 0.2  # how far past its present time a body can say where it will be


@dataclass(frozen=True)
class Motion:
    """A body's state at each of several times."""

    centre: Array
    velocity: Array
    rotation: Array  # matrices, from the body's frame to the world's
    angular_velocity: Array

    def velocity_at(self, lever: Array) -> Array:
        return self.velocity + np.cross(self.angular_velocity, lever)


def turn_of(row: Table) -> Rotation:
    if "orientation" in row:
        return Rotation.from_quat(np.roll(row["orientation"], -1))
    x, y, z = in_space(row.get("axis", AXES[2]))
    return Rotation.from_euler("yz", [np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)])


def spin_of(row: Table) -> Array:
    spin = row.get("angular_velocity", 0.0)
    return in_space([0, 0, spin] if np.isscalar(spin) else spin)


class Body:
    held = False  # its centre stays where it is
    fixed = False  # and no impulse turns it

    def __init__(self, row: Table, shape: Shape, gravity: Array) -> None:
        """`row` is one of a config's [[body]] tables."""
        self.species: str = row["species"]
        self.shape = shape
        self.gravity = gravity
        self.time = 0.0
        self.centre, self.velocity = in_space(row["position"]), in_space(row["velocity"])
        self.turn = turn_of(row)
        # Point masses on a line have no inertia about it, and never turn about it.
        self._inverse_inertia: Array = np.linalg.pinv(shape.inertia, rcond=1e-10)
        self.angular_momentum: Array = self._in_world(shape.inertia) @ spin_of(row)
        self._launch()

    @property
    def angular_velocity(self) -> Array:
        return self._in_world(self._inverse_inertia) @ self.angular_momentum

    @property
    def inverse_mass(self) -> float:
        return 1 / self.shape.mass

    def mobility(self, lever: Array) -> Array:
        """The matrix that turns an impulse at this point into the change of its velocity."""
        turning = cross_matrix(lever) @ self._in_world(self._inverse_inertia) @ cross_matrix(lever)
        return self.inverse_mass * AXES - turning

    def push(self, impulse: Array, lever: Array) -> None:
        self.set_motion(self.velocity + self.inverse_mass * impulse,
                        self.angular_momentum + np.cross(lever, impulse))

    def set_motion(self, velocity: Array, angular_momentum: Array) -> None:
        self.velocity, self.angular_momentum = velocity, angular_momentum
        self._launch()

    def at(self, times: Array) -> Motion:
        age = times - self._launch_time
        rotation = Rotation.from_quat(self._quaternions(age).T).as_matrix()
        spin = np.einsum("tij,tj->ti", rotation,
                         self.angular_momentum @ rotation @ self._inverse_inertia)
        fall = np.outer(age, self.gravity)
        centre = self._launch_centre + age[:, None] * (self._launch_velocity + fall / 2)
        return Motion(centre, self._launch_velocity + fall, rotation, spin)

    def move_to(self, time: float) -> None:
        motion = self.at(np.array([time]))
        self.time, self.centre, self.velocity = time, motion.centre[0], motion.velocity[0]
        self.turn = Rotation.from_matrix(motion.rotation[0])
        if time - self._launch_time > 1.9 * LOOKAHEAD:
            self._launch()

    def _in_world(self, tensor: Array) -> Array:
        rotation: Array = self.turn.as_matrix()
        return rotation @ tensor @ rotation.T

    def _launch(self) -> None:
        """Integrates the free rotation, from the present state to three lookaheads on."""
        def rate(_: float, quaternion: Array) -> Array:
            rotation = Rotation.from_quat(quaternion).as_matrix()
            x, y, z = rotation @ (self._inverse_inertia @ (self.angular_momentum @ rotation)) / 2
            product = np.array([[0, -z, y, x], [z, 0, -x, y], [-y, x, 0, z], [-x, -y, -z, 0]])
            return product @ quaternion

        self._launch_time = self.time
        self._launch_centre, self._launch_velocity = self.centre, self.velocity
        # Short steps keep the solver's interpolation as accurate as its steps.
        step = min(0.25 / (float(np.linalg.norm(self.angular_velocity)) + 1e-9), LOOKAHEAD) / 2
        self._quaternions = solve_ivp(rate, (0, 3 * LOOKAHEAD), self.turn.as_quat(), "DOP853",
                                      rtol=3e-14, atol=1e-15, max_step=step, dense_output=True).sol
