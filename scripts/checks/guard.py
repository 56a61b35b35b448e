"""Inelastic gases under the automatic collapse guard, against the same with none.

The guard must change no gas that can do without it. Each gas runs from several seeds, by default
and with impact.contact_duration = 0. Its temperatures and pressure must agree to 0.3%, or within
3.5 standard errors of the seeds' differences. At least three seeds must finish without the guard.

With --baseline, it also times piles and chattering gases against another build of the program.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from printing import verdict
from running import PROGRAM, ROOT, call, scratch

FEWEST_SEEDS = 3  # that give a standard error worth the name
NEGLIGIBLE_CHANGE = 0.003
MOST_ERRORS = 3.5  # Student's t of eight seeds exceeds it one time in a hundred

SPHERE = 'shape = "sphere"'
ROTOR = 'shape = "rotor"'
ROUGH = 'impact.law = "rough"\nimpact.tangential_restitution = 0.2\nimpact.friction = 0.4\n'
NOISE = 'thermostat = {kind = "noise", strength = 0.1, rate = 10}\n'
FLOOR = 'boundary = ["periodic", "periodic", "wall"]'


def gas(box: str, body: str, count: int, restitution: float, time: float) -> str:
    return (f"box = {{{box}}}\nspecies.gas = {{{body}, count = {count}}}\n"
            f"impact.restitution = {restitution}\n"
            f"run = {{time = {time}, equilibration = {time / 5}}}\n")


def bulk(packing: float, shear: float = 1) -> str:
    return f'packing_fraction = {packing}, boundary = "periodic", shear_rate = {shear}'


def others(count: int, mass: float) -> str:
    return f"species.other = {{{SPHERE}, count = {count}, mass = {mass}}}\n"


def bed(body: str, count: int, restitution: float, amplitude: float, frequency: float) -> str:
    box = f"size = [5.0, 5.0, 30.0], {FLOOR}, gravity = [0, 0, -1]"
    return gas(box, body, count, restitution, 200) + (
        f"walls.z_low = {{amplitude = {amplitude}, frequency = {frequency}, "
        f"restitution = {restitution}}}\n")


def stall(name: str) -> str:
    return (ROOT / "tests/cases/stalls" / f"{name}.toml").read_text()


GASES = {
    "shear-0.5": gas(bulk(0.5), SPHERE, 256, 0.9, 40),
    "shear-0.55": gas(bulk(0.55), SPHERE, 256, 0.9, 25),
    "shear-0.58": gas(bulk(0.58), SPHERE, 256, 0.9, 15),
    "shear-lossy": gas(bulk(0.55), SPHERE, 128, 0.6, 30),
    "shear-rough": gas(bulk(0.53), SPHERE, 128, 0.9, 30) + ROUGH,
    "rotors": gas(bulk(0.55), ROTOR, 128, 0.8, 10),
    "rotors-rough": gas(bulk(0.45), ROTOR, 128, 0.7, 20) + ROUGH,
    "capsules": gas(bulk(0.2), 'shape = "capsule", length = 3.0', 100, 0.9, 20),
    "plane": gas("size = [16.0, 16.0], boundary = \"periodic\", shear_rate = 1", SPHERE, 240, 0.8,
                 50),
    "heavy": gas(bulk(0.1, 0), SPHERE, 200, 0.9, 100) + NOISE + others(1, 1e8),
    "light": gas(bulk(0.3), SPHERE, 128, 0.8, 80) + others(20, 1e-2),
    "very-light": gas(bulk(0.1), SPHERE, 128, 0.9, 100) + others(10, 1e-4),
    "hot-bath": gas(bulk(0.4, 0), SPHERE, 128, 0.7, 30)
    + "thermostat = {temperature = 1e4, rate = 0.01}\n",
    "bed": bed(SPHERE, 100, 0.85, 0.3, 0.5),
    "bed-rotors": bed(ROTOR, 50, 0.85, 0.3, 0.6),
    "bed-gentle": bed(SPHERE, 30, 0.9, 0.01, 3),
}

PILE = f"""
box = {{size = [7.0, 7.0, 12.0], {FLOOR}, gravity = [0, 0, -0.7]}}
species.rotor = {{{ROTOR}, count = 40, end_mass = [0.7, 0.4]}}
species.sphere = {{{SPHERE}, count = 30, mass = 2.0}}
impact.restitution = 0.5
walls.restitution = 0.5
initial.temperature = 0
run = {{time = 30, equilibration = 0}}
"""
COLLAPSES = {
    "pile": PILE,
    "pile-rough": PILE + ROUGH,
    "collapse": stall("collapse").replace("contact_duration = 0\n", ""),
    "sticky": (ROOT / "configs/sticky.toml").read_text(),
    **{name: stall(name)
       for name in ("chatter", "held-on-a-wall", "locked-between-ends", "sinking")},
}


def simulate(program: Path, config: str, *settings: str) -> dict[str, Any] | None:
    """The run's summary with its processor time, or None if the gas jams."""
    with scratch(config) as folder:
        ending = call(program, folder, "run", "gas.toml", "-o", "gas.h5md", "-q", "--threads", 1,
                      *(f"--set={setting}" for setting in settings))
        if ending.status != 0 and "jammed" in ending.message:
            return None
        ending.succeeded()
        summary = call(program, folder, "analyze", "gas.h5md", "--json").succeeded().output
    return {**json.loads(summary), "seconds": ending.seconds}


def finish(program: Path, config: str, seed: int) -> dict[str, Any]:
    return simulate(program, config, f"seed={seed}") or sys.exit(f"this gas jams:\n{config}")


def results(summary: dict[str, Any]) -> dict[str, float]:
    """Those that have a value."""
    found = {"P": summary.get("pressure")}
    for name, species in summary["species"].items():
        found[f"T {name}"] = species.get("translational_temperature")
    return {name: one["mean"] for name, one in found.items() if one and one.get("mean")}


def agrees(name: str, seeds: int) -> bool:
    runs = [(finish(PROGRAM, GASES[name], seed), off) for seed in range(1, seeds + 1)
            if (off := simulate(PROGRAM, GASES[name], f"seed={seed}", "impact.contact_duration=0"))]
    if len(runs) < FEWEST_SEEDS:
        print(f"{name:13} only {len(runs)} of {seeds} seeds finish with the guard off: FAILS")
        return False
    same = sum(on["state_hash"] == off["state_hash"] for on, off in runs)
    share = statistics.mean(on["guarded_share"] for on, _ in runs)
    line = f"{name:13} {same} of {len(runs)} identical, guarded {share:7.1e}"
    pairs = [(results(on), results(off)) for on, off in runs]
    good = True
    for key in sorted(set.intersection(*(set(on) & set(off) for on, off in pairs))):
        scale = statistics.mean(off[key] for _, off in pairs)
        changes = [(on[key] - off[key]) / scale for on, off in pairs]
        change, error = statistics.mean(changes), statistics.stdev(changes) / len(runs)**0.5
        good &= abs(change) <= max(NEGLIGIBLE_CHANGE, MOST_ERRORS * error)
        line += f", {key} {change:+.2%} ± {error:.2%}"
    print(line if good else f"{line}: FAILS", flush=True)
    return good


def keeps_pace(name: str, seeds: int, baseline: Path) -> bool:
    new, old = ([finish(program, COLLAPSES[name], seed) for seed in range(1, seeds + 1)]
                for program in (PROGRAM, baseline))

    def ratio(*keys: str) -> float:
        return float(sum(run[key] for run in new for key in keys)
                     / sum(run[key] for run in old for key in keys))

    good = ratio("seconds") <= 1.5
    print(f"{name:20} {ratio('impacts', 'wall_impacts'):.2f} times the impacts, "
          f"{ratio('seconds'):.2f} times the time{'' if good else ': FAILS'}", flush=True)
    return good


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("names", nargs="*", help="the gases to run; by default all")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--baseline", type=Path, help="the program to compare costs with")
    options = parser.parse_args(arguments)
    if options.seeds < FEWEST_SEEDS:
        parser.error(f"it takes at least {FEWEST_SEEDS} seeds")
    known = [*GASES, *(COLLAPSES if options.baseline else [])]
    if unknown := set(options.names) - set(known):
        parser.error(f"no gas is named {min(unknown)}; there are {', '.join(known)}")
    return verdict([name for name in options.names or known
                    if not (agrees(name, options.seeds) if name in GASES
                            else keeps_pace(name, options.seeds, options.baseline.resolve()))])
