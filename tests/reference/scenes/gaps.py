"""The gaps that can close: between parts of two bodies, and between a part and a wall."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .body import Body, Motion
from .box import Box
from .config import Table
from .geometry import Array, closest_points, dot
from .shapes import Part
from .walls import Wall


@dataclass(frozen=True)
class Approach:
    """Where two surfaces are closest, at each of several times."""

    width: Array
    normal: Array  # towards the first body
    levers: list[Array]  # from each body's centre to its closest point
    frame: Array  # the velocity of the wall, or of the image of the box that holds the second body

    def passing(self, motions: list[Motion]) -> Array:
        """The velocity of the first surface against the second."""
        first, *second = (one.velocity_at(lever) for one, lever in zip(motions, self.levers))
        return first - sum(second) - self.frame

    def opening(self, motions: list[Motion]) -> Array:
        return dot(self.passing(motions), self.normal)


class Gap(Protocol):
    @property
    def bodies(self) -> list[Body]: ...

    @property
    def law(self) -> Table: ...

    def approach(self, motions: list[Motion], times: Array) -> Approach:
        """`motions` are those of `bodies`."""


@dataclass(frozen=True)
class PairGap:
    bodies: list[Body]
    law: Table
    parts: tuple[Part, Part]
    box: Box

    def approach(self, motions: list[Motion], times: Array) -> Approach:
        (a, b), (one, two) = motions, self.parts
        # The nearest image is that of this pair of parts, since a small box may hold several.
        on_a, on_b = (motion.rotation @ (part.start + part.end) / 2
                      for motion, part in zip(motions, self.parts))
        shift, frame = self.box.nearest_image(a.centre + on_a - b.centre - on_b, times)
        apart = a.centre - b.centre - shift
        if (one.end != one.start).any() or (two.end != two.start).any():
            along_a = a.rotation @ (one.end - one.start)
            along_b = b.rotation @ (two.end - two.start)
            s, u = closest_points(apart + on_a - along_a / 2, along_a, on_b - along_b / 2, along_b)
            on_a, on_b = on_a + (s[:, None] - 0.5) * along_a, on_b + (u[:, None] - 0.5) * along_b
        between = apart + on_a - on_b
        distance = np.sqrt(dot(between, between))
        normal = between / distance[:, None]
        return Approach(distance - one.radius - two.radius, normal,
                        [on_a - one.radius * normal, on_b + two.radius * normal], frame)


@dataclass(frozen=True)
class WallGap:
    bodies: list[Body]
    tip: Array
    radius: float
    wall: Wall

    @property
    def law(self) -> Table:
        return self.wall.law

    def approach(self, motions: list[Motion], times: Array) -> Approach:
        arm = motions[0].rotation @ self.tip
        distance, normal, velocity = self.wall.seen_from(motions[0].centre + arm, times)
        return Approach(distance - self.radius, normal, [arm - self.radius * normal], velocity)


def gaps_of(body: Body, others: list[Body], walls: list[Wall], box: Box, law: Table) -> list[Gap]:
    """Those between a body and the others, under `law`, and between it and the walls.
    A fixed body may overlap its like, and the walls."""
    if body.fixed:
        others, walls = [other for other in others if not other.fixed], []
    gaps: list[Gap] = []
    for part in body.shape.parts:
        gaps += [PairGap([other, body], law, (its_part, part), box)
                 for other in others for its_part in other.shape.parts]
        gaps += [WallGap([body], tip, part.radius, wall)
                 for tip in np.unique([part.start, part.end], axis=0) for wall in walls]
    return gaps
