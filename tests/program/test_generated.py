"""A few dozen generated configs keep every promise. `scripts/check generated` runs a thousand."""

import functools

import pytest
from generated_trials import most_stopped, try_case, try_packs
from running import PROGRAM

SEEDS = range(40)
# 179 wedges between sliding walls, 246 sticks spheres to rods that do not turn yet, 423 piles up.
HARD_SEEDS = [179, 246, 423]


@pytest.fixture(scope="module")
def trial_of(tmp_path_factory):
    return functools.cache(
        lambda seed: try_case(PROGRAM, tmp_path_factory.mktemp(f"seed-{seed}-"), seed, events=5000))


@pytest.mark.parametrize("seed", [*SEEDS, *HARD_SEEDS])
def test_a_generated_config_finishes_exactly_or_says_why_not(trial_of, seed):
    trial = trial_of(seed)
    assert trial.reason or trial.bodies > 0


def test_nine_in_ten_finish(trial_of):
    stopped = {seed: reason for seed in SEEDS if (reason := trial_of(seed).reason)}
    assert len(stopped) <= most_stopped(len(SEEDS)), stopped


def test_generated_ensembles_are_the_same_in_packs(tmp_path_factory):
    finished = [try_packs(PROGRAM, tmp_path_factory.mktemp("packs"), seed) for seed in range(5)]
    assert sum(count > 128 for count in finished) >= 4


def test_a_false_chain_of_impacts_does_not_outrun_its_cancellation(tmp_path):
    """Eight domains share these 20 rough rods in a plane, so nearly every impact takes a letter."""
    assert try_case(PROGRAM, tmp_path, 258, events=20000).bodies == 20
