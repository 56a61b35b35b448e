"""Prints this machine's throughput and scaling as Markdown tables.

It needs the benchmarks built, which scripts/setup --tests does. Every figure is a median over
rounds that take all the cases of a table in turn, and every ratio is taken within a round.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import _lammps
from printing import table
from running import ROOT
from subcommands import explain, listing

RATE = "impacts_per_second"
Round = dict[str, dict[str, float]]


class Measurements:
    """Rounds of the benchmarks whose names match a pattern."""

    def __init__(self, options: argparse.Namespace, pattern: str, rounds: int = 0) -> None:
        self.rounds = [self.one_round(options, pattern) for _ in range(rounds or options.rounds)]
        self.names = list(self.rounds[0])

    @staticmethod
    def one_round(options: argparse.Namespace, pattern: str) -> Round:
        output = subprocess.run(
            [options.program, f"--benchmark_filter={pattern}", "--benchmark_format=json"],
            env=os.environ | {"ROTORGAS_BENCH_SECONDS": str(options.seconds)},
            stdout=subprocess.PIPE, text=True, check=True).stdout
        return {case["name"].split("/iterations")[0]: case
                for case in json.loads(output)["benchmarks"]}

    def of(self, name: str, counter: str = RATE) -> float:
        return statistics.median(cases[name][counter] for cases in self.rounds)

    def ratio(self, name: str, base: str, counter: str = RATE, base_counter: str = RATE) -> float:
        return statistics.median(cases[name][counter] / cases[base][base_counter]
                                 for cases in self.rounds)


def gas(name: str) -> list[str]:
    _, kind, packing, bodies, _ = name.split("/")
    return [kind.replace("_", " "), packing, f"{int(bodies):,}"]


def setting(name: str) -> str:
    return name.split("=")[-1]


def on_one_thread(name: str) -> str:
    return name.rsplit("/", 1)[0] + "/threads=1"


def thousands(rate: float) -> str:
    return f"{rate / 1000:,.0f}"


def kernels(options: argparse.Namespace) -> None:
    found = Measurements(options, "^kernel/")
    table("Kernel | ns", ([name[7:], f"{found.of(name, 'cpu_time'):.0f}"] for name in found.names))


def plain(group: str) -> Callable[[argparse.Namespace], None]:
    def show(options: argparse.Namespace) -> None:
        found = Measurements(options, f"^{group}/")
        table("Gas | Packing | Bodies | Threads | Thousand impacts/s | Bytes a body",
              ([*gas(name), setting(name), thousands(found.of(name)),
                f"{found.of(name, 'bytes_per_body'):,.0f}"] for name in sorted(found.names)))
    return show


def scaling(options: argparse.Namespace) -> None:
    found = Measurements(options, "^scaling/")

    def row(name: str) -> list[str]:
        serial = name == on_one_thread(name)
        return [*gas(name), setting(name), thousands(found.of(name)),
                "" if serial else f"{found.of(name, 'speed_up'):.2f}",
                f"{found.of(name, 'relative_cost'):.2f}" if serial else "",
                f"{found.of(name, 'bytes_per_body'):,.0f}"]
    table("Gas | Packing | Bodies | Threads | Thousand impacts/s | Speed-up"
          " | Cost of an impact / at 4,000 | Bytes a body", map(row, found.names))


def projection(options: argparse.Namespace) -> None:
    found = Measurements(options, "^projection/|^scaling/.*/1000000/threads=1/")

    def row(name: str) -> list[str]:
        serial = on_one_thread(name).replace("projection", "scaling")
        return [*gas(name), setting(name), f"{found.ratio(name, name, 'work', 'span'):.0f}",
                f"{found.ratio(name, serial, 'projected_' + RATE):.1f}"]
    table("Gas | Packing | Bodies | Cores | Work / critical path | Projected speed-up",
          map(row, (name for name in found.names if name.startswith("projection"))))


def knobs(options: argparse.Namespace) -> None:
    found = Measurements(options, "^knobs/")
    counter = "automatic_over_this"

    def row(names: Iterable[str]) -> list[str]:
        best = min(names, key=lambda name: found.of(name, counter))
        return [*gas(best), best.split("/")[-1], f"{found.of(best, counter):.2f}"]
    table("Gas | Packing | Bodies | Best by hand | Automatic / best",
          (row(names) for _, names in itertools.groupby(found.names, gas)))


def output(options: argparse.Namespace) -> None:
    found = Measurements(options, "^output/")
    table("Gas | Packing | Bodies | Threads | Seconds | Cost of output",
          ([*gas(name), setting(name), f"{found.of(name, 'seconds_with_output'):.0f}",
            f"{found.ratio(name, name, 'seconds_with_output', 'seconds_without') - 1:.1%}"]
           for name in found.names))


def lammps(options: argparse.Namespace) -> None:
    if shutil.which("lmp") is None:
        print("LAMMPS is not installed; Debian's package is lammps.\n")
        return

    def row(packing: float) -> list[object]:
        settings = _lammps.tuned(packing)
        name = f"density/rotors/{packing}/4000/threads=1"
        ratios = [Measurements(options, name, 1).of(name, "time_per_second")
                  / _lammps.simulate(settings)[0] for _ in range(options.rounds)]
        return [*gas(name), settings.timestep, settings.skin, f"{statistics.median(ratios):.1f}"]
    table("Gas | Packing | Bodies | LAMMPS step | Skin | rotorgas / LAMMPS, in simulated time",
          map(row, (0.01, 0.05, 0.3)))


TABLES = {
    "density": (plain("density"), "Throughput from a thin gas to a dense one"),
    "scaling": (scaling, "Throughput by the number of bodies and of threads"),
    "lammps": (lammps, "Simulated time, beside a tuned run of LAMMPS"),
    "kernels": (kernels, "The time of each inner routine"),
    "projection": (projection, "The speed-up that many cores could give, from the critical path"),
    "cliffs": (plain("cliffs"), "Awkward gases, on one thread"),
    "knobs": (knobs, "The engine's automatic settings, against the best by hand"),
    "output": (output, "The cost of measuring and writing"),
    "memory": (plain("memory"), "The bytes that a body takes, in a whole run of a million"),
    "huge": (plain("huge"), "Ten million spheres")}


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    lines = {name: line for name, (_, line) in TABLES.items()}
    parser.epilog = f"The tables:\n{listing(lines)}\n\n{parser.epilog}"
    parser.add_argument("tables", nargs="*", default=["density", "scaling", "lammps"],
                        metavar="TABLE", help="the first three by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1.0, help="to time each case for")
    parser.add_argument("--program", default=ROOT / "build/rotorgas_bench")
    options = parser.parse_args(arguments)
    for name in set(options.tables) - set(TABLES):
        explain(parser.format_help(), f"There is no table called {name}.")
    if not Path(options.program).exists():
        parser.error(f"{options.program} is missing; scripts/setup --tests builds it")
    for name in options.tables:
        print(f"### {name.capitalize()}\n", flush=True)
        TABLES[name][0](options)
    return 0
