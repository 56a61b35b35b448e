"""Runs that are killed, or whose writes fail, at random.

They cover the laws, the baths, sizes, a pressure, stages up to a jam, round containers, fixed
bodies, axles and several thread counts. Each resumed or extended run must equal the unbroken one in
every dataset.
"""

import argparse
import copy
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from generated import Table, toml_text
from preloading import preloadable
from result_files import differing
from running import PROGRAM, call, scratch

GAS = """
box = {{packing_fraction = 0.15, {box}}}
species.rotor = {{shape = "rotor", count = {count}{sizes}}}
species.sphere = {{shape = "sphere", count = {count}{sizes}}}
run.equilibration = {equilibration}
output = {{snapshot_interval = {snapshots}, sample_interval = {samples}}}
"""
WALLED = 'boundary = ["periodic", "wall", "periodic"]'
EVERYTHING = """
observe = {pair_distribution = true, correlations = true, profiles = true, impact_log = true}
"""
SIZES = ', size_spread = {kind = "uniform", width = 0.15}'


@dataclass
class Case:
    count: int  # of each species
    time: float  # with stages, about that of them all
    physics: str
    box: str = WALLED
    sizes: str = ""
    stages: list[Table] = field(default_factory=list)

    def whole(self) -> str:
        """The setting that gives the run its length."""
        return f"stage={toml_text(self.stages)}" if self.stages else f"run.time={self.time}"

    def part(self, dice: random.Random) -> str:
        """One that ends it on a sample, on a frame or on neither; or with a stage, or in one."""
        share = dice.choice([23 / 50, 7 / 13, dice.uniform(0.2, 0.9)])
        if not self.stages:
            return f"run.time={self.time * share}"
        stages = copy.deepcopy(self.stages[:dice.randint(1, len(self.stages))])
        if "time" in stages[-1] and (stages == self.stages or dice.random() < 0.5):
            stages[-1]["time"] *= share
        return f"stage={toml_text(stages[:-1] if stages == self.stages else stages)}"


# The last gas has frames large enough to be streamed to disk and joined as raw chunks.
CASES = [
    Case(150, 60.0, 'impact.law = "smooth"'),
    Case(100, 30.0, 'impact = {law = "rough", friction = 0.4}\nwalls.temperature = 2'
         + EVERYTHING),
    Case(150, 60.0, 'impact.restitution = 0.7\nthermostat = {temperature = 1, rate = 0.5}'),
    Case(150, 200.0, 'impact = {law = "sticky", stickiness = 0.3, restitution = 0.6}'),
    Case(100, 30.0, 'thermostat.temperature = 2\nwalls.law = "rough"' + EVERYTHING),
    Case(100, 30.0, 'impact.restitution = 0.8\nwalls.y_low = {amplitude = 0.2, frequency = 1.0}\n'
         'thermostat = {kind = "noise", strength = 0.1, rate = 1.0}' + EVERYTHING,
         WALLED + ", gravity = [0.0, -0.5, 0.0]"),
    Case(100, 30.0, 'impact.restitution = 0.8' + EVERYTHING,
         'boundary = "periodic", shear_rate = 0.5'),
    Case(100, 30.0, 'impact = {restitution = 0.8, restitution_speed = 1.0}\n'
         'thermostat = {temperature = 1, rate = 1, species = ["sphere"]}' + EVERYTHING,
         'boundary = "periodic", pressure = 0.6', SIZES),
    Case(100, 30.0, 'impact.restitution = 0.9\nwalls.y_low = {amplitude = 0.2, frequency = 0.7}'
         + EVERYTHING, WALLED + ", gravity = [0.0, -0.5, 0.0]", stages=[
             {"time": 7.0}, {"time": 6.0, "set": {"walls.y_low.amplitude": 0.0}},
             {"compress": {"rate": 0.02, "packing_fraction": 0.25}, "temperature": 1.0},
             {"time": 6.0, "set": {"thermostat.temperature": 2.0}}]),
    Case(20, 30.0, EVERYTHING, 'boundary = "periodic"', SIZES, stages=[
            {"time": 5.0}, {"time": 10.0, "set": {"box.pressure": 1.0}},
            {"compress": {"rate": 0.03, "compressibility": 1e4},
             "set": {"box.pressure": "none"}}]),
    Case(100, 30.0, EVERYTHING, 'container = "sphere"', stages=[
        {"time": 8.0}, {"compress": {"rate": 0.02, "packing_fraction": 0.22}},
        {"time": 8.0, "set": {"walls.side.law": "rough", "walls.side.angular_velocity": 0.2}}]),
    Case(100, 30.0, 'impact = {law = "rough", restitution = 0.9}\n'
         'walls.z_low = {amplitude = 0.2, frequency = 1.0}\n'
         'species.post = {shape = "sphere", count = 10, fixed = true}\n'
         'species.vane = {shape = "capsule", count = 2, length = 2, axle = [0, 1, 2]}' + EVERYTHING,
         'container = "cylinder", gravity = [0.0, 0.0, -0.5]'),
    Case(100, 30.0, 'impact.restitution = 0.9\n'
         'species.stirrer = {shape = "capsule", length = 3, fixed = true}\n'
         'body = [{species = "stirrer", position = [1, 5, 5], axis = [1, 0, 0.2], '
         'angular_velocity = [0, 0, 2]}]' + EVERYTHING, stages=[
             {"time": 14.0}, {"time": 16.0, "set": {"thermostat.temperature": 2.0}}]),
    Case(3000, 2.0, 'impact.restitution = 0.9')]


class Trial:
    """One config, with its unbroken run."""

    def __init__(self, folder: Path, case: Case, dice: random.Random,
                 mock: dict[str, str]) -> None:
        self.case = case
        self.folder = folder
        self.dice = dice
        self.mock = mock
        self.output = folder / "broken.h5md"
        (folder / "gas.toml").write_text(GAS.format(
            box=case.box, count=case.count, sizes=case.sizes,
            equilibration=case.time / (30 if case.stages else 10),
            snapshots=case.time / 13, samples=case.time / 50) + case.physics)
        self.seconds = call(PROGRAM, folder, "run", "gas.toml", "-o", "unbroken.h5md", "--force",
                            "-q", "--threads", 1, "--set", "run.tiles=1",
                            "--set", case.whole()).succeeded().wall_seconds
        self.calls = int(re.findall(r"calls (\d+)", self.attempt(case.whole(), None)[1])[0])
        self.output.unlink()

    def attempt(self, end: str, fault: str | None) -> tuple[int, str]:
        """Resumes the run with a fault; returns its exit status and its messages."""
        environment = os.environ | self.mock
        if fault in ("kill", "full", "once"):
            environment.update(FAULT=fault, FAULT_AT=str(self.dice.randint(1, self.calls * 3 // 4)))
        process = subprocess.Popen(
            [str(PROGRAM), "run", "gas.toml", "-o", self.output.name, "--resume", "--quiet",
             "--threads", str(self.dice.randint(1, 4)), "--set", end,
             "--set", f"run.tiles={self.dice.choice((1, 4, 8))}",
             "--set", f"output.checkpoint_seconds={self.seconds / 12}"],
            cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True)
        if fault == "timed kill":
            time.sleep(self.dice.uniform(0, self.seconds))
            process.kill()
        messages = process.communicate()[1]
        return process.returncode, messages

    def finish(self, end: str, wanted: Counter[str], seen: Counter[str]) -> None:
        """Resumes, with faults while more are wanted, until the run is done."""
        while True:
            kind = self.dice.choice([*(wanted - seen).elements()] or ["nothing"])
            fault = self.dice.choice({"kills": ["kill", "timed kill"], "failures": ["full", "once"],
                                      "nothing": ["none"]}[kind])
            status, messages = self.attempt(end, fault)
            if status == 0:
                return
            cause = {"full": "No space left on device", "once": "Input/output error"}.get(fault)
            if not (status == 1 and cause in messages if cause else status == -signal.SIGKILL):
                sys.exit(f"after the fault '{fault}' the exit status is {status}:\n{messages}")
            seen[kind] += 1

    def play(self, wanted: Counter[str], seen: Counter[str]) -> None:
        if self.dice.random() < 0.5:
            self.finish(self.case.part(self.dice), wanted, seen)
            seen["extensions"] += 1
        self.finish(self.case.whole(), wanted, seen)
        seen["runs"] += 1
        if names := differing(self.folder / "unbroken.h5md", self.output, "tiles"):
            sys.exit(f"{self.case}\ndiffers in {', '.join(names)}")
        self.output.unlink()
        if litter := list(self.folder.glob("broken*")):
            sys.exit(f"a finished run left {litter}")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--failures", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    dice = random.Random(options.seed)
    seen: Counter[str] = Counter()
    with scratch() as folder:
        mock = preloadable("faulty_disk", folder)
        for number, case in enumerate(CASES, 1):
            wanted = Counter(kills=-(-options.kills * number // len(CASES)),
                             failures=-(-options.failures * number // len(CASES)))
            trial = Trial(folder, case, dice, mock)
            trial.play(wanted, seen)
            while wanted - seen:
                trial.play(wanted, seen)
    print(f"{seen['kills']} kills and {seen['failures']} failed writes in {seen['runs']} runs, "
          f"{seen['extensions']} of them extended: each equals the unbroken run.")
    return 0
