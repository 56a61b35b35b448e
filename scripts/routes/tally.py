"""Counts how far apart the routes lie, and how much is withheld, and judges both."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import binom

from routes.estimates import kind_of
from routes.trial import Comparison, Trial

# What normal errors give if they are stated 12% too small, or 15% too large.
WITHIN_ONE = (0.62, 0.75)
# Likewise if 14% too small, or if they are right but have only 14 degrees of freedom.
BEYOND_THREE = 0.01
# Likewise if they are a third too small.
BEYOND_THREE_OF_A_KIND = 0.04
FEW = 200  # comparisons, under which a kind gets an allowance for chance
GIVEN_IN_FLUIDS = 0.95

Grouping = Callable[[Comparison], Iterable[str]]
GROUPINGS: dict[str, Grouping] = {"Kind of estimate": lambda one: [one.kind],
                                  "Kind of gas": lambda one: one.gas.tags,
                                  "Route": lambda one: [one.route]}


@dataclass
class Tally:
    """Exact estimates are in no count."""

    compared: int = 0
    within_one: int = 0
    beyond_three: int = 0
    withheld: int = 0  # by either route

    @staticmethod
    def of(comparisons: list[Comparison]) -> "Tally":
        distances = [abs(one.distance) for one in comparisons if one.state == "compared"]
        return Tally(len(distances), sum(distance <= 1 for distance in distances),
                     sum(not distance <= 3 for distance in distances),
                     sum(one.state == "withheld" for one in comparisons))

    def row(self, name: str, remark: str = "") -> str:
        return (f"{name:<28}{self.compared:>9}{share(self.within_one, self.compared):>10}"
                f"{share(self.beyond_three, self.compared):>10}"
                f"{share(self.withheld, self.withheld + self.compared):>10}  {remark}").rstrip()


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def most_by_chance(count: int, probability: float, risk: float) -> int:
    """The number of hits in `count` independent trials that is exceeded with at most `risk`."""
    return int(binom.ppf(1 - risk, count, probability))


def comparisons_of(trials: list[Trial]) -> list[Comparison]:
    return [one for trial in trials for one in trial.comparisons]


def describe(one: Comparison) -> str:
    digits = 12 if one.state == "exact" else 5
    first, second = (f"{estimate.mean:.{digits}g} ± {estimate.error:.2g}"
                     for estimate in (one.first, one.second))
    return f"{one.distance:+8.3g}  {one.name}: {first} and {second}  {one.config}"


def outright_faults(trials: list[Trial]) -> list[str]:
    """Those that chance cannot excuse: failed runs, and conserved values that differ."""
    return [*(failure for trial in trials for failure in trial.failures),
            *(f"exact values differ: {describe(one).strip()}" for one in comparisons_of(trials)
              if one.state == "exact" and abs(one.distance) > 1)]


def print_unfinished(trials: list[Trial]) -> None:
    for title, paths in (
            ("Stopped by the wall time", [path for trial in trials for path in trial.capped]),
            ("Collapsed without the guard, or fit no lattice",
             [path for trial in trials for path in trial.dead_ends])):
        if paths:
            print(f"\n{title}, and left out ({len(paths)}):", *(path.stem for path in paths))


def print_groups(title: str, comparisons: list[Comparison]) -> list[str]:
    """Returns the faults. A route is no kind, so it has no limit."""
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for one in comparisons:
        for name in GROUPINGS[title](one):
            groups[name].append(one)
    print(f"\n{title}")
    faults = []
    for name, members in sorted(groups.items()):
        tally, remark = Tally.of(members), ""
        if title != "Route" and tally.beyond_three > BEYOND_THREE_OF_A_KIND * tally.compared:
            excused = tally.compared < FEW and tally.beyond_three <= most_by_chance(
                tally.compared, BEYOND_THREE_OF_A_KIND, 0.05)
            remark = "over the limit, but within chance" if excused else "FAILS"
            if not excused:
                faults.append(f"{name}: {share(tally.beyond_three, tally.compared)} of "
                              f"{tally.compared} lie beyond three errors")
        print(tally.row(f"  {name}", remark))
    return faults


def judge_routes(trials: list[Trial], outliers: int) -> list[str]:
    """Prints the tables, and returns the faults."""
    comparisons = comparisons_of(trials)
    whole, faults = Tally.of(comparisons), outright_faults(trials)
    print(f"{'':<28}{'Compared':>9}{'Within 1':>10}{'Beyond 3':>10}{'Withheld':>10}")
    print(whole.row(f"All {len(trials)} gases"))
    if not WITHIN_ONE[0] <= whole.within_one / max(whole.compared, 1) <= WITHIN_ONE[1]:
        faults.append(f"{share(whole.within_one, whole.compared)} lie within one error, "
                      f"not {WITHIN_ONE[0]:.0%} to {WITHIN_ONE[1]:.0%}")
    if whole.beyond_three > BEYOND_THREE * whole.compared:
        faults.append(f"{whole.beyond_three / whole.compared:.2%} lie beyond three errors, "
                      f"which is over {BEYOND_THREE:.0%}")
    for title in GROUPINGS:
        faults += print_groups(title, comparisons)
    print(f"\nA kind may have {BEYOND_THREE_OF_A_KIND:.0%} beyond three errors. One with under "
          f"{FEW} comparisons has an allowance for chance:\nit fails only with a count that this "
          "share would reach less than one time in twenty.\n"
          f"{sum(one.state == 'exact' for one in comparisons)} exact values were compared to "
          "round-off, and are in no count.")
    print_unfinished(trials)
    print("\nThe worst of each route, in combined errors; SEED-first.toml is the other config")
    worst: dict[Path, Comparison] = {}
    for one in sorted((one for one in comparisons if one.state == "compared"),
                      key=lambda one: -abs(one.distance)):
        worst.setdefault(one.config, one)
    for one in list(worst.values())[:outliers]:
        print(describe(one))
    return faults


def judge_withholding(trials: list[Trial]) -> list[str]:
    """Prints how many estimates have values and why the rest have none, and returns the faults."""
    found = [(trial.gas.seed, kind_of(name), estimate) for trial in trials
             for name, estimate in trial.estimates.items()]
    every = Counter(kind for _, kind, _ in found)
    given = Counter(kind for _, kind, estimate in found if estimate.given)
    print(f"{'':<30}{'Estimates':>9}{'Given':>10}")
    for name, part, whole in [(f"All {len(trials)} fluids", given.total(), every.total()),
                              *((f"  {kind}", given[kind], every[kind]) for kind in sorted(every))]:
        print(f"{name:<30}{whole:>9}{share(part, whole):>10}")
    reasons: dict[str, list[int]] = defaultdict(list)
    for seed, kind, estimate in found:
        if not estimate.given:
            reasons[kind + ": " + re.sub(r"\d[\d.,]*(e[+-]?\d+)?", "N", estimate.reason)] += [seed]
    for reason, seeds in sorted(reasons.items(), key=lambda item: -len(item[1])):
        print(f"\n{len(seeds)} times, {reason}\n  seeds", *sorted(set(seeds)))
    print_unfinished(trials)
    faults = outright_faults(trials)
    if not found or given.total() < GIVEN_IN_FLUIDS * every.total():
        faults.append(f"{share(given.total(), every.total())} of the estimates have values, "
                      f"which is under {GIVEN_IN_FLUIDS:.0%}")
    return faults


def dump_comparisons(trials: list[Trial], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["seed", "route", "gas", "bodies", "packing", "name", "kind", "state",
                       "distance", "first_mean", "first_error", "first_reason", "second_mean",
                       "second_error", "second_reason", "config"])
        for one in comparisons_of(trials):
            rows.writerow([one.gas.seed, one.route, ";".join(one.gas.tags), one.gas.count,
                           f"{one.gas.packing:.3g}", one.name, one.kind, one.state, one.distance,
                           *vars(one.first).values(), *vars(one.second).values(), one.config])


def dump_estimates(trials: list[Trial], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["seed", "gas", "bodies", "packing", "name", "kind", "mean", "error",
                       "reason"])
        for trial in trials:
            gas = trial.gas
            rows.writerows([gas.seed, ";".join(gas.tags), gas.count, f"{gas.packing:.3g}", name,
                            kind_of(name), *vars(estimate).values()]
                           for name, estimate in trial.estimates.items())
