"""Runs one generated config under caps, and checks the promises that hold for every gas."""

import copy
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import running
from generated import Case, config_text
from generated_stages import compressing_time, cut_short
from result_files import differing
from running import Ending

MOST_SECONDS = 30  # of processor time, for one command
MOST_BYTES = 1 << 30
# What a run may rightly end in, by exit status. The reason must be one that the case can have.
REFUSALS = {2: "cannot place|cannot be placed|cannot fit",
            1: "runaway heating|jammed|collapse|own image"}
# The generator means its configs to run, and draws some features for only one case in ten. If
# more than that share could stop, a whole feature could be refused unnoticed.
STOPPED_ONE_IN = 10


@dataclass
class Trial:
    reason: str = ""  # why the run stopped, if it did
    events: int = 0
    seconds: float = 0
    overlap: float = 0
    packing: float = 0
    bodies: int = 0


def most_stopped(cases: int) -> int:
    """How many may stop with a true reason. It rounds up, so that a lone case can be replayed."""
    return math.ceil(cases / STOPPED_ONE_IN)


def call(program: Path, folder: Path, *arguments: object) -> Ending:
    ending = running.call(program, folder, *arguments, most_seconds=MOST_SECONDS)
    assert ending.status >= 0, f"killed by signal {-ending.status}"
    assert ending.peak_bytes < MOST_BYTES, f"it took {ending.peak_bytes} bytes"
    return ending


def run(program: Path, folder: Path, name: str, threads: int, *options: object,
        config: str = "case.toml") -> Ending:
    return call(program, folder, "run", config, "-o", f"{name}.h5md", "--json", "--quiet",
                "--threads", threads, *options)


def set_time(folder: Path, case: Case, time: float, config: str = "case.toml") -> None:
    case.set_time(time)
    whole = time + compressing_time(case)
    case.table("output").update(snapshot_interval=whole / 2, sample_interval=whole / 8)
    (folder / config).write_text(config_text(case.config))


def events_of(summary: dict[str, Any]) -> int:
    return int(summary["impacts"] + summary["wall_impacts"] + summary["kicks"])


def foreseen_impacts(checked: Ending) -> float | None:
    estimate = re.search(r"# impacts +about ([\d.e+-]+)", checked.output)
    return float(estimate[1]) if estimate else None


def compressing_impacts(program: Path, folder: Path, case: Case) -> float:
    """Those that no choice of the time can change."""
    if not compressing_time(case):
        return 0
    set_time(folder, copy.deepcopy(case), 1e-9 * case.time, "brief.toml")
    return foreseen_impacts(call(program, folder, "check", "brief.toml")) or 0


def lengthen(program: Path, folder: Path, case: Case, events: int) -> Ending:
    """Saves the case, with a run long enough for about `events` unless the gas cools."""
    config = folder / "case.toml"
    config.write_text(config_text(case.config))
    fixed = compressing_impacts(program, folder, case)
    for attempt in range(8):
        checked = call(program, folder, "check", config)
        if (estimate := foreseen_impacts(checked)) is None:
            set_time(folder, case, case.time)
            break
        # The estimate has two digits, so beside a compression's impacts a few are not seen.
        share = min(max(events, fixed / 4) / max(estimate - fixed, fixed / 20, 1e-9), 1e5)
        if attempt > 0 and share > 1 / 3:
            break
        # In a gas that heats, impacts grow faster than the time.
        set_time(folder, case, case.time * (share if attempt == 0 else share**0.5))
    return checked


def shorten_by_trial(program: Path, folder: Path, case: Case, events: int) -> None:
    """Ends the case once it has had 20 times `events`, as a pile or a sticky gas soon may."""
    whole_time = case.time
    for halvings in range(6, 0, -1):
        set_time(folder, case, whole_time / 2**halvings)
        pilot = run(program, folder, f"pilot-{halvings}", 1)
        if pilot.status != 0 or events_of(json.loads(pilot.output)) > 20 * events:
            return
    set_time(folder, case, whole_time)


def true_reason(case: Case, ending: Ending) -> str:
    reason = re.search(REFUSALS.get(ending.status, "$^"), ending.message)
    assert reason, f"exit status {ending.status}: {ending.message}"
    text = config_text(case.config)
    # Shear, or a sliding wall, wedges bodies in a box that is hardly wider than they are.
    dragged = "shear_rate" in text or "velocity = " in text
    crowded = case.packing > 0.25 or "packing_fraction" in text or (dragged and case.bodies <= 20)
    # Nothing gives way between an axle and a wall that shakes, or under a stirrer's arm.
    crushed = ("axle" in text and "amplitude" in text) or "stirrer" in text
    possible = {"runaway heating": '"sticky"' in text,
                "collapse": "restitution" in text,
                "jammed": crowded or crushed or ("pressure" in text and "restitution" in text),
                "own image": "pressure" in text}.get(reason[0], crowded)
    assert possible, f"a false reason: {ending.message}"
    return reason[0]


def try_case(program: Path, folder: Path, case: Case, events: int) -> Trial:
    """Fails an assertion if a promise is broken. The config is left as case.toml in `folder`."""
    checked = lengthen(program, folder, case, events)
    if checked.status == 0 and "cannot tell" in checked.output:
        shorten_by_trial(program, folder, case, events)
    whole = run(program, folder, "whole", 1) if checked.status == 0 else checked
    if whole.status != 0:
        return Trial(true_reason(case, whole))
    summary: dict[str, Any] = json.loads(whole.output)
    assert summary["deepest_overlap"] <= 1e-9, f"an overlap of {summary['deepest_overlap']}"
    assert len(summary.get("stages", [])) == len(case.config.get("stage", [])), "a stage is missing"
    # The books are relative to the first energy, and round off with all that has passed through.
    turnover = abs(summary["supplied"]) / (case.bodies * case.unit(2, 1, -2))
    assert summary["energy_drift"] <= 1e-9 * max(1, turnover), f"drift {summary['energy_drift']}"

    # The first half on other threads and tiles, and the rest after a resume.
    (folder / "half.toml").write_text(config_text(cut_short(case)))
    tiles = f"--set=run.tiles={2 + case.config['seed'] % 7}"
    half = run(program, folder, "parts", 2, tiles, config="half.toml")
    rest = run(program, folder, "parts", 3, "--resume") if half.status == 0 else half
    assert rest.status == 0, rest.message
    again = json.loads(rest.output)
    for key in summary.keys() - {"wall_seconds", "impacts_per_second"}:
        assert again[key] == summary[key], f"{key} differs on other threads, or after a resume"
    # A last compression cannot be cut short, so the file may keep the config that has the tiles.
    last_stage = case.config.get("stage", [{}])[-1]
    names = [name for name in differing(folder / "whole.h5md", folder / "parts.h5md")
             if name != "parameters/config" or "compress" not in last_stage]
    assert not names, f"{', '.join(names[:5])} differ on other threads, or after a resume"
    return Trial("", events_of(summary), whole.seconds, summary["deepest_overlap"],
                 summary["packing_fraction"], summary["bodies"])


def try_packs(program: Path, folder: Path, case: Case) -> int:
    """Fails an assertion unless packs give what run files do. Returns the finished replicas."""
    for key in ("target", "max_time"):
        case.table("run").pop(key, None)
    for stage in case.config.get("stage", []):
        if keys := stage.get("compress"):  # each replica has to make it
            keys.update(rate=0.2, **{"compressibility": 400} if "compressibility" in keys else {})
    checked = lengthen(program, folder, case, 200)
    if checked.status != 0:
        return 0
    if "cannot tell" in checked.output:
        shorten_by_trial(program, folder, case, 50)
    time = case.time
    last = 130  # of a batch of two, after a whole one

    def results(name: str, run_files: object) -> list[Any]:
        ending = call(program, folder, "ensemble", "case.toml", "-o", name, "--quiet", "--threads",
                      1, f"--set=ensemble={{replicas = {last + 1}, run_files = {run_files}}}")
        spans: list[list[object]] = [[], ["--from", 0.26 * time, "--until", 0.9 * time]]
        return [ending.status, *(call(program, folder, "analyze", name, kind, *span).output
                                 for kind in ("--json", "--curves") for span in spans)]

    packed, plain = results("packed", 0), results("plain", '"all"')
    assert packed == plain, "packs give other averages than run files"
    point, = json.loads(packed[1])["points"]
    if last not in [entry["replica"] for entry in point["failed"]]:
        copy = call(program, folder, "copy", "packed", "--replica", last, "-o", "copy.h5md")
        assert copy.status == 0, copy.message
        file, = folder.glob(f"plain/runs/*/replica-{last:06}.h5md")
        assert not differing(folder / "copy.h5md", file), "a copy differs from the run file"
    return int(point["replicas"])
