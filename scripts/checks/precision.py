"""Whether a target alone gives Z and the viscosity, and at what cost.

It asks for Z to 0.1% and the viscosity to 2%, of rotors from a thin gas to a dense fluid, with a
config that has only a box, a species, transport and that target.

Each run must meet its target, agree with a far longer run, and take at most three times the
impacts of the shortest run that would have done. That follows from the long run: its equilibration,
and then the time in which its errors, growing as one over the root of the time, reach the target.
"""

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from generated import Table
from printing import table, verdict
from routes.estimates import estimates_in
from routes.runs import Capped, Runner
from running import PROGRAM, Failed, scratch

Summary = dict[str, Any]
Row = list[str]

TARGET = {"compressibility": 0.001, "shear_viscosity": 0.02}
LONG_RUNS = {0.01: 4e5, 0.3: 6e5, 0.48: 1.2e7}  # mean free times, by packing
STARTS: dict[str, Table] = {"random": {}, "lattice": {"initial": {"lattice": "fcc"}}}
MOST_ERRORS_APART = 3
MOST_EXCESS = 3
FAR_LONGER = 4  # times the shortest run that would have done, which halves its errors


def gas(packing: float) -> Table:
    return {"box": {"packing_fraction": packing, "boundary": "periodic"},
            "species": {"rotor": {"shape": "rotor", "count": 108}}, "observe": {"transport": True}}


def withheld(summary: Summary) -> list[str]:
    found = estimates_in(summary)
    return [f"{name} is withheld: {found[name].reason}" for name in TARGET if not found[name].given]


def fewest_impacts(long: Summary) -> float:
    share = max((long[name]["error"] / long[name]["mean"] / wanted)**2
                for name, wanted in TARGET.items())
    time = long["equilibration"] + share * (long["time"] - long["equilibration"])
    return float(long["impacts"] * time / long["time"])


def cells(summary: Summary) -> Row:
    return [*(f"{summary[name]['mean']:.5g} ± {summary[name]['error']:.2g}" for name in TARGET),
            f"{summary['equilibration']:.3g} of {summary['time']:.3g}", f"{summary['impacts']:.3g}"]


def judge(short: Summary, long: Summary) -> tuple[Row, list[str]]:
    """The last cells of a row, and its faults."""
    faults = [] if short["target_met"] else ["the target is not met"]
    distances = []
    for name, wanted in TARGET.items():
        one, other = short[name], long[name]
        distances.append((one["mean"] - other["mean"]) / math.hypot(one["error"], other["error"]))
        if one["error"] > wanted * one["mean"]:
            faults.append(f"the error of {name} is {one['error'] / one['mean']:.2%}")
        if abs(distances[-1]) > MOST_ERRORS_APART:
            faults.append(f"{name} is {distances[-1]:+.1f} errors from the long run's")
    excess = short["impacts"] / fewest_impacts(long)
    if excess > MOST_EXCESS:
        faults.append(f"it took {excess:.1f} times the impacts that would have done")
    return [f"{excess:.2f}", ", ".join(f"{distance:+.1f}" for distance in distances)], faults


def try_packing(runner: Runner, packing: float, lengthen: float,
                seeds: int) -> tuple[list[Row], list[str]]:
    """Its rows and its faults."""
    long = runner.summary(f"{packing}-long", {
        "seed": 10**9, **gas(packing), "output": {"snapshot_interval": 0},
        "run": {"time": lengthen * LONG_RUNS[packing], "time_unit": "mean free time"}})
    if lacking := withheld(long):
        return [], [f"{packing}, the long run: {fault}" for fault in lacking]
    length = long["impacts"] / fewest_impacts(long)
    rows = [[str(packing), "Long run", *cells(long), f"{length:.2f}", ""]]
    faults = [f"{packing}: the long run is too short; use --lengthen"] * (length < FAR_LONGER)
    for name, config in ((f"{start}-{seed}", {"seed": seed, **gas(packing), **keys})
                         for start, keys in STARTS.items() for seed in range(seeds)):
        try:
            short = runner.summary(f"{packing}-{name}", {**config, "run": {"target": TARGET}},
                                   reuse=False)
        except (Capped, Failed) as ending:
            faults.append(f"{packing}, {name}: {str(ending) or 'stopped by the wall time'}")
            continue
        if not (found := withheld(short)):
            last, found = judge(short, long)
            rows.append([str(packing), name, *cells(short), *last])
        faults += [f"{packing}, {name}: {fault}" for fault in found]
    return rows, faults


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--packing", type=float, nargs="+", choices=list(LONG_RUNS),
                        default=list(LONG_RUNS))
    parser.add_argument("--seeds", type=int, default=1, help="for each start")
    parser.add_argument("--lengthen", type=float, default=1, help="a factor on the long runs' time")
    parser.add_argument("--jobs", type=int, default=1, help="packings to run at once")
    parser.add_argument("--walltime", type=float, default=3600, metavar="SECONDS",
                        help="for one run")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keeps the runs here, and reuses the long ones")
    options = parser.parse_args(arguments)
    with scratch() as folder, ThreadPoolExecutor(options.jobs) as pool:
        runner = Runner(PROGRAM, options.keep or folder, options.walltime)
        results = list(pool.map(
            lambda packing: try_packing(runner, packing, options.lengthen, options.seeds),
            options.packing))
    table("Packing | Start and seed | Z | Viscosity | Time left out | Impacts | Over the fewest "
          "| Errors from the long run", (row for rows, _ in results for row in rows))
    return verdict([fault for _, found in results for fault in found])
