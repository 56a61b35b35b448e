"""The processor time of an impact under each drive, and that of a pile."""

import argparse
import json
from collections.abc import Iterator

from generated import Table, config_text
from printing import table
from running import PROGRAM, call, scratch

SLAB: Table = {"boundary": ["periodic", "periodic", "wall"]}
FALLING: Table = {**SLAB, "gravity": [0, 0, -0.1]}
DRIVES: dict[str, Table] = {
    "none": {},
    "gravity": {"box": FALLING},
    "gravity and a shaking floor": {"box": FALLING, "impact": {"restitution": 0.99},
                                    "walls": {"z_low": {"amplitude": 0.05, "frequency": 2}}},
    "shear": {"box": {"shear_rate": 1.0}, "impact": {"restitution": 0.9}},
}
PILE: Table = {"box": {**SLAB, "size": [15, 15, 30], "gravity": [0, 0, -1]},
               "species": {"rotor": {"shape": "rotor", "count": 1000}},
               "initial": {"temperature": 0},
               "impact": {"restitution": 0.5}, "walls": {"restitution": 0.5}}


def timed(config: Table, time: float) -> tuple[float, int]:
    """The processor seconds and the impacts of a run on one thread, with two samples."""
    with scratch(config_text({**config, "run": {"time": time}, "output": {
            "sample_interval": time, "snapshot_interval": 0}})) as folder:
        ending = call(PROGRAM, folder, "run", "gas.toml", "--json", "--quiet", "--threads",
                      1).succeeded()
    summary = json.loads(ending.output)
    return ending.seconds, summary["impacts"] + summary["wall_impacts"]


def rows(sphere_time: float) -> Iterator[list[str]]:
    for shape, time in (("sphere", sphere_time), ("rotor", sphere_time / 2)):
        costs: list[float] = []
        for name, tables in DRIVES.items():
            box = {"packing_fraction": 0.3, "boundary": "periodic", **tables.get("box", {})}
            config = {**tables, "box": box, "species": {shape: {"shape": shape, "count": 4000}}}
            seconds, impacts = timed(config, time)
            costs.append((seconds - timed(config, 1e-6)[0]) / impacts)
            yield [f"{shape}s", name, f"{1e9 * costs[-1]:.0f}", f"{costs[-1] / costs[0]:.2f}"]


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--time", type=float, default=100, help="of each gas of 4,000 bodies")
    parser.add_argument("--no-pile", action="store_true")
    options = parser.parse_args(arguments)
    table("Bodies, at packing 0.3 | Drive | ns an impact | Against none", rows(options.time))
    if not options.no_pile:
        seconds, impacts = timed(PILE, 77)
        print(f"1,000 rotors fall and lie for ten falls: {impacts:.2g} impacts, {seconds:.0f} s")
    return 0
