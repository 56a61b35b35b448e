"""Small gases from a seed, whose configs leave the defaults of measuring alone.

Each has one truth for every seed. So a closed gas has no gravity, which would make its energy
depend on its random places, and a lone body has a bath that reaches every component of its motion.
Drives are sized by kinetic theory to hold a temperature near 1, so that the cost can be foreseen.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from generated import Table

LONG_FACTOR = 30
# The engine's time for a gas's first run, and for one that is run again LONG_FACTOR times as long.
MOST_SECONDS = 0.25
MOST_SECONDS_IF_LONG = 0.05
IMPACTS_PER_SECOND = {"sphere": 1.5e6, "rotor": 6e5, "cluster": 1.5e5, "capsule": 1.5e5}


@dataclass
class Body:
    """A species' keys, and what kinetic theory needs to know of it."""

    keys: Table
    mass: float
    volume: float
    length: float  # from tip to tip
    radius: float  # of a sphere that is hit about as often
    count: int = 0


class Gas:
    """A config in the making, with a diameter, a mass and a temperature near 1."""

    def __init__(self, seed: int, fluid: bool) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.config: Table = {"seed": seed}
        self.fluid = fluid  # steady and moderate, so that nothing should be withheld
        self.long = not fluid and seed % 3 == 0  # sized to be run LONG_FACTOR times as long
        self.dimensions = 2 if not fluid and self.chance(0.2) else 3
        self.family = ""
        self.bodies: dict[str, Body] = {}
        self.size: list[float] = []
        self.expense = 1.0  # of a mean free time, beside one of the same gas at rest

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def between(self, low: float, high: float) -> float:
        return short(self.random.uniform(low, high))

    def spread(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return short(math.exp(self.random.uniform(math.log(low), math.log(high))))

    def table(self, *path: str) -> Table:
        table = self.config
        for name in path:
            table = table.setdefault(name, {})
        return table

    @property
    def count(self) -> int:
        return sum(body.count for body in self.bodies.values())

    @property
    def volume(self) -> float:
        return math.prod(self.size)

    @property
    def packing(self) -> float:
        return sum(body.count * body.volume for body in self.bodies.values()) / self.volume

    @property
    def up(self) -> str:
        """The last axis, which has the walls of a slab."""
        return "xyz"[self.dimensions - 1]

    @property
    def rough(self) -> bool:
        return bool(self.config.get("impact", {}).get("law", "smooth") != "smooth")

    @property
    def inelastic(self) -> bool:
        return "restitution" in self.config.get("impact", {})

    @property
    def has_pressure(self) -> bool:
        return "pressure" in self.table("box")

    @property
    def is_steady(self) -> bool:
        return self.family not in ("cooling", "heating", "jam")

    def contact_value_at(self, y: float) -> float:
        """Carnahan and Starling's, or in a plane Henderson's."""
        return (1 - y / 2) / (1 - y)**3 if self.dimensions == 3 else (1 - 7 * y / 16) / (1 - y)**2

    @property
    def contact_value(self) -> float:
        return self.contact_value_at(self.packing)

    def pressure_at(self, volume: float) -> float:
        """That of spheres of the same packing, at a temperature of 1."""
        y = self.packing * self.volume / volume
        return float(self.count / volume * (1 + 2**(self.dimensions - 1) * y
                                            * self.contact_value_at(y)))

    @property
    def rate(self) -> float:
        """Enskog's impacts for each body and unit of time, at a temperature of 1."""
        total = 0.0
        for a in self.bodies.values():
            for b in self.bodies.values():
                reach, lightness = a.radius + b.radius, 1 / a.mass + 1 / b.mass
                swept = (reach**2 * math.sqrt(8 * math.pi * lightness) if self.dimensions == 3
                         else reach * math.sqrt(2 * math.pi * lightness))
                total += a.count * b.count * swept
        return total * self.contact_value / self.volume / self.count

    @property
    def tags(self) -> list[str]:
        """The kinds of gas that this is one of."""
        masses = [body.mass for body in self.bodies.values()]
        law = self.config.get("impact", {}).get("law", "smooth")
        optional = {"plane": self.dimensions == 2, "up to 10 bodies": self.count <= 10,
                    "mixture": len(masses) > 1,
                    "mass ratio over 10": max(masses) > 10 * min(masses),
                    "dense": self.packing > (0.35 if self.dimensions == 3 else 0.5),
                    "thin": self.packing < 0.03, "inelastic": self.inelastic,
                    "many sizes": any("size_spread" in body.keys for body in self.bodies.values()),
                    "viscoelastic": "restitution_speed" in self.config.get("impact", {}),
                    "from a region": "region" in self.table("species", "a"),
                    "bath for one species": "species" in self.config.get("thermostat", {}),
                    "constant pressure": self.has_pressure}
        return [self.family, f"{law} law",
                *sorted({body.keys["shape"] + "s" for body in self.bodies.values()}),
                *(tag for tag, holds in optional.items() if holds)]


def short(value: float) -> float:
    """Rounded, so that a config is easy to read."""
    return float(f"{value:.4g}")


def ball(gas: Gas, radius: float) -> float:
    return 4 / 3 * math.pi * radius**3 if gas.dimensions == 3 else math.pi * radius**2


def mean_radius(gas: Gas, radius: float, span: float) -> float:
    return radius + span / (4 if gas.dimensions == 3 else math.pi)


def sphere(gas: Gas, radius: float, mass: float) -> Body:
    return Body({"shape": "sphere", "radius": radius, "mass": mass}, mass, ball(gas, radius),
                2 * radius, radius)


def rotor(gas: Gas, radius: float, mass: float) -> Body:
    apart = gas.between(0.2, 1) if gas.chance(0.5) else 1  # in diameters
    share = gas.between(0.1, 0.5) if gas.chance(0.25) else 0.5
    bond = short(2 * radius * apart)
    shared = ((1 - apart)**2 * (2 + apart) / 2 if gas.dimensions == 3
              else 2 / math.pi * (math.acos(apart) - apart * math.sqrt(1 - apart**2)))
    ends = [short(mass * share), short(mass * (1 - share))]
    return Body({"shape": "rotor", "end_radius": radius, "end_mass": ends, "bond_length": bond},
                sum(ends), (2 - shared) * ball(gas, radius), 2 * radius + bond,
                mean_radius(gas, radius, bond))


def cluster(gas: Gas, radius: float, mass: float) -> Body:
    """Three touching spheres, bent."""
    radius, half_angle = short(0.8 * radius), gas.between(0.55, 1.2)
    x, y = (short(2 * radius * part(half_angle)) for part in (math.sin, math.cos))
    spheres = [{"position": place[:gas.dimensions], "radius": radius, "mass": short(mass / 3)}
               for place in ([-x, y, 0.0], [0.0, 0.0, 0.0], [x, y, 0.0])]
    return Body({"shape": "cluster", "spheres": spheres}, 3 * short(mass / 3),
                3 * ball(gas, radius), 2 * radius + 2.3 * x, mean_radius(gas, radius, 2 * x + y))


def capsule(gas: Gas, radius: float, mass: float) -> Body:
    length = short(2 * radius * gas.spread(0.3, 2))
    section = math.pi * radius**2 if gas.dimensions == 3 else 2 * radius
    return Body({"shape": "capsule", "radius": radius, "length": length, "mass": mass}, mass,
                ball(gas, radius) + section * length, 2 * radius + length,
                mean_radius(gas, radius, length))


SHAPES = [sphere] * 4 + [rotor] * 4 + [cluster, capsule]


def species(gas: Gas, fewest: int) -> None:
    """One species or two. The second may be a single body, and far heavier."""
    first = gas.bodies["a"] = gas.random.choice(SHAPES)(gas, 0.5, 1.0)
    expensive = first.keys["shape"] in ("cluster", "capsule")
    few = fewest < 10 and not gas.fluid and gas.chance(0.17)
    first.count = (gas.random.choice([count for count in (1, 1, 2, 3, 5, 10) if count >= fewest])
                   if few else round(gas.spread(30, 60 if expensive else 150)))
    if first.count > 2 and gas.chance(0.3):
        count = first.count // 2 if gas.fluid or gas.chance(0.6) else 1
        heaviest = 10 if gas.fluid else 1000 if count == 1 else 50
        second = gas.bodies["b"] = gas.random.choice([sphere, sphere, rotor])(
            gas, gas.between(0.35, 0.7), gas.spread(0.1, heaviest))
        second.count = count
        first.count -= count
    for name, body in gas.bodies.items():
        gas.table("species")[name] = {"count": body.count, **body.keys}


def box(gas: Gas, walls: str, densest: float = 0.48) -> None:
    """With `walls` across those axes, and room for any two bodies to pass each other."""
    if gas.fluid or gas.count < 70 or {"cluster", "capsule"} & {
            body.keys["shape"] for body in gas.bodies.values()}:
        densest = min(densest, 0.4)  # these freeze, order or jam sooner
    densest = min(densest, 0.15 if gas.count <= 10 else 0.33 if walls else 1)
    least = gas.random.choice([0.08, 0.08, 0.85 * densest])
    packing = gas.spread(0.005, 0.08) if gas.chance(0.22) else gas.between(least, densest)
    packing *= 1.35 if gas.dimensions == 2 else 1
    stretch = gas.random.choice([1, 1, 1.5]) if walls else 1
    filled = sum(body.count * body.volume for body in gas.bodies.values())
    side = max((filled / packing / stretch) ** (1 / gas.dimensions),
               2.1 * max(body.length for body in gas.bodies.values()))
    gas.size = [short(side)] * (gas.dimensions - 1) + [short(side * stretch)]
    gas.table("box").update(size=gas.size, boundary=[
        "wall" if axis in walls else "periodic" for axis in "xyz"[:gas.dimensions]])


def any_walls(gas: Gas) -> str:
    return "" if gas.fluid else gas.random.choice(["", "", "", gas.up, "xyz"])


def elastic_law(gas: Gas) -> None:
    if gas.chance(0.3):
        gas.table("impact")["law"] = "rough"


def inelastic_law(gas: Gas, least: float, sticky: bool = False) -> float:
    """Returns about the energy that a body loses in a unit of time, at a temperature of 1."""
    law = gas.table("impact")
    law["restitution"] = gas.between(least, 0.95)
    loss: float = 1 - law["restitution"]**2
    if gas.chance(0.35):
        law.update(law="rough", tangential_restitution=gas.between(2 * least - 1, 0.95))
        loss += (1 - law["tangential_restitution"]**2) * (gas.dimensions - 1) / 2
        if gas.chance(0.3):
            law["friction"] = gas.between(0.2, 1)
            loss += 0.3
    elif sticky and gas.chance(0.4):
        law.update(law="sticky", stickiness=gas.between(0.05, 0.2))
    return gas.rate * loss / 2


def gravity(gas: Gas) -> float:
    """Makes the box one to three scale heights tall. Returns a mean body's weight."""
    mass = sum(body.count * body.mass for body in gas.bodies.values()) / gas.count
    weight = gas.between(1, 3) / gas.size[-1]
    gas.table("box")["gravity"] = [0.0] * (gas.dimensions - 1) + [-short(weight / mass)]
    gas.expense *= 1.5
    return weight


def kicks(gas: Gas, fewest: float, most: float) -> None:
    """So many in a mean free time."""
    number = gas.spread(fewest, most)
    gas.table("thermostat")["rate"] = short(number * gas.rate)
    gas.expense *= 1 + number


def closed(gas: Gas) -> None:
    species(gas, 2)
    box(gas, any_walls(gas))
    elastic_law(gas)


def andersen(gas: Gas) -> None:
    species(gas, 1)
    box(gas, any_walls(gas))
    gas.table("thermostat")["temperature"] = gas.spread(0.7, 1.5)
    if gas.count > 1 and gas.chance(0.4):
        inelastic_law(gas, 0.6, sticky=True)
    else:
        elastic_law(gas)
    # The default rate follows the start. Only in equilibrium does the truth not follow the rate.
    if gas.inelastic or gas.fluid or gas.count == 1 or gas.chance(0.4):
        kicks(gas, 0.2, 1.5)


def thermal_walls(gas: Gas) -> None:
    species(gas, 3)
    box(gas, gas.up, 0.25)
    if gas.chance(0.3):
        inelastic_law(gas, 0.9)
    else:
        elastic_law(gas)
    law = "rough" if gas.rough or gas.chance(0.5) else "smooth"
    low = gas.spread(0.7, 2)
    for end, temperature in (("low", low), ("high", low if gas.chance(0.4) else short(low / 2))):
        gas.table("walls")[f"{gas.up}_{end}"] = {"law": law, "temperature": temperature}


def sediment(gas: Gas) -> None:
    species(gas, 3)
    box(gas, gas.up, 0.15)
    elastic_law(gas)
    gravity(gas)
    gas.table("walls")[f"{gas.up}_low"] = {"law": gas.random.choice(["rough", "smooth"]),
                                           "temperature": 1.0}


def couette(gas: Gas) -> None:
    species(gas, 30)
    box(gas, gas.up, 0.3)
    elastic_law(gas)
    speed = gas.between(0.4, 1.5)
    for end, velocity in (("low", -speed), ("high", speed)):
        gas.table("walls")[f"{gas.up}_{end}"] = {
            "law": "rough", "temperature": 1.0,
            "velocity": [velocity] + [0.0] * (gas.dimensions - 1)}


def shaken(gas: Gas) -> None:
    species(gas, 5)
    box(gas, gas.up, 0.12)
    loss, weight = inelastic_law(gas, 0.85), gravity(gas)
    speed, amplitude = math.sqrt(2 * loss / weight), gas.between(0.05, 0.25)
    gas.table("walls")[f"{gas.up}_low"] = {"amplitude": amplitude,
                                           "frequency": short(speed / amplitude / 2 / math.pi)}
    gas.expense *= 2


def noise(gas: Gas) -> None:
    species(gas, 3)
    box(gas, any_walls(gas))
    loss = inelastic_law(gas, 0.6)
    gas.table("thermostat").update(kind="noise", strength=short(2 * loss / gas.dimensions))
    kicks(gas, 1, 4)


def shear(gas: Gas) -> None:
    species(gas, 30)
    box(gas, "", 0.45)
    if gas.chance(0.75):
        heating = inelastic_law(gas, 0.7)
    else:
        elastic_law(gas)
        gas.table("thermostat")["temperature"] = 1.0
        kicks(gas, 0.1, 0.5)
        heating = gas.table("thermostat")["rate"] / 3
    excess = 2**(gas.dimensions - 1) * gas.packing * gas.contact_value  # Z - 1
    viscosity = 1.25 * ((1 + 0.4 * excess)**2 + 0.6 * excess**2) / gas.rate  # over the density
    gas.table("box")["shear_rate"] = short(math.sqrt(heating / viscosity))
    gas.expense *= 1.5


def cooling(gas: Gas) -> None:
    """Too small, thin and elastic to form vortices or clusters."""
    species(gas, 30)
    box(gas, "", 0.1 if gas.dimensions == 2 else 0.2)
    inelastic_law(gas, 0.93 if gas.dimensions == 2 else 0.88)
    gas.expense *= 0.2


def heating(gas: Gas) -> None:
    species(gas, 30)
    box(gas, "", 0.4)
    elastic_law(gas)
    gas.table("thermostat").update(kind="noise", strength=short(gas.rate * gas.spread(0.005, 0.02)))
    kicks(gas, 0.5, 2)
    gas.expense *= 4 if gas.long else 1.5


Family = Callable[[Gas], None]
# How often each is drawn: among all gases, and among steady fluids.
FAMILIES: dict[Family, tuple[int, int]] = {
    closed: (24, 14), andersen: (12, 2), thermal_walls: (11, 1), sediment: (6, 0), couette: (7, 0),
    shaken: (9, 0), noise: (10, 1), shear: (11, 2), cooling: (7, 0), heating: (3, 0)}


def start(gas: Gas) -> None:
    """Often far from where the gas settles."""
    temperature = gas.spread(0.4, 2.5) if gas.family != "closed" and gas.chance(0.6) else 1.0
    gas.table("initial")["temperature"] = temperature
    if gas.chance(0.15):
        gas.table("initial")["rotational_temperature"] = 0.0
    if gas.count > 10 and gas.chance(0.1):
        gas.table("initial")["velocities"] = "equal-speed"


def observables(gas: Gas) -> None:
    walled = "wall" in gas.table("box")["boundary"]
    bulk = gas.family == "closed" and gas.dimensions == 3 and not walled
    shares = {"transport": 1 if gas.fluid else 0.7 if bulk else 0.1,
              "correlations": 0.1 if gas.long else 0.2,  # its dense samples cost more than the gas
              "structure": 0.15, "pair_distribution": 0.05, "impact_log": 0 if gas.long else 0.03,
              "profiles": 0.4 if walled or gas.family == "shear" else 0}
    for key, share in shares.items():
        if gas.chance(share):
            gas.table("observe")[key] = True
    gas.table("output")["snapshot_interval"] = 0


def duration(gas: Gas) -> None:
    if gas.fluid:
        gas.table("run").update(time=3000.0, time_unit="mean free time")
        return
    wanted = gas.spread(150, 1000)
    if gas.count <= 10 or "transport" in gas.config.get("observe", {}):
        wanted *= 3
    seconds = gas.expense * sum(body.count / 2 / IMPACTS_PER_SECOND[body.keys["shape"]]
                                for body in gas.bodies.values())
    affordable = (MOST_SECONDS_IF_LONG if gas.long else MOST_SECONDS) / seconds
    gas.table("run")["time"] = short(max(150, min(wanted, affordable)) / gas.rate)


def spread_sizes(gas: Gas, kind: str, width: float) -> None:
    # A floor's load is checked against the masses.
    spread = {"kind": kind, "width": width,
              "mass": "equal" if "gravity" in gas.table("box") or gas.chance(0.3) else "volume"}
    gas.bodies["a"].keys["size_spread"] = gas.table("species", "a")["size_spread"] = spread


def sizes(gas: Gas) -> None:
    if gas.bodies["a"].count >= 20 and gas.packing < 0.4 and gas.chance(0.2):
        spread_sizes(gas, gas.random.choice(["uniform", "uniform", "normal", "lognormal"]),
                     gas.between(0.05, 0.15))


def viscoelastic(gas: Gas) -> None:
    """A gas that cools would grow more elastic all the time, and so have no one truth."""
    can = gas.inelastic and gas.is_steady and "stickiness" not in gas.table("impact")
    if can and gas.chance(0.25):
        gas.table("impact")["restitution_speed"] = gas.spread(0.5, 5)


def region(gas: Gas) -> None:
    if gas.is_steady and gas.count > 10 and gas.packing < 0.2 and gas.chance(0.15):
        gas.table("species", "a")["region"] = {
            "low": [0.0] * gas.dimensions, "high": [*gas.size[:-1], short(0.55 * gas.size[-1])]}


def chosen_bath(gas: Gas) -> None:
    if "thermostat" in gas.config and "b" in gas.bodies and gas.chance(0.5):
        gas.table("thermostat")["species"] = ["a"]


def is_cheap_bulk(gas: Gas) -> bool:
    """Elastic spheres or rotors, enough of them and with no walls."""
    return (gas.count >= 40 and "wall" not in gas.table("box")["boundary"] and not gas.inelastic
            and all(body.keys["shape"] in ("sphere", "rotor") for body in gas.bodies.values()))


def pressure(gas: Gas) -> None:
    """About the gas's own. The box may shrink if the spin starts cold, and must stay a fluid's."""
    can = gas.family in ("closed", "andersen") and is_cheap_bulk(gas) and gas.packing < 0.33
    if can and gas.chance(0.6):
        temperature = gas.config.get("thermostat", {}).get("temperature", 1)
        gas.table("box")["pressure"] = short(temperature * gas.pressure_at(gas.volume))
        gas.table("observe").pop("transport", None)
        # The volume swings once in some hundreds of flights.
        gas.table("run")["time"], gas.long = short(gas.spread(8000, 20000) / gas.rate), False


def jam(gas: Gas) -> None:
    """Fast, and of many sizes, so that it does not crystallise."""
    if gas.family == "closed" and is_cheap_bulk(gas) and not gas.has_pressure and gas.chance(0.4):
        gas.family, gas.long = "jam", False
        spread_sizes(gas, "uniform", 0.12)
        gas.config["stage"] = [{"compress": {"rate": gas.between(0.005, 0.015),
                                             "compressibility": gas.random.choice([1e4, 1e5])}}]
        gas.config.update(run={}, observe={})


# These come last, so that a gas which draws none of them stays as it was without them.
EXPERIMENTS = [sizes, viscoelastic, region, chosen_bath, pressure, jam]


def generate(seed: int, fluid: bool = False) -> Gas:
    """With `fluid`, a steady one up to packing 0.4, for 3,000 mean free times, with transport."""
    gas = Gas(seed, fluid)
    (family,) = gas.random.choices(list(FAMILIES), [often[fluid] for often in FAMILIES.values()])
    gas.family = family.__name__.replace("_", " ")
    for step in (family, start, observables, duration, *([] if fluid else EXPERIMENTS)):
        step(gas)
    return gas
