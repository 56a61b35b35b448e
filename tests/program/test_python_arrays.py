"""Arrays cross between NumPy and the library whole. scripts/check numpy runs this under NumPy 1
and 2, with one build."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import import_package

rg = import_package()

GAS = {"box": {"packing_fraction": 0.2, "boundary": "periodic"},
       "species": {"rotor": {"shape": "rotor", "count": 50}},
       "run": {"time": 2}, "output": {"snapshot_interval": 1, "sample_interval": 0.5}}
VELOCITY = np.arange(150).reshape(50, 3) - 70


def test_the_extension_knows_nothing_of_numpys_structures():
    assert b"_ARRAY_API" not in Path(rg._core.__file__).read_bytes()


def test_every_stored_array_is_what_h5py_reads(tmp_path):
    run = rg.run(GAS, tmp_path / "gas.h5md", set={"observe.impact_log": True})
    assert run["series/time"].tolist() == [0, 0.5, 1, 1.5, 2]
    with h5py.File(run.path, "a") as file:
        file["mine/single"] = np.float32([[1, 2], [3, 4]])
        file["mine/empty"] = np.empty((0, 3))
    run, types = rg.open(run.path), set()
    with h5py.File(run.path) as file:
        for path in run.paths():
            if not isinstance(ours := run[path], str):
                np.testing.assert_array_equal(ours, file[path][()], strict=True)
                assert not ours.flags.writeable
                types.add(ours.dtype.name)
        np.testing.assert_array_equal(run.bodies().position, file["bodies/rotor/position"][-1])
    assert types == {"float64", "float32", "int64"}


def test_a_points_arrays_are_the_means_of_its_replicas(tmp_path):
    study = rg.ensemble(GAS | {"ensemble": {"replicas": np.int8(2)}}, tmp_path / "study")
    point, = study.points
    assert point["series/time"].tolist() == [0, 0.5, 1, 1.5, 2]
    first, second = (replica["series/pressure"] for replica in point.replicas())
    np.testing.assert_allclose(point["series/pressure"], (first + second) / 2, rtol=1e-13)


def test_impacts_account_for_each_bodys_change_of_velocity():
    gas, batches = rg.Simulation(GAS), []
    velocity = gas.bodies().velocity.copy()
    gas.advance_to(1, batches.append)
    impacts, = batches
    assert len(impacts) == gas.counts["impacts"] > 20 and (np.diff(impacts.time) > 0).all()
    mass = 2 * gas.config["species"]["rotor"]["end_mass"]
    for impact in impacts:
        np.testing.assert_allclose(impact.velocity, velocity[impact.body], atol=1e-12)
        velocity[impact.body] += np.outer([1, -1], impact.impulse) / mass
    np.testing.assert_allclose(gas.bodies().velocity, velocity, atol=1e-12)


@pytest.mark.parametrize("given", [
    VELOCITY, VELOCITY.tolist(), VELOCITY.astype("f4"), VELOCITY.astype(">f8"),
    VELOCITY.astype("i1")[::-1], np.asfortranarray(VELOCITY, float),
    np.repeat(VELOCITY, 2, axis=1).astype(float)[:, ::2], np.broadcast_to([1.0, 2, 3], (50, 3)),
    np.frombuffer(b"x" + VELOCITY.astype(float).tobytes(), offset=1).reshape(50, 3)])
def test_velocities_of_any_type_and_layout_arrive(given):
    gas = rg.Simulation(GAS)
    gas.set_velocities(velocity=given)
    assert gas.bodies().velocity.tolist() == np.asarray(given).tolist()


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickled_gas_goes_on_alike(protocol):
    gas = rg.Simulation(GAS)
    gas.advance_to(1)
    twin = pickle.loads(pickle.dumps(gas, protocol))
    for each in (gas, twin):
        each.advance_to(2)
    assert twin.state_hash == gas.state_hash
