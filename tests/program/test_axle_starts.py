"""A body on an axle cannot give way, so a start keeps it out of reach of all that is driven."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.spatial.transform import Rotation
from starting import bodies, refusal

VANES = 'species.vane = { shape = "rotor", bond_length = 2, axle = [1, 0, 0], count = %d }\n'
STIRRERS = ('species.bar = { shape = "rotor", bond_length = 3, fixed = true, count = 3, '
            'angular_velocity = [0, 0, 1] }\n')


def swept(run, name, axle, arm):
    """The centres of a rotor's ends at 72 angles about the axle, from the first frame."""
    state = bodies(run, name)
    turns = Rotation.from_rotvec(np.outer(np.arange(72) * np.pi / 36, axle))
    return np.concatenate([state["position"] + side * arm * turn.apply(state["axis"])
                           for turn in turns for side in (1, -1)])


def least_end_distance(run):
    state = bodies(run, "vane")
    ends = np.concatenate([state["position"] + side * state["axis"] for side in (1, -1)])
    return pdist(ends).min()


@pytest.mark.parametrize("count, lattice", [(40, "none"), (280, "none"), (40, "fcc")])
def test_axles_are_clear_of_the_strokes_of_a_later_stage(rotorgas, count, lattice):
    # The floor stops at the top of its stroke, and then shakes about that place.
    config = VANES % count + """
box = { size = 12, container = "cylinder" }
[[stage]]
time = 0.25
set.walls.z_low = { amplitude = 0.4, frequency = 1 }
[[stage]]
time = 0.01
set.walls.z_low.amplitude = 0
[[stage]]
time = 0.01
set.walls = { z_low.amplitude = 0.4, side = { amplitude = 0.2, frequency = 1 } }
"""
    run = rotorgas.simulate(config, f"initial.lattice={lattice}")
    ends = swept(run, "vane", [1, 0, 0], 1)
    assert ends[:, 2].min() - 0.5 > 0.8
    assert np.linalg.norm(ends[:, :2] - 6, axis=1).max() + 0.5 < 5.8
    assert least_end_distance(run) > 1


def test_axles_and_stirrers_are_placed_clear_of_each_other(rotorgas):
    box = "box.size = 10\nrun.time = 20\n" + STIRRERS
    given = "body = [%s]\n" % ", ".join(
        f'{{ species = "vane", position = [{x}, {y}, 5], axis = [0, 1, 0] }}'
        for x in (2, 5, 8) for y in (2, 5.1, 8.2))
    for seed in range(3):
        for vanes in VANES % 40, VANES % 9 + given:
            run = rotorgas.simulate(box + vanes, f"seed={seed}", name=f"{seed}-{len(vanes)}")
            assert cdist(swept(run, "vane", [1, 0, 0], 1),
                         swept(run, "bar", [0, 0, 1], 1.5)).min() > 1


def test_a_vane_finds_room_in_a_thin_shaken_cell_or_is_told_that_there_is_none(rotorgas):
    cell = "box.size = [12, 12, 2]\nrun.time = 5\nwalls.z_low.frequency = 1\n" + VANES % 5
    run = rotorgas.simulate(cell, "walls.z_low.amplitude=0.3", "species.vane.axle=[0,0,1]")
    assert swept(run, "vane", [0, 0, 1], 1)[:, 2].min() - 0.5 > 0.3
    message = refusal(rotorgas, cell, None, "walls.z_low.amplitude=0.3",
                      "species.vane.region={low=[0,0,0.7], high=[12,12,0.7]}")
    assert "to turn on their axles clear of the stroke of the wall z_low" in message


def test_a_given_axle_within_a_stroke_is_warned_of(rotorgas):
    config = rotorgas.write("given.toml", VANES % 1 + """
box.size = 8
run.time = 1
walls.z_low = { amplitude = 0.3, frequency = 1 }
body = [{ species = "vane", position = [4, 4, 1.7], axis = [0, 1, 0] }]
""")
    assert "within reach of the vibrating wall z_low" in rotorgas("check", config).stderr
    assert "reach" not in rotorgas("check", config, "--set", "walls.z_low.amplitude=0.1").stderr


@pytest.mark.parametrize("vane", [
    'initial.lattice = "sc"\nspecies.vane = { shape = "rotor", count = 8, AXLE }',
    'species.vane = { shape = "cluster", spheres = [{ position = [0, 0, 0] }], count = 8, AXLE }',
    'species.vane = { shape = "rotor", AXLE }\n'
    'body = [{ species = "vane", position = [4, 4, 4], axis = [0, 0, 1] }]'])
def test_check_refuses_an_axle_without_inertia(rotorgas, vane):
    config = "box.size = 8\nrun.time = 1\n" + vane.replace("AXLE", 'ends = "point", axle = [0,0,1]')
    assert "inertia" in refusal(rotorgas, config, None)
