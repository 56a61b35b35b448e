"""A box that shrinks to a packing fraction, at a constant temperature.

Between two *turns*, each edge shrinks at a steady speed. At a turn the edges are on an exponential,
each body keeps its velocity against the contraction, and the heat is scaled back to what it was.
"""

import numpy as np
from scipy.integrate import quad

from .body import Body
from .config import SceneError, Table
from .geometry import AXES, Array
from .shapes import Shape
from .world import World


def volume_of(shape: Shape, plane: bool) -> float:
    """By slices across its axis. In a plane, it is an area."""
    if shape.pose == "orientation":
        raise SceneError("the integrator does not know the volume of a cluster")
    spans = [(*sorted([part.start[2], part.end[2]]), part.radius) for part in shape.parts]

    def slice_at(z: float) -> float:
        square = max(0, *(r * r - (z - np.clip(z, low, high))**2 for low, high, r in spans))
        return float(2 * np.sqrt(square) if plane else np.pi * square)

    cuts = {z for low, high, r in spans for z in (low - r, low, high, high + r)}
    if len(spans) == 2:  # where the two spheres' surfaces cross
        (a, _, r), (b, _, s) = spans
        cuts.add((a + b) / 2 + (r * r - s * s) / (2 * (b - a)))
    ordered = sorted(cuts)
    return float(sum(quad(slice_at, low, high, epsabs=0, epsrel=1e-13)[0]
                     for low, high in zip(ordered, ordered[1:])))


class Heat:
    """The motion that counts as temperature, as docs/physics.md defines it."""

    def __init__(self, world: World) -> None:
        self.bodies, self.plane = world.bodies, world.box.dimensions == 2
        self.masses = np.array([body.shape.mass for body in self.bodies])
        self.rough = world.law.get("law", "smooth") != "smooth"
        rough_walls = any(wall.law.get("law", "smooth") != "smooth" for wall in world.walls)
        if rough_walls and not self.rough:
            raise SceneError("the integrator compresses between rough walls only rough bodies")
        if world.box.curved.any() and not rough_walls:
            raise SceneError("the integrator compresses a round container only if it is rough")
        self.conserved = world.box.periodic * (not rough_walls)
        self.freedom = float(world.box.dimensions * len(self.bodies) - self.conserved.sum()
                             + sum(np.trace(self.free_spin(body)) for body in self.bodies))

    def free_spin(self, body: Body) -> Array:
        """The projection onto the directions of spin that impacts can change."""
        axis = body.turn.apply(AXES[2])
        if not self.rough and body.shape.pose is None:
            return 0 * AXES
        if self.plane:
            return np.outer(AXES[2], AXES[2])
        return AXES if self.rough else AXES - np.outer(axis, axis)

    def drift(self, velocities: Array) -> Array:
        mean: Array = self.conserved * np.average(velocities, axis=0, weights=self.masses)
        return mean

    def temperature(self, velocities: Array) -> float:
        moving = self.masses @ np.sum((velocities - self.drift(velocities))**2, axis=1)
        turning = sum(body.angular_velocity @ self.free_spin(body) @ body.angular_momentum
                      for body in self.bodies)
        return float(moving + turning) / self.freedom


def compress(world: World, keys: Table, turns: list[float]) -> None:
    """Goes through the `turns` and on to the packing fraction, where the box then stands still."""
    box, bodies, heat = world.box, world.bodies, Heat(world)
    held = heat.temperature(np.array([body.velocity for body in bodies]))
    diameter = 2 * min(part.radius for body in bodies for part in world.shape(body.species).parts)
    rate = keys["rate"] * np.sqrt(held / heat.masses.mean()) / diameter
    packing = sum(volume_of(body.shape, heat.plane) for body in bodies) / box.volume()
    end = float(np.log(keys["packing_fraction"] / packing) / box.dimensions / rate)
    first_size, shrinks = box.size, np.arange(3) < box.dimensions

    def turn(next_turn: float | None) -> None:
        now = np.full(len(bodies), world.time)
        centres = np.array([body.centre for body in bodies])
        own = np.array([body.velocity for body in bodies]) - box.contraction(centres, now)
        factor = np.sqrt(held / heat.temperature(own))
        own += (factor - 1) * (own - heat.drift(own))
        box.size, box.since, box.growth = box.size_at(now)[0], world.time, np.zeros(3)
        if next_turn is not None:
            goal = first_size * np.exp(-rate * next_turn * shrinks)
            box.growth = (goal - box.size) / (next_turn - world.time)
        for body, velocity in zip(bodies, own + box.contraction(centres, now)):
            spin = body.angular_momentum
            body.set_motion(velocity, spin + (factor - 1) * heat.free_spin(body) @ spin)

    for time in [*turns, end]:
        turn(time)
        world.run_until(time)
    turn(None)
