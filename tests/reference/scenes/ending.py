"""A scene's end state, as its JSON file holds it."""

import numpy as np

from .body import Body
from .compression import compress
from .config import Table
from .geometry import AXES
from .world import World

TOLERANCE = 1e-6  # for the simulator, in every number of every body
NUDGE = 1e-11
COUNTS = ("impacts", "wall_impacts")


def state_of(body: Body, world: World, wrapped: bool) -> Table:
    centre, velocity = body.centre, body.velocity
    if wrapped:
        centre, velocity = world.box.wrapped(centre, velocity, world.time)
    state = {"position": centre, "velocity": velocity, "angular_velocity": body.angular_velocity}
    if body.shape.pose == "axis":
        state["axis"] = body.turn.apply(AXES[2])
    elif body.shape.pose == "orientation":
        state["orientation"] = np.roll(body.turn.as_quat(), 1)
    return {name: value.tolist() for name, value in state.items()}


def ending_of(scene: Table, wrapped: bool, turns: list[float]) -> Table:
    """Unless they are `wrapped` into the box, positions go on through periodic faces. Only a
    compression has `turns`."""
    world = World(scene)
    if "stage" in scene:
        compress(world, scene["stage"][0]["compress"], turns)
    else:
        world.run_until(scene["run"]["time"])
    box = {"size": world.box.size.tolist(), "turns": turns} if "stage" in scene else {}
    after: dict[str, list[Table]] = {}
    for body in world.bodies:
        after.setdefault(body.species, []).append(state_of(body, world, wrapped))
    return {"time": world.time, "impacts": world.impacts, "wall_impacts": world.wall_impacts,
            "tolerance": TOLERANCE, "wrapped": wrapped, "after": after} | box


def difference(one: Table, other: Table) -> float:
    """The largest in any number of any body, or infinity if the counts differ."""
    def layout(ending: Table) -> tuple[list[float], dict[str, list[set[str]]]]:
        return ([ending[count] for count in COUNTS],
                {name: list(map(set, states)) for name, states in ending["after"].items()})

    if layout(one) != layout(other):
        return np.inf
    differences = [np.abs(np.subtract(one[key], other[key])).max()
                   for key in ("time", "size") if key in one]
    for species, states in one["after"].items():
        for state, its_twin in zip(states, other["after"][species]):
            for name in state:
                a, b = np.array(state[name]), np.array(its_twin[name])
                if name == "orientation" and a @ b < 0:  # q and -q are one rotation
                    b = -b
                differences.append(np.abs(a - b).max())
    return float(np.max(differences))


def error_growth(scene: Table, ending: Table) -> float:
    """The factor by which a small change of the starting velocities has grown at the end."""
    rows = [row | {"velocity": [v * (1 + NUDGE * k) for v in row.get("velocity", [0, 0, 0])]}
            for k, row in enumerate(scene["body"], start=1)]
    nudged = ending_of(scene | {"body": rows}, ending["wrapped"], ending.get("turns", []))
    return difference(ending, nudged) / NUDGE
