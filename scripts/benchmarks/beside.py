"""The speed of whole runs over that of another build, such as an earlier release.

Both programs run each gas with its start and default output, in turns. A figure is the median of
the rounds' ratios of time on the wall.
"""

import argparse
import json
import statistics
from pathlib import Path

from generated import Table, config_text
from printing import table
from running import PROGRAM, call, scratch


def gas(count: int, packing: float, time: float, shape: str = "rotor", **keys: object) -> Table:
    return {"box": {"packing_fraction": packing, "boundary": "periodic"},
            "species": {"body": {"shape": shape, "count": count, **keys}}, "run": {"time": time}}


def trimer(x: float, y: float, time: float) -> Table:
    return gas(2000, 0.2, time, "cluster",
               spheres=[{"position": place} for place in ([0, 0, 0], [1, 0, 0], [x, y, 0])])


# Each takes a few seconds.
GASES: dict[str, Table] = {
    "4,000 rotors at 0.45": gas(4000, 0.45, 60),
    "4,000 rotors at 0.3": gas(4000, 0.3, 180),
    "4,000 rotors at 0.05": gas(4000, 0.05, 1500),
    "4,000 rotors at 0.01": gas(4000, 0.01, 7000),
    "4,000 rotors at 0.001": gas(4000, 0.001, 40000),
    "128 rotors at 0.3": gas(128, 0.3, 4000),
    "10 rotors at 0.2": gas(10, 0.2, 40000),
    "32,000 rotors at 0.3": gas(32000, 0.3, 20),
    "100,000 rotors at 0.3": gas(100000, 0.3, 6),
    "1,000,000 rotors at 0.3": gas(1000000, 0.3, 2),
    "4,000 spheres at 0.55, fcc": gas(4000, 0.55, 120, "sphere") | {"initial": {"lattice": "fcc"}},
    "4,000 spheres at 0.3": gas(4000, 0.3, 400, "sphere"),
    "4,000 spheres at 0.05": gas(4000, 0.05, 3000, "sphere"),
    "4,000 spheres at 0.001": gas(4000, 0.001, 60000, "sphere"),
    "300 spheres at 0.005": gas(300, 0.005, 200000, "sphere"),
    "32 spheres at 0.3": gas(32, 0.3, 20000, "sphere"),
    "2,000 rotors at 0.2": gas(2000, 0.2, 500),
    "2,000 linear trimers at 0.2": trimer(2, 0, 400),
    "2,000 bent trimers at 0.2": trimer(1.5, 0.75**0.5, 120),
    "2,000 capsules of length 5 at 0.35": gas(2000, 0.35, 60, "capsule", length=5),
    "2,000 capsules of length 10 at 0.35": gas(2000, 0.35, 8, "capsule", length=10),
    "1,000 rotors in a pile": {
        "box": {"boundary": ["periodic", "periodic", "wall"], "size": [15, 15, 30],
                "gravity": [0, 0, -1]},
        "species": {"body": {"shape": "rotor", "count": 1000}}, "initial": {"temperature": 0},
        "impact": {"restitution": 0.5, "contact_duration": 0.004}, "walls": {"restitution": 0.5},
        "run": {"time": 14}}}


def seconds_per_impact(program: Path, config: Table, threads: int) -> float:
    with scratch(config_text(config)) as folder:
        ending = call(program, folder, "run", "gas.toml", "--json", "--quiet", "--threads",
                      threads).succeeded()
    summary = json.loads(ending.output)
    return ending.wall_seconds / int(summary["impacts"] + summary["wall_impacts"])


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("other", type=Path, help="the other build's program")
    parser.add_argument("gases", nargs="*", metavar="WORDS", help="only the gases that have these")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args(arguments)

    def row(name: str) -> list[str]:
        rounds = [[seconds_per_impact(program, GASES[name], options.threads)
                   for program in (PROGRAM, options.other.resolve())]
                  for _ in range(options.rounds)]
        return [name, f"{1e9 * statistics.median(own for own, _ in rounds):,.0f}",
                f"{statistics.median(other / own for own, other in rounds):.2f}"]
    table("Gas | ns an impact | Times as fast",
          (row(name) for name in GASES if any(words in name for words in options.gases or [""])))
    return 0
