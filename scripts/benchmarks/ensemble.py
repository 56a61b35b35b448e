"""How an ensemble uses the machine: its threads, or its set-up and files.

threads:  200 replicas of 500 rotors on one thread and on several, in interleaved rounds. It needs
          an otherwise idle machine.
overhead: 10,000 replicas of 100 bodies and about 10^4 impacts each. Set-up and files cost at most
          as much as the same ensemble run for a billionth of the time, with as many samples.
"""

import argparse
import statistics

from running import PROGRAM, Ending, call, scratch

CONFIG = """
box = {{packing_fraction = 0.2, boundary = "periodic"}}
species.body = {{shape = "{shape}", count = {count}}}
run.time = {time}
ensemble.replicas = {replicas}
"""


def measure(threads: int, **values: object) -> Ending:
    with scratch(CONFIG.format(**values)) as folder:
        return call(PROGRAM, folder, "ensemble", "gas.toml", "-o", "out", "--quiet", "--threads",
                    threads).succeeded()


def scaling(threads: int, rounds: int) -> None:
    ratios = []
    for _ in range(rounds):
        one, many = (measure(count, shape="rotor", count=500, time=10, replicas=200).wall_seconds
                     for count in (1, threads))
        ratios.append(one / many)
        print(f"1 thread {one:.2f} s, {threads} threads {many:.2f} s", flush=True)
    print(f"median speed-up {statistics.median(ratios):.2f}")


def overhead(shape: str, replicas: int) -> None:
    duration = {"rotor": 27, "sphere": 42}[shape]
    tenth, whole, empty = (measure(1, shape=shape, count=100, time=end, replicas=count)
                           for end, count in [(duration, replicas // 10), (duration, replicas),
                                              (duration * 1e-9, replicas)])
    print(f"{replicas} replicas of 100 {shape}s: {whole.seconds:.1f} CPU s, of which set-up and "
          f"files take at most {empty.seconds:.1f} s, or {empty.seconds / whole.seconds:.1%} "
          f"({empty.wall_seconds / whole.wall_seconds:.1%} by the clock)\n"
          f"peak memory {whole.peak_bytes / 1e6:.0f} MB, and {tenth.peak_bytes / 1e6:.0f} MB for a "
          "tenth of them")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("what", choices=["threads", "overhead"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--shape", choices=["rotor", "sphere"], default="rotor")
    parser.add_argument("--replicas", type=int, default=10000)
    options = parser.parse_args(arguments)
    if options.what == "threads":
        scaling(options.threads, options.rounds)
    else:
        overhead(options.shape, options.replicas)
    return 0
