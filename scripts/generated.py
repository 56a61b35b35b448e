"""Valid configs from a seed, over every feature.

A new feature adds a step at the end of STEPS, so that a case which does not draw it keeps its
config. Those that change the gas while it runs are in generated_stages.py, and round
containers and held bodies in generated_containers.py.
"""

import json
import math
import random
import re
from collections.abc import Callable
from typing import Any

Table = dict[str, Any]


class Case:
    """A config in the making. Steps draw in plain units, and convert with unit()."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.config: Table = {"seed": seed}
        self.units = self.random.choice([(1.0, 1.0, 1.0), (1.0, 1.0, 1.0), (3e-10, 5e-26, 1e-12),
                                         (2e-3, 4e-5, 0.1), (1e7, 1e20, 1e3)])
        self.bodies = self.random.choice([2, 5, 20, 60, 150, 150, 400, 400, 1200])
        self.packing = self.spread(1e-3, 0.1) if self.chance(0.4) else self.between(0.1, 0.45)
        self.volume = 0.0  # of all the bodies, at most
        self.longest = 0.0  # of any body
        self.frictionless = False  # some body cannot take friction
        self.flat = False
        self.walled: list[str] = []  # the faces that are walls
        self.held = False  # some body is fixed, or on an axle
        self.time = 0.0  # of the run, or about that of its stages with a time
        self.shares: dict[int, float] = {}  # of that time, for each such stage

    def set_time(self, time: float) -> None:
        """A target may double it."""
        self.time = time
        stages = self.config.get("stage", [self.table("run")])
        for number, share in self.shares.items() if "stage" in self.config else [(0, 1.0)]:
            stages[number]["time"] = share * time
        if "target" in self.table("run"):
            self.table("run")["max_time"] = 2 * stages[-1]["time"]

    def is_bounded(self, axis: str) -> bool:
        return bool(self.table("box")["boundary"]["xyz".index(axis)] == "wall")

    def unit(self, length: int = 0, mass: int = 0, time: int = 0) -> float:
        return math.prod(unit**power for unit, power in zip(self.units, (length, mass, time)))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def spread(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return math.exp(self.between(math.log(low), math.log(high)))

    def temperature(self) -> float:
        return self.spread(0.3, 3) * self.unit(2, 1, -2)

    def table(self, *path: str) -> Table:
        table = self.config
        for name in path:
            table = table.setdefault(name, {})
        return table


def sphere(case: Case, count: int, radius: float, mass: float) -> Table:
    case.volume += count * 4.19 * radius**3
    case.longest = max(case.longest, 2 * radius)
    return {"shape": "sphere", "radius": radius * case.unit(1), "mass": mass * case.unit(0, 1)}


def rotor(case: Case, count: int, radius: float, mass: float) -> Table:
    other = radius * (case.between(0.4, 1) if case.chance(0.4) else 1)
    lighter = case.spread(0.02, 1) if case.chance(0.3) else 1
    bond = 2 * radius * (case.spread(0.05, 4) if case.chance(0.6) else 1)
    points = case.chance(0.15)
    case.volume += count * 4.19 * (radius**3 + other**3)
    case.longest = max(case.longest, bond + radius + other, 2 * radius)
    case.frictionless |= points
    return {"shape": "rotor", "end_radius": [end * case.unit(1) for end in (radius, other)],
            "end_mass": [end * case.unit(0, 1) for end in (mass, mass * lighter)],
            "bond_length": bond * case.unit(1), "ends": "point" if points else "solid"}


def cluster(case: Case, count: int, radius: float, mass: float) -> Table:
    """Spheres on a tilted line, nearly on one, or anywhere."""
    size = case.random.choice([1, 2, 3, 3, 3, 4, 7, 12])
    bend = case.random.choice([0, 0, 0.002, 1, 1, 1])
    points = size > 1 and case.chance(0.15)
    spheres = []
    for k in range(size):
        along = k * radius * (1 if bend < 1 else 0.3)
        place = [along * part + bend * radius * case.between(-1, 1) for part in (0.6, 0, 0.8)]
        own = radius * case.between(0.6, 1)
        case.volume += count * 4.19 * own**3
        spheres.append({"position": [x * case.unit(1) for x in place], "radius": own * case.unit(1),
                        "mass": mass * case.spread(0.1, 1) * case.unit(0, 1)})
    case.longest = max(case.longest, along + (2 + 3.5 * bend) * radius)
    case.frictionless |= points
    return {"shape": "cluster", "spheres": spheres, "ends": "point" if points else "solid"}


def capsule(case: Case, count: int, radius: float, mass: float) -> Table:
    length = 2 * radius * (case.spread(0.05, 5) if case.chance(0.9) else 0)
    case.volume += count * radius**2 * (4.19 * radius + 3.15 * length)
    case.longest = max(case.longest, length + 2 * radius)
    return {"shape": "capsule", "radius": radius * case.unit(1), "length": length * case.unit(1),
            "mass": mass * case.unit(0, 1)}


SHAPES: list[Callable[[Case, int, float, float], Table]] = [
    sphere, sphere, rotor, rotor, cluster, capsule]


def species(case: Case) -> None:
    kinds = case.random.choice([1, 1, 2, 2, 3])
    for number in range(kinds):
        count = max(case.bodies // kinds, 1) if number == 0 or case.chance(0.8) else 1
        radius, mass = (0.5, 1.0) if number == 0 else (case.spread(0.25, 1), case.spread(0.01, 30))
        shape = case.random.choice(SHAPES)(case, count, radius, mass)
        case.table("species")[f"kind{number}"] = {"count": count, **shape}


def box(case: Case) -> None:
    """A cube, a slab or a tube, and never so narrow that a body could not turn in it."""
    stretch = case.random.choice([(1, 1, 1), (1, 1, 1), (1, 1, 0.15), (0.3, 0.3, 1), (1, 0.6, 0.8)])
    side = (case.volume / case.packing / math.prod(stretch)) ** (1 / 3)
    size = [max(side * part, 1.2 * case.longest) * case.unit(1) for part in stretch]
    walls = [case.chance(0.4) for _ in size] if case.chance(0.7) else [False] * 3
    case.walled = [f"{axis}_{end}" for axis, wall in zip("xyz", walls) if wall
                   for end in ("low", "high")]
    case.table("box").update(size=size, boundary=["wall" if wall else "periodic" for wall in walls])


def law(case: Case) -> Table:
    kind = "smooth" if case.frictionless else case.random.choice(
        ["smooth"] * 5 + ["rough"] * 4 + ["sticky"])
    keys: Table = {"law": kind,
                   "restitution": case.random.choice([1, 1, 1, 0, 0.9, case.between(0, 1)])}
    if kind == "sticky":
        keys["stickiness"] = case.between(0, 1)
    if kind == "rough":
        keys["tangential_restitution"] = case.random.choice([1, case.between(-1, 1)])
        keys["friction"] = case.random.choice(["none", case.spread(0.05, 2)])
    return keys


def laws(case: Case) -> None:
    case.table("impact").update(law(case))
    if "kind1" in case.table("species") and case.chance(0.3):
        case.table("impact")["pair"] = [{"species": ["kind0", "kind1"], **law(case)}]
    for face in case.walled:
        if case.chance(0.4):
            case.table("walls", face).update(law(case))


def baths(case: Case) -> None:
    for face in case.walled:
        if case.chance(0.15):
            grips = not case.frictionless and case.chance(0.5)
            case.table("walls")[face] = {"law": "rough" if grips else "smooth",
                                         "temperature": case.temperature()}
    if case.chance(0.2):
        rate = case.packing * case.spread(0.3, 10) / case.unit(0, 0, 1)
        case.table("thermostat").update(temperature=case.temperature(), rate=rate)


def drives(case: Case) -> None:
    """Shear, gravity, moving walls and noise, in the combinations that make sense."""
    speed, time = case.unit(1, 0, -1), case.unit(0, 0, 1)
    table = case.table("box")
    walls = case.config.get("walls", {})
    gripping = [face for face in case.walled
                if walls.get(face, {}).get("law", "smooth") != "smooth"]
    if not gripping and all(face[0] == "z" for face in case.walled) and case.chance(0.3):
        rate = case.packing * case.spread(0.3, 10) / time
        table["shear_rate"] = case.random.choice([-rate, rate])
    if case.walled and case.chance(0.3):
        table["gravity"] = [case.random.choice([-1, 1]) * case.spread(0.01, 2) * speed / time
                            if f"{axis}_low" in case.walled else 0 for axis in "xyz"]
    for face in case.walled:
        if case.chance(0.12):
            amplitude = case.spread(0.002, 0.03) * case.longest
            case.table("walls", face).update(
                amplitude=amplitude * case.unit(1), phase=case.between(0, 7),
                frequency=case.spread(0.01, 0.2) / amplitude / time)
        if face in gripping and case.chance(0.4):
            case.table("walls", face)["velocity"] = [
                0 if axis == face[0] else case.between(-2, 2) * speed for axis in "xyz"]
    if "thermostat" not in case.config and case.chance(0.1):
        rate = case.packing * case.spread(3, 30) / time
        case.table("thermostat").update(kind="noise", rate=rate,
                                        strength=case.temperature() * rate / 30)


def start(case: Case) -> None:
    case.table("initial")["temperature"] = case.temperature()
    if case.chance(0.3):
        case.table("initial")["rotational_temperature"] = case.temperature() * case.chance(0.5)
    if case.chance(0.15):
        case.table("initial")["velocities"] = "equal-speed"


def observables(case: Case) -> None:
    for key in ("pair_distribution", "correlations", "profiles", "impact_log", "transport",
                "structure"):
        if case.chance(0.15) and (case.walled or key != "profiles"):
            case.table("observe")[key] = True


def plane(case: Case) -> None:
    """Lays a gas flat, and drops all that it had along z."""
    if not case.chance(0.3):
        return
    case.flat = True
    area = 0.0
    for kind in case.table("species").values():
        for part in kind.get("spheres", []):
            part["position"] = part["position"][::2]
        radii = [part["radius"] for part in kind.get("spheres", [])]
        area += kind["count"] * sum(radius * (math.pi * radius + 2 * kind.get("length", 0))
                                    for radius in radii or kind.get("end_radius")
                                    or [kind["radius"]])
    table = case.table("box")
    x, y, _ = table["size"]
    # Only growing keeps the room that long bodies and vibrating walls were given.
    growth = max(1, math.sqrt(area / (1.4 * case.packing * x * y)))
    table.update(size=[x * growth, y * growth], boundary=table["boundary"][:2])
    if "gravity" in table:
        table["gravity"] = table["gravity"][:2]
    case.walled = [face for face in case.walled if face[0] != "z"]
    walls = case.config.pop("walls", {})
    for face in case.walled:
        if face in walls:
            case.table("walls")[face] = {key: value[:2] if key == "velocity" else value
                                         for key, value in walls[face].items()}
    if not case.walled:
        case.config.get("observe", {}).pop("profiles", None)


def other_starts(case: Case) -> None:
    """A lattice, or listed bodies that overlap. Both are fitted."""
    if case.chance(0.12):
        lattices = ["square", "hexagonal"] if case.flat else ["sc", "bcc", "fcc", "hcp"]
        case.table("initial").update(lattice=case.random.choice(lattices), fit=True)
    elif case.bodies <= 150 and case.packing < 0.25 and case.chance(0.2):
        case.table("initial").update(fit=True, redraw_velocities=True)
        case.config["body"] = [listed_body(case, name, kind["shape"])
                               for name, kind in case.table("species").items()
                               for _ in range(kind["count"])]


def listed_body(case: Case, name: str, shape: str) -> Table:
    size = case.table("box")["size"]
    body = {"species": name, "position": [case.between(0.1, 0.9) * side for side in size]}
    w, x, y, z = (case.random.gauss(0, 1) for _ in range(4))
    if shape == "cluster":
        body["orientation"] = [w, 0, 0, z] if case.flat else [w, x, y, z]
    elif shape != "sphere":
        body["axis"] = [x, y, z][:len(size)]
    return body


def duration(case: Case) -> None:
    """One unit of time; whoever runs the case sets the real length."""
    if case.chance(0.1):
        case.set_time(1.0)
        case.table("run")["time_unit"] = "mean free time"
    else:
        case.set_time(case.unit(0, 0, 1))


def target(case: Case) -> None:
    if case.chance(0.2):
        case.table("run")["target"] = {"compressibility": case.spread(0.003, 0.1)}
        case.set_time(case.time)


def sizes(case: Case) -> None:
    """A spread, or a scale for each body. The box grows to keep its packing and its room."""
    if not case.chance(0.2):
        return
    kinds, greatest, filling = case.table("species"), 1.0, 1.0
    for name in case.random.sample(list(kinds), case.random.randint(1, len(kinds))):
        width = case.spread(0.01, 0.3)
        spread = {"mass": "equal"} if case.chance(0.3) else {}
        if "body" in case.config or case.chance(0.2):
            scales = [1 + width * case.between(-2, 2) for _ in range(kinds[name]["count"])]
            listed = [body for body in case.config.get("body", []) if body["species"] == name]
            for body, scale in zip(listed, scales):
                body["scale"] = scale
            kinds[name].update({} if listed else {"scales": scales})
            kinds[name].update({"size_spread": spread} if spread else {})
            largest = max(scales)
        else:
            kind = case.random.choice(["uniform", "normal", "lognormal"])
            kinds[name]["size_spread"] = {"kind": kind, "width": width, **spread}
            largest = math.exp(3.4 * width) if kind == "lognormal" else 1 + 3 * width
        greatest, filling = max(greatest, largest), max(filling, 1 + 2 * width**2)
    case.longest *= greatest
    table = case.table("box")
    table["size"] = [max(side * filling, 1.2 * case.longest * case.unit(1))
                     for side in table["size"]]


def viscoelastic(case: Case) -> None:
    if not case.chance(0.2):
        return
    impact = case.table("impact")
    for keys in [impact, *impact.get("pair", []), *case.config.get("walls", {}).values()]:
        if keys.get("law") != "sticky" and "restitution" in keys and case.chance(0.8):
            keys.update(restitution=case.between(0.1, 1),
                        restitution_speed=case.spread(0.01, 100) * case.unit(1, 0, -1))


def regions(case: Case) -> None:
    """Each may be empty of others, or shared. None is more crowded than a packing of 0.4."""
    if "fit" in case.table("initial") or case.packing > 0.2 or not case.chance(0.2):
        return
    size = case.table("box")["size"]
    for kind in case.table("species").values():
        if case.chance(0.7):
            axis, share = case.random.randrange(len(size)), case.between(0.55, 0.9)
            low, high = [0.0] * len(size), list(size)
            if case.chance(0.5):
                high[axis] *= share
            else:
                low[axis] = (1 - share) * size[axis]
            kind["region"] = {"low": low, "high": high}


def chosen_bath(case: Case) -> None:
    names = list(case.table("species"))
    if "thermostat" in case.config and len(names) > 1 and case.chance(0.4):
        case.table("thermostat")["species"] = case.random.sample(
            names, case.random.randrange(1, len(names)))


Step = Callable[[Case], None]
STEPS: list[Step] = [species, box, laws, baths, start, observables, drives, plane, other_starts,
                     duration, target, sizes, viscoelastic, regions, chosen_bath]


def key_text(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else toml_text(key)


def toml_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key_text(key)} = {toml_text(item)}"
                               for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_text, value))}]"
    return json.dumps(value, ensure_ascii=False)


def config_text(config: Table) -> str:
    return "".join(f"{key} = {toml_text(value)}\n" for key, value in config.items())


def generate(seed: int, steps: list[Step]) -> Case:
    case = Case(seed)
    for step in steps:
        step(case)
    return case
