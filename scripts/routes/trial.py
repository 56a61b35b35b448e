"""Takes one gas along its routes, and pairs the estimates."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from generated import Table
from routes.estimates import Estimate, Estimates, estimates_in, kind_of
from routes.gases import Gas
from routes.runs import Capped, Runner
from routes.second import routes_of
from running import Failed

# Where a route may rightly end without a result, and what the program then says.
DEAD_ENDS = {"unguarded": "collapse", "lattice": "exit status 2"}


@dataclass
class Comparison:
    gas: Gas
    route: str
    config: Path  # of the second route; the first is beside it
    name: str
    first: Estimate
    second: Estimate

    @property
    def kind(self) -> str:
        return kind_of(self.name)

    @property
    def state(self) -> str:
        if not (self.first.given and self.second.given):
            return "withheld"
        return "exact" if self.first.exact and self.second.exact else "compared"

    @property
    def distance(self) -> float:
        """First less second, in combined errors. For exact values, the error is round-off."""
        error = math.hypot(self.first.error, self.second.error)
        if self.state == "exact":
            error = 1e-8 * max(abs(self.first.mean), abs(self.second.mean)) + 1e-12
        return (self.first.mean - self.second.mean) / error


@dataclass
class Trial:
    gas: Gas
    estimates: Estimates = field(default_factory=dict)  # by the first route
    comparisons: list[Comparison] = field(default_factory=list)
    capped: list[Path] = field(default_factory=list)
    dead_ends: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def measure(self, runner: Runner, route: str, config: Table) -> Estimates:
        """Empty if the run gives no result, which is then noted."""
        name = f"{self.gas.seed}-{route}"
        try:
            return estimates_in(runner.summary(name, config))
        except Capped:
            self.capped.append(runner.path(name))
        except Failed as failure:
            if route in DEAD_ENDS and DEAD_ENDS[route] in str(failure):
                self.dead_ends.append(runner.path(name))
            else:
                self.failures.append(f"{runner.path(name)}: {failure}")
        return {}


def try_alone(runner: Runner, gas: Gas) -> Trial:
    trial = Trial(gas)
    trial.estimates = trial.measure(runner, "fluid" if gas.fluid else "first", gas.config)
    return trial


def try_routes(runner: Runner, gas: Gas) -> Trial:
    trial = try_alone(runner, gas)
    for route in routes_of(gas) if trial.estimates else []:
        path = runner.path(f"{gas.seed}-{route.name}")
        config = route.config_after(gas, trial.estimates)
        if config and (second := trial.measure(runner, route.name, config)):
            try:
                trial.comparisons += [Comparison(gas, route.name, path, *pair)
                                      for pair in route.pairs(trial.estimates, second)]
            except LookupError as lack:
                trial.failures.append(f"{path}: cannot pair the estimates: {lack}")
    return trial
