"""A few dozen generated configs keep every promise. `scripts/check generated` runs a thousand."""

import functools
import re

import pytest
from generated import STEPS, config_text, generate, target
from generated_containers import CONTAINER_STEPS
from generated_stages import ALL_STEPS
from generated_trials import most_stopped, try_case, try_packs
from running import PROGRAM

SEEDS = range(40)
CONTAINER_SEEDS = [6, 7, 10, 13, 20, 28, 35]  # few, but with every container and hold
# 179 wedges between sliding walls, 246 sticks spheres to rods that do not turn yet, 423 piles up.
HARD_SEEDS = [179, 246, 423]
# With the steps that there were when these were found, so that later ones cannot make them easy.
EARLY_STEPS = STEPS[:STEPS.index(target) + 1]


@pytest.fixture(scope="module")
def trial_of(tmp_path_factory):
    @functools.cache
    def trial(seed):
        case = generate(seed, EARLY_STEPS if seed in HARD_SEEDS else ALL_STEPS)
        return try_case(PROGRAM, tmp_path_factory.mktemp(f"seed-{seed}-"), case, events=5000)

    return trial


@pytest.mark.parametrize("seed", [*SEEDS, *HARD_SEEDS])
def test_a_generated_config_finishes_exactly_or_says_why_not(trial_of, seed):
    trial = trial_of(seed)
    assert trial.reason or trial.bodies > 0


def test_the_seeds_draw_every_feature_of_an_experiment():
    texts = "".join(config_text(generate(seed, ALL_STEPS).config) for seed in SEEDS)
    for words in ("size_spread", "scales", "restitution_speed", "region", "species = [", "pressure",
                  "packing_fraction", "set = ", "replace = "):
        assert words in texts
    assert re.search(r"compress = {[^}]*compressibility", texts)


def test_nine_in_ten_finish(trial_of):
    stopped = {seed: reason for seed in SEEDS if (reason := trial_of(seed).reason)}
    assert len(stopped) <= most_stopped(len(SEEDS)), stopped


@pytest.mark.parametrize("seed", CONTAINER_SEEDS)
def test_a_generated_container_finishes_exactly(tmp_path, seed):
    assert try_case(PROGRAM, tmp_path, generate(seed, CONTAINER_STEPS), events=3000).bodies > 0


def test_the_seeds_draw_every_container_and_hold():
    texts = "".join(config_text(generate(seed, CONTAINER_STEPS).config) for seed in CONTAINER_SEEDS)
    for words in ('container = "sphere"', '"cylinder"', '"circle"', "posts", "stirrer", "axle"):
        assert words in texts


def test_generated_ensembles_are_the_same_in_packs(tmp_path_factory):
    finished = [try_packs(PROGRAM, tmp_path_factory.mktemp("packs"), generate(seed, ALL_STEPS))
                for seed in range(5)]
    assert sum(count > 128 for count in finished) >= 4


def test_a_false_chain_of_impacts_does_not_outrun_its_cancellation(tmp_path):
    """Eight domains share these 20 rough rods in a plane, so nearly every impact takes a letter."""
    assert try_case(PROGRAM, tmp_path, generate(258, EARLY_STEPS), events=20000).bodies == 20
