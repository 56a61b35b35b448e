"""Every estimate of generated gases, against a second route to it.

The gases run under default settings. It exits 1 unless 62 to 75% of the estimates lie within one
combined error and at most 1% beyond three, and no kind of estimate or of gas has over 4% beyond
three.
"""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from printing import verdict
from routes import tally
from routes.containers import generate_container
from routes.gases import generate
from routes.runs import Runner
from routes.trial import Trial, try_alone, try_routes
from running import PROGRAM


def parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    family = parser.add_mutually_exclusive_group()
    family.add_argument("--containers", action="store_true",
                        help="gases in round containers, or around a fixed body or an axle")
    family.add_argument("--withheld", action="store_true",
                        help="instead, require values for 95%% of the estimates of steady fluids "
                        "up to packing 0.4, after 3,000 mean free times with transport")
    parser.add_argument("--count", type=int, help="of gases: 300, or 60 with --withheld")
    parser.add_argument("--first", type=int, default=0, help="the first gas's seed")
    parser.add_argument("--jobs", type=int, default=1, help="gases to run at once")
    parser.add_argument("--walltime", type=float, default=20, metavar="SECONDS",
                        help="for one run; those that it stops are counted apart")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keeps the runs here, and only analyses those that are already there")
    parser.add_argument("--dump", type=Path, metavar="FILE",
                        help="writes a CSV row for each comparison, or each estimate of a fluid")
    parser.add_argument("--outliers", type=int, default=20, help="how many to list")
    return parser.parse_args(arguments)


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    options = parse(parser, arguments)
    folder = options.keep or Path(tempfile.mkdtemp(prefix="routes-"))
    runner = Runner(PROGRAM, folder, options.walltime)

    def attempt(seed: int) -> Trial:
        gas = generate_container(seed) if options.containers else generate(seed, options.withheld)
        trial = try_alone(runner, gas) if options.withheld else try_routes(runner, gas)
        # The configs stay in any case, since the report names them.
        for path in [] if options.keep else list(folder.glob(f"{seed}-*")):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.suffix != ".toml":
                path.unlink()
        return trial

    count = options.count or (60 if options.withheld else 300)
    with ThreadPoolExecutor(options.jobs) as pool:
        trials = list(pool.map(attempt, range(options.first, options.first + count)))
    if options.dump:
        (tally.dump_estimates if options.withheld else tally.dump_comparisons)(trials, options.dump)
    faults = (tally.judge_withholding(trials) if options.withheld
              else tally.judge_routes(trials, options.outliers))
    spent = os.times()
    print(f"\nIt took {spent.children_user + spent.children_system:.0f} s of processor time. "
          f"The configs are in {folder}.")
    return verdict(faults)
