"""A scene in motion."""

from .body import LOOKAHEAD, Body
from .box import Box
from .config import SceneError, Table
from .gaps import Gap, gaps_of
from .held import body_of
from .impact import strike
from .search import next_impact
from .shapes import Shape, shape_of
from .walls import walls_of

MOST_IMPACTS = 3000


class World:
    def __init__(self, scene: Table) -> None:
        self.box = Box(scene["box"])
        self.walls = walls_of(scene, self.box)
        self.law: Table = scene.get("impact", {})
        self.species: Table = scene["species"]
        self.bodies: list[Body] = []
        self.gaps: list[Gap] = []
        self.time = 0.0
        self.impacts = self.wall_impacts = 0
        for row in scene.get("body", []):
            self.add(self.make(row))

    def shape(self, species: str, scale: float = 1.0) -> Shape:
        return shape_of(self.species[species], self.box.dimensions == 2, scale)

    def make(self, row: Table) -> Body:
        shape = self.shape(row["species"], row.get("scale", 1.0))
        return body_of(row, self.species[row["species"]], shape, self.box.gravity)

    def gaps_around(self, newcomer: Body) -> list[Gap]:
        return gaps_of(newcomer, self.bodies, self.walls, self.box, self.law)

    def add(self, body: Body) -> None:
        self.gaps += self.gaps_around(body)
        self.bodies.append(body)

    def run_until(self, end: float) -> None:
        while self.time < end:
            impact = next_impact(self.bodies, self.gaps, self.time)
            if impact is None or impact[0] > end:
                self._move_to(min(self.time + LOOKAHEAD, end))
                continue
            time, gap = impact
            self._move_to(time)
            strike(gap, time)
            self.impacts += len(gap.bodies) == 2
            self.wall_impacts += len(gap.bodies) == 1
            if self.impacts + self.wall_impacts > MOST_IMPACTS:
                raise SceneError(f"the bodies chatter at the time {time}")

    def _move_to(self, time: float) -> None:
        self.time = time
        for body in self.bodies:
            body.move_to(time)
