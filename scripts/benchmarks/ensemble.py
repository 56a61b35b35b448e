"""What ensembles of small gases cost. Each needs an otherwise idle machine.

million:  a million replicas of 32 spheres, 300 impacts each, and asking for them again.
points:   asking again for a sweep of 1,000 points.
overhead: the share of the time, on one thread, that is neither the engine's nor its measuring, for
          replicas of 100 rotors and 10^4 impacts; then for those that go on from them. It
          needs perf.
threads:  those replicas on two threads, against one thread and against two processes.
beside:   replicas of 128 rotors, against the build that --other names.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from running import PROGRAM, Ending, Failed, call, scratch


def config(shape: str, count: int, packing: float, length: float, replicas: int) -> str:
    return f"""
        box = {{packing_fraction = {packing}, boundary = "periodic"}}
        species.body = {{shape = "{shape}", count = {count}}}
        run.time = {length}
        ensemble.replicas = {replicas}
        """


def rotors(replicas: int) -> str:
    return config("rotor", 100, 0.2, 27, replicas)


def run(folder: Path, *options: object, program: Path = PROGRAM) -> Ending:
    shutil.rmtree(folder / "out", ignore_errors=True)
    return call(program, folder, "ensemble", "gas.toml", "-o", "out", *options).succeeded()


def run_and_ask_again(text: str) -> None:
    with scratch(text) as folder:
        ending = run(folder, "--quiet")
        sizes = [path.stat().st_size for path in (folder / "out").rglob("*") if path.is_file()]
        print(f"{ending.wall_seconds:.0f} s and {ending.peak_bytes / 1e6:.0f} MB of memory; "
              f"{len(sizes):,} files of {sum(sizes) / 1e9:.2f} GB")
        for command in ("analyze out", "report out --force", "ensemble gas.toml -o out"):
            seconds = statistics.median(
                call(PROGRAM, folder, *command.split()).succeeded().wall_seconds for _ in range(3))
            print(f"{command}: {seconds:.2f} s")


def overhead_of(folder: Path, output: str, *options: str) -> float:
    """Samples of the call stack tell where the time goes."""
    if not (perf := shutil.which("perf")):
        raise Failed("this needs perf, from Debian's linux-perf")
    call(Path(perf), folder, "record", "-F", 200, "--call-graph", "dwarf,32768", PROGRAM,
         "ensemble", "gas.toml", "-o", output, "--quiet", "--threads", 1, *options).succeeded()
    stacks = call(Path(perf), folder, "script", "-F", "ip,sym", "--no-inline").output.split("\n\n")
    stepping = re.compile(r"Runner::step|::Engine::|::Observables::|"
                          r"rotorgas::measure.*Batch::run_next", re.DOTALL)
    writing = re.compile(r"RunWriter::|Runner::saved_state")
    useful = sum(bool(stepping.search(stack)) and not writing.search(stack) for stack in stacks)
    return 1 - useful / sum(map(bool, stacks))


def overhead(replicas: int) -> None:
    with scratch(rotors(replicas)) as folder:
        print(f"from a random start {overhead_of(folder, 'first'):.1%}", flush=True)
        print(f"chained {overhead_of(folder, 'next', '--set', 'initial.from=first'):.1%}")


def two_processes(folder: Path, replicas: int) -> float:
    """The seconds of two that each run half of the replicas."""
    began = time.monotonic()
    jobs = [subprocess.Popen([PROGRAM, "ensemble", "gas.toml", "-o", f"half-{k}", "--quiet",
                              "--threads", "1", "--set", f"ensemble.replicas={replicas // 2}",
                              "--force"], cwd=folder) for k in range(2)]
    if any([job.wait() for job in jobs]):
        raise Failed("one of two processes failed")
    return time.monotonic() - began


def threads(replicas: int, rounds: int) -> None:
    with scratch(rotors(replicas)) as folder:
        times = [[*(run(folder, "--quiet", "--threads", count).wall_seconds for count in (1, 2)),
                  two_processes(folder, replicas)] for _ in range(rounds)]
    print(f"two threads: {statistics.median(one / two for one, two, _ in times):.2f} times one, "
          f"and {statistics.median(apart / two for _, two, apart in times):.2f} of two processes")


def beside(other: Path, replicas: int, rounds: int) -> None:
    for length in (10, 100):  # about 10^4 impacts and 10^5
        with scratch(config("rotor", 128, 0.3, length, replicas * 10 // length)) as folder:
            times = [[run(folder, "--quiet", "--threads", 1, program=program).wall_seconds
                      for program in (PROGRAM, other.resolve())] for _ in range(rounds)]
        ratio = statistics.median(theirs / ours for ours, theirs in times)
        print(f"{replicas * 10 // length} replicas of time {length}: {ratio:.2f} times as fast",
              flush=True)


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("what", choices=["million", "points", "overhead", "threads", "beside"])
    parser.add_argument("--replicas", type=int, help="in place of each one's own count")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--other", type=Path, help="the other build's program")
    options = parser.parse_args(arguments)
    if options.what == "million":
        run_and_ask_again(config("sphere", 32, 0.1, 10.85, options.replicas or 10**6))
    elif options.what == "points":
        run_and_ask_again(config("rotor", 32, 0.1, 20, options.replicas or 10)
                          + 'sweep."box.packing_fraction" = {from = 0.05, to = 0.3, count = 1000}')
    elif options.what == "overhead":
        overhead(options.replicas or 10000)
    elif options.what == "threads":
        threads(options.replicas or 4000, options.rounds)
    elif options.other is None:
        parser.error("beside needs --other")
    else:
        beside(options.other, options.replicas or 2000, options.rounds)
    return 0
