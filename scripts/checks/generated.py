"""Overlap, energy, bits and cost, in a thousand generated configs.

Each config must finish or stop with a true reason, and nine in ten must finish. One that finishes
must keep its bodies apart, balance its energy, and give the same bits on other threads and after a
resume. An event may cost ten times one among plain rotors of the same density, for every two
spheres of the gas's largest body. Every tenth is also run as an ensemble, which must give the same
bits in packs as in run files.
"""

import argparse
import copy
import functools
import json
import math
from collections import Counter
from pathlib import Path

from generated import Case, Table, config_text, generate
from generated_containers import CONTAINER_STEPS
from generated_stages import ALL_STEPS
from generated_trials import Trial, lengthen, most_stopped, run, try_case, try_packs
from printing import verdict
from running import PROGRAM, scratch

# A feature may slow an event, but not by an order of magnitude: a study planned from the rates of
# plain rotors would then be out of reach. A body of more spheres has that many more to search.
MOST_COST_FOR_TWO_SPHERES = 10


def most_cost(config: Table) -> float:
    spheres = max(len(kind.get("spheres", [])) for kind in config["species"].values())
    return MOST_COST_FOR_TWO_SPHERES * max(1, spheres / 2)


def idle_seconds(folder: Path, case: Case, *settings: str) -> float:
    """Of the case with next to no events: its placement, stages, samples and frames."""
    idle = copy.deepcopy(case)
    for number, stage in enumerate(idle.config.get("stage", [])):
        if stage.pop("compress", None):
            idle.shares[number] = 1
    time = 1e-6 * case.time
    idle.set_time(time)
    idle.table("output").update(sample_interval=time / 8, snapshot_interval=time / 2)
    (folder / "idle.toml").write_text(config_text(idle.config))
    return run(PROGRAM, folder, "idle", 1, *settings, config="idle.toml").seconds


@functools.cache
def plain_event_seconds(octave: int, bodies: int) -> float:
    """For elastic rotors in a periodic box, at a packing of 2 to the `octave`."""
    case = Case(0)
    case.config.update(box={"packing_fraction": min(2.0**octave, 0.45), "boundary": "periodic"},
                       species={"rotor": {"shape": "rotor", "count": max(bodies, 20)}})
    case.set_time(1.0)
    with scratch() as folder:
        lengthen(PROGRAM, folder, case, 100000)
        whole = run(PROGRAM, folder, "whole", 1)
        impacts: int = json.loads(whole.output)["impacts"]
        return (whole.seconds - idle_seconds(folder, case)) / impacts


def relative_cost(trial: Trial, case: Case, folder: Path, events: int) -> float:
    # A gas that soon freezes is charged as if it had had a tenth of the events.
    plain = max(trial.events, events / 10) * plain_event_seconds(
        round(math.log2(trial.packing)), 2**round(math.log2(trial.bodies)))
    if trial.seconds <= 5 * plain:
        return trial.seconds / plain
    # Take off what is not its events. The noise in the time of a few slow samples would swamp them.
    quick = ["--set=observe.pair_distribution=false", "--set=observe.structure=false"]
    seconds = run(PROGRAM, folder, "quick", 1, *quick).seconds
    return (seconds - idle_seconds(folder, case, *quick)) / plain


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--events", type=int, default=20000, help="about how many in each run")
    parser.add_argument("--containers", action="store_true",
                        help="configs that each have a round container, fixed bodies or an axle")
    options = parser.parse_args(arguments)
    steps = CONTAINER_STEPS if options.containers else ALL_STEPS
    if options.count < 1:
        parser.error("the count must be at least 1")
    endings: Counter[str] = Counter()
    faults = []
    deepest = dearest = 0.0
    for seed in range(options.first, options.first + options.count):
        with scratch() as folder:
            try:
                case = generate(seed, steps)
                trial = try_case(PROGRAM, folder, case, options.events)
                endings[trial.reason or "finished"] += 1
                deepest = max(deepest, trial.overlap)
                if not trial.reason:
                    cost = relative_cost(trial, case, folder, options.events)
                    dearest, most = max(dearest, cost), most_cost(case.config)
                    assert cost <= most, f"an event costs {cost:.1f} plain ones, over {most:g}"
                if seed % 10 == 0:
                    with scratch() as another:
                        try_packs(PROGRAM, another, generate(seed, steps))
            except AssertionError as failure:
                faults.append(f"seed {seed}: {failure}")
                print(f"{faults[-1]}\n{(folder / 'case.toml').read_text()}", flush=True)
    print(", ".join(f"{count} {ending}" for ending, count in endings.most_common()))
    print(f"deepest overlap {deepest:.2g}; the most expensive event cost {dearest:.1f} plain ones")
    if (stopped := options.count - endings["finished"]) > most_stopped(options.count):
        faults.append(f"{stopped} of {options.count} did not finish, where "
                      f"{most_stopped(options.count)} may stop")
    return verdict(faults)
