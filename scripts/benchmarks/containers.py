"""The processor time of an impact in a container or among fixed bodies, and threads with a vane."""

import argparse
import json
import math
import statistics
from collections.abc import Iterator

from generated import Table, config_text
from printing import table
from running import PROGRAM, call, scratch

VOLUMES = {"sphere": math.pi / 6, "rotor": math.pi / 3}
# Two arms of five spheres, each with a hook of two.
VANE = [{"position": [sense * x, sense * y, 0], "radius": 0.5, "mass": 1}
        for sense in (1, -1) for x, y in [(k + 0.5, 0) for k in range(5)] + [(4.5, 1), (4.5, 2)]]


def gas(shape: str, count: int, box: Table, held: Table | None = None, **tables: object) -> Table:
    """A gas without frames or samples."""
    return {"species": {shape: {"shape": shape, "count": count}, **(held or {})}, "box": box,
            "output": {"sample_interval": 1e6, "snapshot_interval": 0}, **tables}


def beside(shape: str, count: int, packing: float, held: Table, taken: float = 0) -> Table:
    """A periodic gas about one held body, which takes that volume."""
    side = (count * VOLUMES[shape] / packing + taken) ** (1 / 3)
    return gas(shape, count, {"size": side, "boundary": "periodic"}, {"held": held},
               body=[{"species": "held", "position": [side / 2] * 3,
                      **({"axis": [1, 0, 0]} if held["shape"] == "capsule" else {})}])


def cases(shape: str, count: int, packing: float) -> dict[str, tuple[Table, str]]:
    """Each config, and the name of the case that it is set against."""
    filled: Table = {"packing_fraction": packing}
    periodic: Table = {"boundary": "periodic"}
    side = (count * VOLUMES[shape] / packing) ** (1 / 3)
    many = round(1.5 * 52 ** 3 * packing / VOLUMES[shape] / 2)

    def porous(share: float) -> Table:
        posts = {"posts": {"shape": shape, "count": round(share * count), "fixed": True}}
        return gas(shape, round((1 - share) * count), {"size": side, **periodic}, posts)

    rock: Table = {"shape": "sphere", "radius": 25, "fixed": True}
    return {
        "plain": (gas(shape, count, filled | periodic), "plain"),
        "in a sphere": (gas(shape, count, filled | {"container": "sphere"}), "plain"),
        "in a cylinder": (gas(shape, count, filled | {"container": "cylinder"}), "plain"),
        "a tenth fixed": (porous(0.1), "plain"),
        "half fixed": (porous(0.5), "plain"),
        f"plain, {many:,}": (gas(shape, many, filled | periodic), f"plain, {many:,}"),
        "beside an obstacle 50 wide": (beside(shape, many, packing, rock, math.pi / 6 * 50 ** 3),
                                       f"plain, {many:,}"),
    }


def cost(config: Table, impacts: float, threads: int | None = None) -> float:
    """The seconds of an impact: of processor time, or on the wall if `threads` are given.

    A brief run shows what the start and the output take.
    """
    def run(time: float) -> tuple[float, int]:
        with scratch(config_text({**config, "run": {"time": time}})) as folder:
            ending = call(PROGRAM, folder, "run", "gas.toml", "--json", "--quiet", "--threads",
                          threads or 1).succeeded()
        summary = json.loads(ending.output)
        seconds = ending.wall_seconds if threads else ending.seconds
        return seconds, summary["impacts"] + summary["wall_impacts"]

    brief, few = run(0.5)
    seconds, all_impacts = run(0.5 * (1 + impacts / few))
    return (seconds - brief) / (all_impacts - few)


def rows(options: argparse.Namespace) -> Iterator[list[str]]:
    for shape in VOLUMES:
        configs = cases(shape, options.bodies, options.packing)
        costs = [{name: cost(config, options.impacts) for name, (config, _) in configs.items()}
                 for _ in range(options.rounds)]
        for name, (_, base) in configs.items():
            yield [f"{shape}s", name, f"{1e9 * statistics.median(one[name] for one in costs):.0f}",
                   f"{statistics.median(one[name] / one[base] for one in costs):.2f}"]


def gains(options: argparse.Namespace) -> Iterator[list[str]]:
    vanes: dict[str, Table] = {
        "a cluster of 14 spheres": {"shape": "cluster", "spheres": VANE},
        "a capsule of length 10": {"shape": "capsule", "length": 10}}
    for shape in VOLUMES:
        configs = {name: beside(shape, 32000, options.packing, vane | {"axle": [0, 1, 0]})
                   for name, vane in vanes.items()}
        configs["none"] = gas(shape, 32000, {"packing_fraction": options.packing,
                                             "boundary": "periodic"})
        for name, config in configs.items():
            costs = [[cost(config, options.impacts, threads) for threads in (1, 2)]
                     for _ in range(options.rounds)]
            yield [f"{shape}s", name, f"{1e9 * statistics.median(one for one, _ in costs):.0f}",
                   f"{statistics.median(one / two for one, two in costs):.2f}"]


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--bodies", type=int, default=4000)
    parser.add_argument("--packing", type=float, default=0.3)
    parser.add_argument("--impacts", type=float, default=6e6, help="of each run")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    table(f"Bodies, at packing {options.packing} | Case | ns an impact | Against the plain one",
          rows(options))
    table("32,000 bodies | Vane | ns an impact, on one thread | Gain of two threads",
          gains(options))
    return 0
