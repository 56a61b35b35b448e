"""The steps of a generated config that change its gas as it runs: a pressure, and stages."""

import copy
import math
from collections.abc import Callable
from typing import Any

from generated import STEPS, Case, Step, Table, law

# A jam takes thousands of impacts for each body.
MOST_BODIES_IN_A_JAM = 60


class Plan:
    """The gas as the stages so far leave it, and the stage in the making."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.gas: Table = copy.deepcopy({name: case.config.get(name, {})
                                         for name in ("box", "impact", "walls", "thermostat")})
        self.stage: Table = {}
        self.leans = "shear_rate" in self.gas["box"]  # it then keeps its size for good
        self.jammed = False

    def set(self, table: str, **keys: Any) -> None:
        own = self.gas
        for name in table.split("."):
            own = own.setdefault(name, {})
        own.update(keys)
        self.stage.setdefault("set", {}).update(
            {f"{table}.{key}": value for key, value in keys.items()})

    def replace(self, table: str, keys: Table) -> None:
        self.gas[table] = copy.deepcopy(keys)
        self.stage.setdefault("replace", {})[table] = keys

    @property
    def has_pressure(self) -> bool:
        return bool(self.gas["box"].get("pressure", "none") != "none")

    def wall(self, face: str) -> Table:
        return dict(self.gas["walls"].get(face, {}))


def least_filled(case: Case) -> float:
    """A lower bound on the volume of the bodies, by the largest sphere of each."""
    total = 0.0
    for kind in case.table("species").values():
        radius = max([part["radius"] for part in kind.get("spheres", [])]
                     or kind.get("end_radius") or [kind["radius"]])
        length = kind.get("length", 0)
        total += kind["count"] * (radius * (3.14 * radius + 2 * length) if case.flat
                                  else radius**2 * (4.18 * radius + 3.14 * length))
    return total


def packing_with_room(case: Case) -> float:
    """Up to this packing, the box is wider than any body is long."""
    size = case.table("box")["size"]
    shrinking = 1.3 * case.longest * case.unit(1) / min(size)
    return least_filled(case) / float(math.prod(side * shrinking for side in size))


def kick_rate(case: Case) -> float:
    return case.packing * case.spread(0.3, 10) / case.unit(0, 0, 1)


def takes_pressure(case: Case) -> bool:
    """The volume of a few bodies swings so far that one would soon touch its own image."""
    return (not case.walled and not case.held and case.bodies >= 20
            and packing_with_room(case) > 3 * case.packing)


def pressure_keys(case: Case) -> Table:
    """Within a factor of two of the gas's own pressure, at a temperature of 1."""
    count = sum(kind["count"] for kind in case.table("species").values())
    own = count / math.prod(case.table("box")["size"]) / (1 - case.packing)**2
    keys: Table = {"pressure": own * case.spread(0.5, 2) * case.unit(2, 1, -2)}
    if case.bodies >= 400 and case.chance(0.3):
        keys["pressure_axes"] = "apart"
    if case.chance(0.3):
        keys["pressure_flights"] = case.spread(10, 1000)
    return keys


def loses_energy(impact: Table) -> bool:
    return any(keys["law"] == "sticky" or keys["restitution"] < 1 or keys["law"] == "rough" and (
        keys["tangential_restitution"] < 1 or keys["friction"] != "none")
        for keys in [impact, *impact.get("pair", [])])


def bath_keys(case: Case) -> Table:
    """Fast enough to make up for what a law takes."""
    return {"temperature": case.temperature(), "rate": 5 * kick_rate(case)}


def pressure(case: Case) -> None:
    if takes_pressure(case) and "shear_rate" not in case.table("box") and case.chance(0.4):
        case.table("box").update(pressure_keys(case))
        if loses_energy(case.table("impact")) and "thermostat" not in case.config:
            case.config["thermostat"] = bath_keys(case)


def change_law(case: Case, plan: Plan) -> None:
    keys = law(case)
    if keys["law"] != "sticky" and case.chance(0.3):
        keys["restitution_speed"] = case.spread(0.01, 100) * case.unit(1, 0, -1)
    if case.chance(0.5):
        plan.set("impact", **keys)
    else:
        plan.replace("impact", keys)


def change_walls(case: Case, plan: Plan) -> None:
    """Stops those that shake, or shakes them otherwise, and starts others."""
    for face in case.walled:
        amplitude = case.spread(0.002, 0.02) * case.longest
        motion = {"amplitude": amplitude * case.unit(1),
                  "frequency": case.spread(0.01, 0.2) / amplitude / case.unit(0, 0, 1)}
        if plan.wall(face).get("amplitude"):
            plan.set(f"walls.{face}", **case.random.choice(
                [motion, {"amplitude": 0.0}, {"phase": case.between(0, 7)}]))
        elif case.chance(0.3):
            plan.set(f"walls.{face}", **motion)
        if "temperature" in plan.wall(face):
            plan.set(f"walls.{face}", temperature=case.temperature())
        if "velocity" in plan.wall(face):
            plan.set(f"walls.{face}", velocity=[-part for part in plan.wall(face)["velocity"]])
        if "angular_velocity" in plan.wall(face):
            plan.set(f"walls.{face}", angular_velocity=case.random.choice([0.0, -1.0])
                     * plan.wall(face)["angular_velocity"])


def change_gravity(case: Case, plan: Plan) -> None:
    if case.walled:
        most = case.spread(0.01, 2) * case.unit(1, 0, -2) * case.chance(0.7)
        plan.set("box", gravity=[most * case.between(-1, 1) if case.is_bounded(axis) else 0
                                 for axis in ("xy" if case.flat else "xyz")])


def change_shear(case: Case, plan: Plan) -> None:
    slips = all(face[0] == "z" and plan.wall(face).get("law", "smooth") == "smooth"
                for face in case.walled)
    if slips and not plan.has_pressure and not case.held:
        signs = [-1, 0, 0, 1] if plan.leans else [-1, 1]
        plan.set("box", shear_rate=case.random.choice(signs) * kick_rate(case))
        plan.leans = True


def change_bath(case: Case, plan: Plan) -> None:
    bath = plan.gas["thermostat"]
    if not bath or case.chance(0.4):
        plan.replace("thermostat", {} if bath else bath_keys(case))
    elif "temperature" in bath:
        plan.set("thermostat", temperature=case.temperature())
    else:
        plan.set("thermostat", strength=bath["strength"] * case.spread(0.3, 3))


def change_pressure(case: Case, plan: Plan) -> None:
    if plan.has_pressure and case.chance(0.5):
        plan.set("box", pressure="none")
    elif takes_pressure(case) and not plan.leans:
        plan.set("box", **pressure_keys(case))


def change_temperature(case: Case, plan: Plan) -> None:
    plan.stage["temperature"] = case.temperature()


CHANGES: list[Callable[[Case, Plan], None]] = [
    change_law, change_walls, change_gravity, change_pressure, change_shear, change_bath,
    change_temperature]


def compress(case: Case, plan: Plan) -> None:
    """To a jam, or to a packing, which may be lower than the present one."""
    room = packing_with_room(case)
    keys = {"rate": case.spread(0.01, 0.1)}
    if not plan.jammed and case.bodies <= MOST_BODIES_IN_A_JAM and room > 1 and case.chance(0.6):
        keys["compressibility"] = case.spread(30, 1e5)
    else:
        keys["packing_fraction"] = min(room, case.packing * case.spread(0.3, 3), 0.4)
    if plan.has_pressure:
        plan.set("box", pressure="none")
    # The rate follows the temperature, and a gas that has cooled would take ages.
    plan.stage.update(compress=keys, temperature=case.temperature())
    plan.jammed = "compressibility" in keys


def stages(case: Case) -> None:
    if not case.chance(0.35):
        return
    plan = Plan(case)
    count = case.random.choice([1, 2, 2, 3, 3, 4])
    for number in range(count):
        plan.stage = {}
        # A jammed gas could do nothing else in any time that counts.
        compresses = plan.jammed or (not plan.leans and not case.held and case.chance(0.35))
        for change in CHANGES:
            is_barred = compresses and change in (change_shear, change_pressure)
            if not is_barred and case.chance(0.35 if number else 0.05):
                change(case, plan)
        if compresses:
            compress(case, plan)
        else:
            case.shares[number] = case.spread(0.3, 2) / count
        if plan.has_pressure and loses_energy(plan.gas["impact"]) and not plan.gas["thermostat"]:
            plan.replace("thermostat", bath_keys(case))
        case.config.setdefault("stage", []).append(plan.stage)
    for key in ["time"] if count - 1 in case.shares else ["time", "target", "max_time"]:
        case.table("run").pop(key, None)
    case.set_time(case.time)


ALL_STEPS: list[Step] = [*STEPS, pressure, stages]


def compressing_time(case: Case) -> float:
    """Roughly how long the compressions take, in the unit of the case's time."""
    unit = 1 if "time_unit" in case.table("run") else case.unit(0, 0, 1)
    return float(sum(0.3 * unit / stage["compress"]["rate"]
                     for stage in case.config.get("stage", []) if "compress" in stage))


def cut_short(case: Case) -> Table:
    """The config with no target, up to the middle of its time, or the middle or end of a stage."""
    config = copy.deepcopy(case.config)
    for key in ("target", "max_time"):
        config["run"].pop(key, None)
    last = config["run"]
    if "stage" in config:
        del config["stage"][1 + config["seed"] % len(config["stage"]):]
        last = config["stage"][-1]
    is_whole = len(config.get("stage", [])) == len(case.config.get("stage", []))
    if "time" in last and (is_whole or config["seed"] % 5 < 3):
        last["time"] /= 2
    return config
