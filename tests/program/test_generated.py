"""A few dozen generated configs keep every promise. scripts/check-generated runs a thousand."""

import pytest
from generated_trials import try_case


# 179 wedges between sliding walls, 246 sticks spheres to rods that do not turn yet, 423 piles up.
@pytest.mark.parametrize("seed", [*range(40), 179, 246, 423])
def test_a_generated_config_finishes_exactly_or_says_why_not(rotorgas, seed):
    trial = try_case(rotorgas.path, rotorgas.folder, seed, events=5000)
    assert trial.reason or trial.bodies > 0
