"""A few dozen generated gases agree with their second routes; `check routes` runs hundreds."""

import math

import pytest
from routes import tally
from routes.gases import generate
from routes.runs import Runner
from routes.second import ROUTES, routes_of
from routes.trial import try_routes


def affordable(gas):
    """The long runs take most of the time, above all with correlations."""
    return not gas.long or (gas.seed < 20 and "correlations" not in gas.config.get("observe", {}))


# The last three have a jam, listed scales and a pressure, which are too rare for the others.
SEEDS = [*(seed for seed in range(38) if affordable(generate(seed))), 42, 52, 62]
# A gas's estimates err together, but at least these do not: its temperature, its Z, its shear
# stress and its kurtosis. The limits take each gas for so many independent trials.
INDEPENDENT = 4 * len(SEEDS)
RISK = 0.001


@pytest.fixture(scope="module")
def trials(module_rotorgas):
    runner = Runner(module_rotorgas.path, module_rotorgas.folder, walltime=120)
    return [try_routes(runner, generate(seed)) for seed in SEEDS]


@pytest.fixture(scope="module")
def counts(trials):
    tally.judge_routes(trials, outliers=10)  # pytest shows its tables after a failure
    return tally.Tally.of(tally.comparisons_of(trials))


def test_the_seeds_take_every_route():
    taken = {route.name for seed in SEEDS for route in routes_of(generate(seed))}
    assert taken == {"longer", *(change.__name__ for change in ROUTES)}


def test_every_run_ends_and_conserved_values_agree_to_round_off(trials):
    assert tally.outright_faults(trials) == []
    assert [path for trial in trials for path in trial.capped] == []


def test_two_in_three_lie_within_one_error(counts):
    low, high = tally.WITHIN_ONE
    chance = 3 * math.sqrt(0.683 * 0.317 / INDEPENDENT)
    assert low - chance <= counts.within_one / counts.compared <= high + chance


def test_few_lie_beyond_three_errors(counts):
    most = tally.most_by_chance(INDEPENDENT, tally.BEYOND_THREE, RISK) / INDEPENDENT
    assert counts.beyond_three / counts.compared <= most


def test_most_estimates_have_values(counts):
    assert counts.compared > max(counts.withheld, INDEPENDENT)
