"""Packed ensembles that are killed at random times.

Each is run again and again, as shards or whole and on any threads, until it ends. Its averages,
its files and every dataset of its packs must equal those of an unbroken one. A quarter of the
kills go to an experiment of many sizes, at a pressure and then up to a jam, and a quarter to a vane
among posts in a cylinder. Then a long ensemble with the default checkpoint_seconds is killed, and
no kill may cost over a minute's work.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from printing import verdict
from result_files import differing
from running import PROGRAM, call, scratch

# With 100 bodies a pack has 2,048 replicas.
GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.ball = {shape = "sphere", count = 50}
species.rotor = {shape = "rotor", count = 50}
run.time = 1.5
ensemble = {replicas = 4500, run_files = 20}
"""
EXPERIMENT = """
box = {packing_fraction = 0.3, boundary = "periodic", pressure = 3.0}
species.ball = {shape = "sphere", count = 24, size_spread = {kind = "uniform", width = 0.1}}
stage = [{time = 2.0},
         {set = {"box.pressure" = "none"}, compress = {rate = 0.1, compressibility = 500}}]
ensemble = {replicas = 400, run_files = 5}
"""
CONTAINER = """
box = {size = [7, 7, 5], container = "cylinder"}
species.ball = {shape = "sphere", count = 40}
species.post = {shape = "sphere", count = 4, fixed = true}
species.vane = {shape = "rotor", count = 1, axle = [0, 0, 1]}
walls.side = {law = "rough", temperature = 1.0, angular_velocity = 0.3}
run.time = 6.0
ensemble = {replicas = 1500, run_files = 5}
"""
COMMAND = ["ensemble", "gas.toml", "--quiet"]


def is_killed(folder: Path, seconds: float, *options: object) -> bool:
    """Runs the ensemble into "broken", for so long at most."""
    try:
        subprocess.run([PROGRAM, *COMMAND, "-o", "broken", *map(str, options)], cwd=folder,
                       timeout=seconds, check=True, capture_output=True)
    except subprocess.TimeoutExpired:
        return True
    except subprocess.CalledProcessError as failure:
        sys.exit(f"the exit status is {failure.returncode}:\n{failure.stderr.decode()}")
    return False


def differences(reference: Path, folder: Path) -> list[str]:
    # A killed shard's lock is empty, and stays until that same share is run again.
    names = [{path.relative_to(one) for path in one.rglob("*") if not path.match("shard-*.lock")}
             for one in (reference, folder)]
    if names[0] != names[1]:
        return [f"only one has {name}" for name in sorted(names[0] ^ names[1])]
    return [f"{name} differs in {dataset}" for name in sorted(names[0]) if name.suffix == ".h5"
            for dataset in differing(reference / name, folder / name)]


def play(folder: Path, kills: int, dice: random.Random) -> list[str]:
    seconds = call(PROGRAM, folder, *COMMAND, "-o", "unbroken").succeeded().wall_seconds
    done = ensembles = 0
    while done < kills:
        while done < kills:
            shard = dice.choice(["0/1", "0/1", "0/2", "1/2", "2/3"])
            often = seconds * dice.choice([0.0001, 0.03, 0.1, 10])
            killed = is_killed(folder, dice.uniform(0, seconds), "--shard", shard, "--threads",
                               dice.randint(1, 3), "--set", f"output.checkpoint_seconds={often}")
            done += killed
            if not killed and shard == "0/1":
                break
        call(PROGRAM, folder, *COMMAND, "-o", "broken").succeeded()
        if faults := differences(folder / "unbroken", folder / "broken"):
            return faults
        shutil.rmtree(folder / "broken")
        ensembles += 1
    print(f"{done} kills in {ensembles} ensembles: each equals the unbroken one.")
    return []


def lost_seconds(folder: Path, dice: random.Random) -> float:
    """Of one thread, going by the pace of a run that is stopped in good order."""
    options = ["--threads", 1, "--set", "run.time=30", "--set", "ensemble.replicas=100000"]

    def finished() -> int:
        summary = json.loads(call(PROGRAM, folder, "analyze", "broken", "--json").output)
        return int(summary["points"][0]["replicas"])

    def stopped_after(seconds: float) -> tuple[float, int]:
        ending = call(PROGRAM, folder, *COMMAND, "-o", "broken", *options, "--walltime", seconds)
        return ending.wall_seconds, finished()

    _, first = stopped_after(5)  # the run files and the smallest batches set another pace
    stretch, before = stopped_after(20)
    seconds = dice.uniform(30, 90)
    is_killed(folder, seconds, *options)
    lost = seconds - (finished() - before) * stretch / (before - first)
    shutil.rmtree(folder / "broken")
    print(f"A kill after {seconds:.0f} s cost {lost:.0f} s of work.")
    return lost


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--long-kills", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    dice = random.Random(options.seed)
    faults = []
    for config in (EXPERIMENT, CONTAINER):
        with scratch(config) as folder:
            faults += play(folder, options.kills // 4, dice)
    with scratch(GAS) as folder:
        faults += play(folder, options.kills - 2 * (options.kills // 4), dice)
        if not faults and any([lost_seconds(folder, dice) > 60 for _ in range(options.long_kills)]):
            faults.append("a kill cost over a minute's work")
    return verdict(faults)
