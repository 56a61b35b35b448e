"""Bodies on an axle, and the forces on fixed ones. Every reference here is exact."""

from collections.abc import Iterator

from .lab import PERIODIC, SLAB, Bound, Lab, Row, Settings, against, compare, rods, span, spheres

# One of the two bent arms of an S, which differs from its mirror image.
ARM = [(0.5, 0.0), (1.4, 0.0), (2.1, 0.6), (2.4, 1.5)]


def vane(dimensions: int, hand: int = 1) -> Settings:
    """Among 20 spheres at kT = 1. No thermostat touches the vane, whose axle leans in space."""
    parts = [{"position": [side * x, side * hand * y, 0.0][:dimensions], "radius": 0.5, "mass": 0.5}
             for x, y in ARM for side in (1, -1)]
    return {**PERIODIC, **spheres(20), "box.size": [7.5] * 3 if dimensions == 3 else [14.0] * 2,
            **spheres(1, "vane", shape="cluster", spheres=parts,
                      axle=[0.3, 0.0, 1.0] if dimensions == 3 else True),
            "thermostat.rate": 0.3, "thermostat.species": ["sphere"]}


def axle_equilibrium(lab: Lab) -> Iterator[Row]:
    """A chiral vane on an axle, among elastic spheres at kT = 1"""
    for name, dimensions, law in (("plane", 2, "smooth"), ("space", 3, "smooth"),
                                  ("space, rough", 3, "rough"))[lab.pick(0, 2):]:
        result = lab.run({**vane(dimensions), "impact.law": law,
                          **span(lab.pick(80000, 50000), 50)})
        found = result["species"]["vane"]
        yield compare(f"{name}: ⟨I ω²⟩", found["rotational_temperature"], 1)
        yield Row(f"{name}: mean spin", found["mean_spin"]["mean"], found["mean_spin"]["error"], 0,
                  strict=True)


def ratchet(lab: Lab) -> Iterator[Row]:
    """The same vane in a plane, where its impacts have e = 0.15"""
    law = {"impact.pair": [{"species": ["sphere", "vane"], "restitution": 0.15}]}
    left, right = (lab.run({**vane(2, hand), **law, "seed": 2 + hand,
                            **span(lab.pick(60000, 40000), 50)})["species"]["vane"]["mean_spin"]
                   for hand in (1, -1))
    yield Bound("its mean spin, in standard errors", abs(left["mean"]) / left["error"], 5,
                below=False)
    row = against("its mean spin, against the opposite of its mirror image's", left, right, 1, -1)
    row.strict = True  # the row above shows that the errors are small enough
    yield row


def fixed_floor(lab: Lab) -> Iterator[Row]:
    """The force on a floor of fixed spheres over the weight of 30 rotors and 30 spheres

    No body can reach the wall under the floor, and none rises to the lid.
    """
    floor = [{"species": "floor", "position": [x + 0.5, y + 0.5, 0.5]}
             for x in range(6) for y in range(6)]
    gas = {**SLAB, **rods(30), **spheres(30), **spheres(36, "floor", fixed=True), "body": floor,
           "box.size": [6.0, 6.0, 60.0], "box.gravity": [0, 0, -0.5],
           **{f"species.{name}.region": {"low": [0, 0, 2], "high": [6, 6, 10]}
              for name in ("rotor", "sphere")}, **span(lab.pick(3000, 300), 50)}
    rough = {"impact.law": "rough", "impact.restitution": 0.9, "thermostat.rate": 0.3}
    cases: dict[str, Settings] = {"smooth and elastic": {}, "rough, inelastic and kicked": rough}
    for name, settings in cases.items():
        force = lab.run({**gas, **settings})["species"]["floor"]["force"]["z"]
        yield against(name, force, {"mean": 1, "error": 0}, -1 / 30)


def stirrer(lab: Lab) -> Iterator[Row]:
    """A fixed capsule that turns at Ω = 2 among 80 rough, inelastic spheres, in three runs"""
    rate = 2.0
    bar = {"species": "bar", "position": [4.0] * 3, "axis": [1.0, 0.0, 0.3],
           "angular_velocity": [0.0, 0.0, rate]}
    gas = {**PERIODIC, **spheres(80), "box.size": 8.0, "body": [bar],
           **spheres(1, "bar", shape="capsule", length=3.0, fixed=True),
           "impact.law": "rough", "impact.restitution": 0.8, **span(lab.pick(10000, 2500), 50)}
    first, second, third = (lab.run({**gas, "seed": seed}) for seed in (1, 2, 3))
    power, = first["power"].values()
    yield against("its power, against Ω times the torque that it exerts", power,
                  second["species"]["bar"]["torque"]["z"], 1, -rate)
    yield against("its power, against the dissipation", power, third["dissipation_rate"])
    yield Bound("error of the energy balance", first["energy_drift"], 1e-9)
