"""The second routes to a gas's estimates. A new one adds a function to ROUTES.

Each function changes a copy of the config, which has another seed so that the two routes are
independent. It returns how their estimates pair up, or None if the route does not apply.
"""

import copy
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from generated import Table
from routes import units
from routes.estimates import Estimate, Estimates, kind_of
from routes.gases import LONG_FACTOR, Gas

Pairs = Iterator[tuple[str, Estimate, Estimate]]  # a name, and two estimates of one truth
Pairing = Callable[[Estimates, Estimates], Pairs]


@dataclass
class Route:
    name: str
    config: Table
    pairs: Pairing

    def config_after(self, gas: Gas, first: Estimates) -> Table | None:
        """One route needs what the first has found, and has no config if that is withheld."""
        if self.name != fixed_box.__name__:
            return self.config
        if not first["density"].given:
            return None
        factor = (gas.count / first["density"].mean / gas.volume) ** (1 / gas.dimensions)
        return {**self.config,
                "box": {**self.config["box"], "size": [side * factor for side in gas.size]}}


def all_but(*kinds: str) -> Pairing:
    def pairs(first: Estimates, second: Estimates) -> Pairs:
        for name in first:
            if name in second and kind_of(name) not in kinds:
                yield name, first[name], second[name]

    return pairs


def longer(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    time = LONG_FACTOR * config["run"]["time"]
    config["run"].update(time=time, equilibration=time / 2)
    return all_but()


def interval(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """Under a vibrating wall, every sample falls at one phase."""
    spacing = config["run"]["time"] / draw.choice([13, 47, 170, 1300])
    for wall in config.get("walls", {}).values():
        if "frequency" in wall:
            spacing = math.ceil(spacing * wall["frequency"]) / wall["frequency"]
    config["output"]["sample_interval"] = spacing
    return all_but()


def lattice(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    # Nearer to freezing, a small crystal may outlast any run.
    if gas.count <= 10 or gas.packing > (0.43 if gas.dimensions == 3 else 0.6):
        return None
    kinds = ["fcc", "bcc"] if gas.dimensions == 3 else ["hexagonal", "square"]
    config["species"]["a"].pop("region", None)
    config["initial"].update(lattice=draw.choice(kinds), fit=True)
    return all_but("cooling_time")


def spin_terms(gas: Gas) -> int:
    """The degrees of freedom of rotation, where the walls are smooth."""
    smooth = {"sphere": 0, "rotor": 2, "capsule": 2, "cluster": 3}
    most = 3 if gas.dimensions == 3 else 1
    return sum(body.count * (most if gas.rough else min(most, smooth[body.keys["shape"]]))
               for body in gas.bodies.values())


def spin(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """Cold spin or hot. A closed gas keeps its energy, and any other forgets it."""
    if not spin_terms(gas):
        return None
    initial = config["initial"]
    before = initial.get("rotational_temperature", initial["temperature"])
    after = 0.0 if before and draw.random() < 0.5 else 3 * initial["temperature"]
    if gas.family == "closed":
        moving = gas.dimensions * gas.count - config["box"]["boundary"].count("periodic")
        energy = moving * initial["temperature"] + spin_terms(gas) * before
        after = min(after, 0.8 * energy / spin_terms(gas))
        initial["temperature"] = (energy - spin_terms(gas) * after) / moving
    initial["rotational_temperature"] = after
    return all_but("cooling_time")


def unguarded(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    if not gas.inelastic:
        return None
    config["impact"]["contact_duration"] = 0
    return all_but("chatter_share", "guarded_share")


def moving(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """The walls drag the gas along. They are thermal, so it forgets the heat that this makes."""
    dragging = [wall for wall in config.get("walls", {}).values() if wall.get("law") == "rough"]
    speed = draw.uniform(0.5, 3)
    for wall in dragging:
        wall.setdefault("velocity", [0.0] * gas.dimensions)[0] += speed
    # A wall's work depends on the frame, and diffusion is taken along the axes without a flow.
    return all_but("power", "diffusion") if dragging else None


def parts(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """Cuts the first species into a single body and one or two other parts."""
    total = gas.bodies["a"].count
    if total < 10 or "size_spread" in gas.bodies["a"].keys:
        return None
    few = draw.choice([0, 3, total // 3])
    cut = {name: count for name, count in (("a1", 1), ("a2", few), ("a3", total - 1 - few))
           if count}
    whole = config["species"].pop("a")
    config["species"].update({name: {**whole, "count": count} for name, count in cut.items()})
    if "species" in config.get("thermostat", {}):
        config["thermostat"]["species"] = list(cut)

    def pairs(first: Estimates, second: Estimates) -> Pairs:
        for name, estimate in second.items():
            words, share = name.split("."), 1.0
            # These belong to a species as a whole, and change with its count.
            if kind_of(name) in ("nematic_order", "rotational_relaxation_time",
                                 "collision_number") and words[1] in cut:
                continue
            if kind_of(name) == "impact_rate_with" and words[3] in cut:
                share = (cut[words[3]] - (words[1] == words[3])) / (total - (words[1] in cut))
                if len(gas.bodies) == 1:
                    words[2:] = ["impact_rate"]
            uncut = ".".join("a" if word in cut else word for word in words)
            if uncut in first and share > 0:
                yield name, first[uncut].times(share), estimate

    return pairs


def other_units(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    chosen = draw.choice([(3e-10, 5e-26, 1e-12), (2e-3, 4e-5, 0.1), (1e7, 1e20, 1e3)])
    config.update(units.converted(config, chosen, gas.dimensions))
    powers = units.kinds_of_estimate(gas.dimensions)

    def pairs(first: Estimates, second: Estimates) -> Pairs:
        for name, one, other in all_but()(first, second):
            if kind_of(name) not in powers:
                raise LookupError(f"scripts/routes/units.py lacks the units of {name}")
            yield name, one, other.times(1 / units.factor(chosen, powers[kind_of(name)]))

    return pairs


def replicas(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    if gas.family == "jam":
        config["ensemble"] = {"replicas": 3}
        return all_but()
    config["run"]["time"] /= draw.choice([2, 4])
    config["ensemble"] = {"replicas": draw.choice([2, 4, 8, 12])}
    return all_but()


def balances(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """Each side of a balance comes from a run of its own. Within one run their errors cancel."""
    box = config["box"]
    if gas.family in ("closed", "cooling", "heating") or (
            gas.family == "andersen" and not gas.inelastic):
        return None

    def pairs(first: Estimates, second: Estimates) -> Pairs:
        flows = {name: -1 if name == "dissipation_rate" else 1 for name in first if name in second
                 and kind_of(name) in ("dissipation_rate", "heat_flow", "power")}
        # With a third term, the error would need their covariance. A sticky law is a hidden one.
        if len(flows) == 2 and "stickiness" not in config.get("impact", {}):
            (one, sign), (other, other_sign) = flows.items()
            yield "energy_balance", first[one].times(sign), second[other].times(-other_sign)
        if "wall" in box["boundary"]:
            mass = sum(body.count * body.mass for body in gas.bodies.values())
            load = -mass * box.get("gravity", [0])[-1] * gas.size[-1] / gas.volume
            yield ("floor_load", first[f"wall_pressure.{gas.up}_low"],
                   second[f"wall_pressure.{gas.up}_high"].plus(load))
        # A bath takes up spin, and the stress then has a part that is not symmetric.
        if "shear_rate" in box and not ("thermostat" in config and spin_terms(gas)):
            yield ("shear_work", first["pressure_tensor.xy"].times(-box["shear_rate"] * gas.volume),
                   second["power.shear"])

    return pairs


def put_stage_first(config: Table, first: Table, changes: Table | None = None) -> None:
    """The gas's own run becomes the last stage, which makes these `changes`."""
    last = config.pop("stage")[0] if "stage" in config else {"time": config["run"].pop("time")}
    config["stage"] = [first, last | (changes or {})]


def later_stage(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """A stage that changes nothing takes over in mid-flight."""
    put_stage_first(config, {"time": draw.uniform(1, 50) / gas.rate})
    return all_but("cooling_time")


def quenched(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """After a stage of another temperature and law, which it must forget."""
    if not gas.is_steady or gas.has_pressure or gas.count <= 10 or (
            gas.family == "closed" and "rotational_temperature" in config["initial"]):
        return None
    own = config.setdefault("impact", {}).get("restitution", 1.0)
    put_stage_first(config,
                    {"time": draw.uniform(2, 10) / gas.rate, "temperature": 3.0,
                     "set": {"impact.restitution": 0.9 * own}},
                    {"temperature": config["initial"]["temperature"],
                     "set": {"impact.restitution": own}})
    return all_but()


def compressed(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """The box comes to its size from a larger one."""
    if not gas.is_steady or gas.has_pressure or gas.count <= 10 or gas.family == "shear" or (
            "size_spread" in gas.bodies["a"].keys
            or gas.family == "closed" and "rotational_temperature" in config["initial"]):
        return None
    config["box"]["size"] = [1.3 * side for side in gas.size]
    put_stage_first(config, {"compress": {"rate": 0.01, "packing_fraction": gas.packing}},
                    {"temperature": config["initial"]["temperature"]})
    return all_but()


def listed(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """The scales of a uniform spread, given one by one."""
    kind = config["species"]["a"]
    if kind.get("size_spread", {}).get("kind") != "uniform":
        return None
    count, spread = kind["count"], kind["size_spread"]
    step = spread["width"] * math.sqrt(12) / count
    kind["scales"] = draw.sample([1 + step * (k - (count - 1) / 2) for k in range(count)], count)
    kind["size_spread"] = {"mass": spread["mass"]}
    return all_but()


def piston(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    if not gas.has_pressure:
        return None
    config["box"]["pressure_flights"] = draw.choice([3, 6, 24])
    return all_but()


def fixed_box(gas: Gas, config: Table, draw: random.Random) -> Pairing | None:
    """At the density that the pressure gave, the gas must have that pressure."""
    if not gas.has_pressure:
        return None
    held = config["box"].pop("pressure")
    config["species"]["a"].pop("region", None)

    def pairs(first: Estimates, second: Estimates) -> Pairs:
        # The equation of state of spheres is near enough for an error, and for a term of order
        # 1/N: the pressure is the mean of a convex function, over the swings of the volume.
        density, step = first["density"], 0.01
        less, mean, more = (gas.pressure_at(gas.count / density.mean * (1 + k * step))
                            for k in (-1, 0, 1))
        stiffness = (less - more) / (2 * step * mean)
        convexity = (less - 2 * mean + more) / step**2 / mean
        variance = density.mean / gas.count / mean / stiffness  # over the volume's square
        yield ("pressure", Estimate(held, held * stiffness * density.error / density.mean),
               second["pressure"].times(1 + convexity * variance / 2))

    return pairs


Change = Callable[[Gas, Table, random.Random], Pairing | None]
# Those that seldom apply weigh more. `longer` goes to the gases that were sized for it.
ROUTES: dict[Change, float] = {interval: 1, lattice: 1, spin: 1, unguarded: 2, moving: 5, parts: 1,
                               other_units: 0.8, replicas: 1, balances: 1.5, later_stage: 0.5,
                               quenched: 0.7, compressed: 0.7, listed: 3, piston: 4, fixed_box: 4}
ROUTES_TO_A_JAM = (other_units, replicas, later_stage, listed)
# The others count the freedom, the volume or the faces of a plain box.
ROUTES_IN_A_CONTAINER = (interval, unguarded, other_units, replicas, later_stage, quenched)


def routes_of(gas: Gas) -> list[Route]:
    """One or two that apply."""
    draw = random.Random(f"routes of {gas.seed}")
    wanted = draw.choice([1, 2])
    order = sorted(ROUTES, key=lambda change: draw.expovariate(ROUTES[change]))
    if gas.family == "jam":
        order = [change for change in order if change in ROUTES_TO_A_JAM]
    if "container" in gas.table("box") or "body" in gas.config:
        order = [change for change in order if change in ROUTES_IN_A_CONTAINER]
    found: list[Route] = []
    for change in [longer, *order] if gas.long else order:
        config = copy.deepcopy(gas.config)
        config["seed"] += 10**9 * (1 + len(found))
        if len(found) < wanted and (pairs := change(gas, config, draw)):
            found.append(Route(change.__name__, config, pairs))
    return found
