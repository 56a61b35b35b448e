"""The steps of a generated config that give it a round container, fixed bodies or an axle.

They make a family of their own, in which each case has at least one of these.
"""

import math

from generated import SHAPES, STEPS, Case, Step, Table, law, listed_body
from generated_stages import stages


def resize(case: Case, size: list[float]) -> None:
    """Regions and listed bodies keep their shares of the box."""
    def moved(point: list[float]) -> list[float]:
        return [min(x / old, 1) * new
                for x, old, new in zip(point, case.table("box")["size"], size)]

    for kind in case.table("species").values():
        if "region" in kind:
            kind["region"] = {corner: moved(point) for corner, point in kind["region"].items()}
    for body in case.config.get("body", []):
        body["position"] = moved(body["position"])
    case.table("box")["size"] = size


def curved_wall(case: Case, slides: bool) -> Table:
    speed, time = case.unit(1, 0, -1), case.unit(0, 0, 1)
    keys = law(case) if case.chance(0.5) else {}
    if case.chance(0.2):
        keys = {"law": "rough" if not case.frictionless and case.chance(0.6) else "smooth",
                "temperature": case.temperature()}
    if case.chance(0.15):
        amplitude = case.spread(0.002, 0.03) * case.longest
        keys.update(amplitude=amplitude * case.unit(1), phase=case.between(0, 7),
                    frequency=case.spread(0.01, 0.2) / amplitude / time)
    if keys.get("law", "smooth") != "smooth":
        if case.chance(0.5):
            keys["angular_velocity"] = case.between(-4, 4) * speed / case.table("box")["size"][0]
        if slides and case.chance(0.3):
            keys["velocity"] = [0, 0, case.between(-2, 2) * speed]
    return keys


def container(case: Case) -> None:
    """Of the volume that the box had, and wide enough for any body to turn in."""
    if not case.chance(0.6):
        return
    box = case.table("box")
    kind = "circle" if case.flat else case.random.choice(["sphere", "cylinder"])
    curved = "xyz" if kind == "sphere" else "xy"
    size = box["size"]
    across = math.prod(size[:len(curved)]) * 2 * len(curved) / math.pi
    diameter = max(across**(1 / len(curved)), 1.5 * case.longest * case.unit(1))
    resize(case, [diameter] * len(curved) + size[len(curved):])
    for body in case.config.get("body", []):  # into the cube that the sphere holds
        body["position"][:len(curved)] = [diameter / 2 + 0.7 * (x - diameter / 2)
                                          for x in body["position"][:len(curved)]]
    box.update(container=kind, boundary=["wall"] * len(curved) + box["boundary"][len(curved):])
    box.pop("shear_rate", None)
    case.walled = ["side", *(face for face in case.walled if face[0] not in curved)]
    walls = case.config.pop("walls", {}) | {"side": curved_wall(case, kind == "cylinder")}
    case.config["walls"] = {face: walls[face] for face in case.walled if walls.get(face)}
    if case.chance(0.3):
        most = case.spread(0.01, 2) * case.unit(1, 0, -2)
        box["gravity"] = [most * case.random.choice([-1, 0, 0.3]) * case.is_bounded(axis)
                          for axis in "xyz"[:len(size)]]
    if case.chance(0.2):
        case.table("observe")["profiles"] = True


def held_species(case: Case, name: str, count: int, radius: float) -> Table:
    """The box grows by their volume, and to leave room around the longest."""
    volume = case.volume
    kind = case.random.choice(SHAPES)(case, count, radius, case.spread(0.1, 30))
    kind["count"] = count
    if "ends" in kind:  # the laws are chosen already, and may have friction
        kind["ends"] = "solid"
    for part in kind.get("spheres", []) if case.flat else []:
        part["position"] = part["position"][::2]
    growth = (case.volume / volume)**(1 / 3) if case.packing > 0.1 else 1
    resize(case, [max(side * growth, 2.2 * case.longest * case.unit(1))
                  for side in case.table("box")["size"]])
    case.table("species")[name] = kind
    case.table("box").pop("shear_rate", None)
    case.held = True
    return kind


def give_places(case: Case, name: str, share: float) -> list[Table]:
    """Anywhere in that share of the box, about its middle."""
    kind, size = case.table("species", name), case.table("box")["size"]
    bodies = [listed_body(case, name, kind["shape"]) | {
        "position": [(0.5 + share * case.between(-0.5, 0.5)) * side for side in size]}
        for _ in range(kind["count"])]
    case.config.setdefault("body", []).extend(bodies)
    return bodies


def direction(case: Case) -> list[float]:
    return case.random.choice([[0.0, 0.0, 1.0], [case.random.gauss(0, 1) for _ in range(3)]])


def held_bodies(case: Case) -> None:
    """Obstacles that may overlap, a stirrer, or bodies on axles; given, or placed at random."""
    is_round = "container" in case.table("box")
    if is_round and case.chance(0.6):
        return
    kinds = case.random.choice([["posts"], ["posts"], ["stirrer"], ["vane"], ["vane"],
                                ["posts", "vane"]])
    all_listed = "body" in case.config
    if "posts" in kinds:
        count = case.random.choice([1, 3, max(case.bodies // 4, 1)])
        radius = case.spread(0.2, 1 if count > 3 else 3)
        held_species(case, "posts", count, radius)["fixed"] = True
        if all_listed or case.chance(0.5) and "vane" not in kinds:
            give_places(case, "posts", 0.55 if is_round else 1)
    if "stirrer" in kinds:
        held_species(case, "stirrer", 1, case.spread(0.3, 1))["fixed"] = True
        rate = case.spread(0.3, 6) / case.longest / case.unit(0, 0, 1)
        body, = give_places(case, "stirrer", 0.05)
        body["angular_velocity"] = rate if case.flat else [rate * x for x in direction(case)]
    if "vane" in kinds:
        count = 1 if all_listed else case.random.choice([1, 1, 4])
        vane = held_species(case, "vane", count, case.spread(0.3, 1))
        vane["axle"] = case.flat or direction(case)
        if all_listed or count == 1 and case.chance(0.5):
            give_places(case, "vane", 0.05)


CONTAINER_STEPS: list[Step] = [*STEPS, container, held_bodies, stages]
