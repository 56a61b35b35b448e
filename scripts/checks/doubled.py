"""Runs and ensembles that are started twice at once, without locks.

The locks are mocked to exclude nobody. Each result must equal that of a single job, at most after
one more invocation.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from preloading import preloadable
from result_files import differing
from running import PROGRAM, call, scratch

GAS = """
box = {packing_fraction = 0.15, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 100}
run.time = 40
output = {snapshot_interval = 0.4, sample_interval = 0.5}
ensemble.replicas = 3
"""


class Trials:
    """Jobs of one command, each compared with one that ran alone."""

    def __init__(self, folder: Path, command: str, dice: random.Random,
                 mock: dict[str, str]) -> None:
        self.folder = folder
        self.dice = dice
        self.mock = mock
        self.command = [command, "gas.toml", "--quiet", "--threads", "1",
                        *(["--resume"] if command == "run" else [])]
        self.result = "" if command == "run" else "ensemble.h5"
        self.seen: Counter[str] = Counter()
        self.seconds = self.finish(f"{command}-alone")
        self.alone = folder / f"{command}-alone" / self.result

    def finish(self, output: str, *options: str) -> float:
        """Returns the time that it took."""
        ending = call(PROGRAM, self.folder, *self.command, "-o", output, *options)
        return ending.succeeded().wall_seconds

    def start(self) -> "subprocess.Popen[str]":
        environment = dict(os.environ, **self.mock, LOCKS=self.dice.choice(["idle", "none"]))
        often = f"output.checkpoint_seconds={self.dice.choice([0.002, 0.005, 0.02])}"
        return subprocess.Popen([PROGRAM, *self.command, "-o", "work/doubled", "--set", often],
                                cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True)

    def is_right(self) -> bool:
        result = self.folder / "work/doubled" / self.result
        return result.exists() and not differing(self.alone, result)

    def play(self) -> None:
        if self.dice.random() < 0.3:
            self.finish("work/doubled", "--set", "run.time=13")
            self.seen["extended"] += 1
        jobs = [self.start()]
        time.sleep(self.dice.choice([0, self.dice.uniform(0, self.seconds)]))
        jobs.append(self.start())
        if killed := self.dice.random() < 0.2:
            time.sleep(self.dice.uniform(0, self.seconds))
            self.dice.choice(jobs).kill()
            self.seen["with a kill"] += 1
        messages = "".join(job.communicate()[1] for job in jobs)
        statuses = {job.returncode for job in jobs}
        if not statuses <= {0, 2, 75, -9 if killed else 0}:
            sys.exit(f"the jobs exit with {statuses}:\n{messages}")
        if not self.is_right():
            if 0 in statuses:
                sys.exit(f"a job succeeded, with a wrong result:\n{messages}")
            self.seen["needed one more"] += 1
        self.finish("work/doubled")
        if not self.is_right():
            sys.exit(f"the result is wrong after one more invocation:\n{messages}")
        shutil.rmtree(self.folder / "work")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--ensembles", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    with scratch(GAS) as folder:
        mock = preloadable("cluster_mock", folder)
        for command, count in [("run", options.runs), ("ensemble", options.ensembles)]:
            trials = Trials(folder, command, random.Random(options.seed), mock)
            for _ in range(count):
                trials.play()
            print(f"{count} doubled {command}s equal a single one: {dict(trials.seen)}")
    return 0
