"""How often an error covers the truth, with few replicas and under a target.

Over many seeds, it takes the temperature of a tiny gas in a bath at 1. One stated error should
cover that 68.3% of the time. It exits 1 unless every row is within three standard errors of that
share: 64 to 73% for a thousand trials.
"""

import argparse
import json
import math
import statistics
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from generated import Table, config_text
from printing import table
from routes.runs import Runner
from running import PROGRAM, scratch

Summary = dict[str, Any]

GAS: Table = {"box": {"packing_fraction": 0.05, "boundary": "periodic"},
              "species": {"sphere": {"shape": "sphere", "count": 8}},
              "thermostat": {"temperature": 1, "rate": 1}}
TIME: Table = {"run": {"time": 200}}  # gives an error of about 3%
# Each of these adds replicas to those of the one before. About 14 meet the target: so near the
# first stage, chance decides most where one stops.
GROWING: dict[str, Table] = {
    **{f"replicas-{count}": {**TIME, "ensemble": {"replicas": count}} for count in (2, 3, 5, 10)},
    "ensemble-target": {**TIME, "ensemble": {"target": {"temperature": 0.01}}}}
ROWS: dict[str, Table] = {**GROWING, "run-target": {"run": {"target": {"temperature": 0.02}}},
                          "ensemble-length": {"ensemble": {"target": {"temperature": 0.01}}}}
BY_DEFAULT = [*GROWING, "run-target"]
NOMINAL = math.erf(math.sqrt(0.5))  # of a normal error
MOST_ERRORS = 3
LEAST_GIVEN = 0.95
BATCH = 50  # seeds whose files are on the disk together


def trials(runner: Runner, row: str, seeds: range) -> list[Summary]:
    path, quietly = runner.path("gas"), ("--quiet", "--threads", 1)
    if "ensemble" not in ROWS[row]:
        path.write_text(config_text({**GAS, **ROWS[row]}))
        return [json.loads(runner.call("run", path, "-o", runner.folder / "gas.h5md", "--force",
                                       "--set", f"seed={seed}", "--json", *quietly))
                for seed in seeds]
    path.write_text(config_text({**GAS, **ROWS[row], "sweep": {"seed": list(seeds)}}))
    output = runner.folder / ("growing" if row in GROWING else row)
    runner.call("ensemble", path, "-o", output, *quietly)
    return list(json.loads(runner.call("analyze", output / "ensemble.h5", "--json"))["points"])


def batch(rows: list[str], seeds: range) -> dict[str, list[Summary]]:
    with scratch() as folder:
        return {row: trials(Runner(PROGRAM, folder), row, seeds) for row in rows}


def cells(row: str, summaries: list[Summary]) -> list[object]:
    """The last is the verdict."""
    found = [one["temperature"] for one in summaries if one["temperature"]["mean"] is not None]
    first = [row, len(summaries), len(summaries) - len(found)]
    if len(found) < LEAST_GIVEN * len(summaries):
        return [*first, *[""] * 5, "**FAIL**"]
    distances = [abs(one["mean"] - 1) / one["error"] for one in found]
    covered = statistics.fmean(distance <= 1 for distance in distances)
    beyond = statistics.fmean(distance > 3 for distance in distances)
    ratio = math.sqrt(sum(one["error"]**2 for one in found)
                      / sum((one["mean"] - 1)**2 for one in found))
    # A withheld value meets no target either, but has its own limit.
    unmet = sum(one.get("target_met") is False and one["temperature"]["mean"] is not None
                for one in summaries)
    chance = MOST_ERRORS * math.sqrt(NOMINAL * (1 - NOMINAL) / len(found))
    good = abs(covered - NOMINAL) <= chance and not unmet
    replicas, time = (statistics.fmean(one.get(key, 1) for one in summaries)
                      for key in ("replicas", "time"))
    return [*first, unmet, f"{replicas:.1f} × {time:.0f}", f"{covered:.1%}", f"{beyond:.1%}",
            f"{ratio:.2f}", "pass" if good else "**FAIL**"]


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("rows", nargs="*", metavar="ROW",
                        help=f"of {', '.join(ROWS)}; by default all but the last, in which an "
                        "ensemble's target finds the length of its runs too")
    parser.add_argument("--seeds", type=int, default=1000, help="trials for each row")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args(arguments)
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"{min(unknown)} is not one of {', '.join(ROWS)}")
    rows = [row for row in ROWS if row in (options.rows or BY_DEFAULT)]
    seeds = range(options.first, options.first + options.seeds)
    with ThreadPoolExecutor(options.jobs) as pool:
        batches = list(pool.map(lambda start: batch(rows, seeds[start:start + BATCH]),
                                range(0, len(seeds), BATCH)))
    results = [cells(row, [one for found in batches for one in found[row]]) for row in rows]
    table("Row | Trials | Withheld | Targets unmet | Replicas × time | Within one error "
          "| Beyond three | Stated over real error | Result", results)
    return 0 if all(result[-1] == "pass" for result in results) else 1
