"""A gas in memory with a round container, a fixed body that turns, and a body on an axle."""

import pickle

import numpy as np
import pytest
from conftest import import_package

rg = import_package()

GAS = {"box": {"size": 10.0, "container": "cylinder"},
       "impact": {"law": "rough", "restitution": 0.95},
       "species": {"post": {"shape": "sphere", "radius": 1.5, "fixed": True},
                   "ball": {"shape": "sphere", "count": 80},
                   "vane": {"shape": "rotor", "axle": [0, 0, 1]}},
       "body": [{"species": "post", "position": [5, 5, 3], "angular_velocity": [0, 0, 2]},
                {"species": "vane", "position": [5, 5, 7], "axis": [1, 0, 0]}]}


def test_its_impacts_account_for_the_held_bodies(tmp_path):
    gas, batches = rg.Simulation(GAS), []
    assert gas.walls == {0: "side", 4: "z_low", 5: "z_high"}
    assert gas.volume == pytest.approx(np.pi * (250 - 4.5), rel=1e-3)
    assert gas.packing_fraction == pytest.approx(82 * np.pi / 6 / gas.volume)
    spin = gas.bodies("vane").angular_velocity[0, 2]
    gas.advance_to(10, batches.append)
    impacts = np.concatenate(batches).view(np.recarray)

    post = impacts[impacts.kind == rg.ImpactKind.FIXED]
    assert len(post) > 10 and np.all(post.body[:, 1] == 80)
    assert np.linalg.norm(post.lever, axis=1) == pytest.approx(1.5)
    assert post.work == pytest.approx(2 * np.cross(post.lever, post.impulse)[:, 2])
    side = impacts[(impacts.kind == rg.ImpactKind.WALL) & (impacts.face == 0)]
    assert len(side) > 10 and np.linalg.norm(side.lever[:, :2], axis=1) == pytest.approx(5)
    gained = gas.bodies("vane").angular_velocity[0, 2] - spin
    assert gained != 0 and impacts.axle_spin_change.sum() == pytest.approx(gained)
    assert gas.counts["impacts"] == len(post) + np.sum(impacts.kind == rg.ImpactKind.BODIES)

    run = rg.run(GAS, tmp_path / "gas.h5md", set={"run.time": 10})
    assert run.state_hash == gas.state_hash
    assert np.all(run.bodies("post", frame=None).position == [5, 5, 3])


def test_held_bodies_take_only_what_they_can():
    gas = rg.Simulation(GAS)
    gas.advance_to(1)
    before = gas.state_hash
    for species, change in (("post", "velocity"), ("vane", "velocity"),
                            ("post", "angular_velocity")):
        with pytest.raises(rg.InputError, match="fixed|axle"):
            gas.set_velocities(species, **{change: [0, 0, 1]})
    assert gas.state_hash == before
    gas.set_velocities("vane", angular_velocity=[1, 2, 3])
    gas.set_velocities("ball", velocity=2 * gas.bodies("ball").velocity)
    assert gas.bodies("vane").angular_velocity[0] == pytest.approx([0, 0, 3])
    assert gas.bodies("post").angular_velocity[0] == pytest.approx([0, 0, 2])
    twin = pickle.loads(pickle.dumps(gas))
    for one in (gas, twin):
        one.advance_to(2)
    assert twin.state_hash == gas.state_hash
