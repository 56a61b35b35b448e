"""The processor time of an impact in a box that resizes, with sizes, or with a viscoelastic law."""

import argparse
import json
import statistics
from collections.abc import Iterator

from generated import Table, config_text
from printing import table
from running import PROGRAM, call, scratch

PACKING = 0.35
# About the pressures that hold each shape at that packing.
PRESSURES = {"sphere": 3.49, "rotor": 2.65}
SLOWLY_WARMED: Table = {"thermostat": {"temperature": 1, "rate": 0.3}}


def cases(shape: str, count: int, time: float) -> dict[str, tuple[Table, str]]:
    """Each config, and the name of the case that it is set against."""
    def gas(packing: float = PACKING, box: Table | None = None, **keys: object) -> Table:
        return {"species": {shape: {"shape": shape, "count": count, **keys}},
                "box": {"packing_fraction": packing, "boundary": "periodic", **(box or {})},
                "output": {"sample_interval": time, "snapshot_interval": 0}}

    run = {"run": {"time": time}}
    # At the usual rate, from as far below the packing as above it.
    rise = 1.5e-3 * time
    squeeze = {"compress": {"rate": 1e-3, "packing_fraction": PACKING * (1 + rise)}}
    inelastic = {**gas(), **run, **SLOWLY_WARMED, "impact": {"restitution": 0.98}}
    return {
        "plain": ({**gas(), **run}, "plain"),
        "compressed": ({**gas(PACKING * (1 - rise)), "stage": [squeeze]}, "plain"),
        "at a pressure": ({**gas(box={"pressure": PRESSURES[shape]}), **run}, "plain"),
        "sizes from 0.5 to 1.5": ({**gas(size_spread={"width": 0.2887}), **run}, "plain"),
        "inelastic": (inelastic, "inelastic"),
        "viscoelastic": ({**inelastic, "impact": {"restitution": 0.98, "restitution_speed": 1}},
                         "inelastic"),
    }


def cost(config: Table) -> float:
    """The seconds of an impact on one thread, with the start and the output."""
    with scratch(config_text(config)) as folder:
        ending = call(PROGRAM, folder, "run", "gas.toml", "--json", "--quiet", "--threads",
                      1).succeeded()
    return ending.seconds / int(json.loads(ending.output)["impacts"])


def rows(count: int, time: float, rounds: int) -> Iterator[list[str]]:
    for shape in PRESSURES:
        configs = cases(shape, count, time)
        costs = [{name: cost(config) for name, (config, _) in configs.items()}
                 for _ in range(rounds)]
        for name, (_, base) in configs.items():
            yield [f"{shape}s", name, f"{1e9 * statistics.median(one[name] for one in costs):.0f}",
                   f"{statistics.median(one[name] / one[base] for one in costs):.2f}"]


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--bodies", type=int, default=4000)
    parser.add_argument("--time", type=float, default=100, help="of each run, at most 300")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args(arguments)
    table(f"Bodies, at packing {PACKING} | Case | ns an impact | Against the plain one",
          rows(options.bodies, options.time, options.rounds))
    return 0
