"""A gas in memory: its arrays, its impacts, and changes to its velocities."""

import copy
import gc
import threading

import numpy as np
import pytest
from conftest import import_package

rg = import_package()

GAS = {"box": {"size": 10.0},
       "species": {"rotor": {"shape": "rotor", "count": 100},
                   "ball": {"shape": "sphere", "count": 150}}}
BALLS = {"box": {"size": 10.0}, "species": {"ball": {"shape": "sphere", "count": 500}}}


def test_it_follows_a_run_and_hands_over_the_impacts_of_its_log(tmp_path):
    settings = {"run.time": 4, "observe.impact_log": True, "box.boundary": "wall"}
    run = rg.run(GAS, tmp_path / "gas.h5md", set=settings)
    gas, batches = rg.Simulation(GAS, set=settings | {"run.tiles": 8}, threads=2), []
    for time in (0.3, 4):
        gas.advance_to(time, batches.append)
    assert gas.state_hash == run.state_hash
    assert gas.counts.items() <= run.summary().items()
    for name in gas.species:
        np.testing.assert_equal(vars(gas.bodies(name)), vars(run.bodies(name)))
    impacts = np.concatenate(batches)
    for field in ("time", "impulse", "kind"):
        np.testing.assert_array_equal(impacts[field], run[f"impact_log/{field}"])
    assert sum(impacts["kind"] == rg.ImpactKind.WALL) == gas.counts["wall_impacts"] > 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [
    {"run.equilibration": 5}, {"run": {"equilibration": 1e9, "time_unit": "mean free time"}},
    {"run": {"equilibration": 5, "target": {"compressibility": 0.01}}}, {"run.max_time": 3},
    {"output.sample_interval": 1e-30}, {"thermostat.temperature": 1}])
def test_it_needs_no_time_and_makes_none_up(settings, tmp_path):
    file = tmp_path / "gas.toml"
    file.write_text("box = {size = 9, boundary = 'periodic'}\n"
                    "species.ball = {shape = 'sphere', count = 50}")
    gases = [rg.Simulation(file, set=settings)]
    assert "time" not in gases[0].config["run"]
    gases += [copy.deepcopy(gases[0]), rg.Simulation(gases[0].config)]
    for gas in gases:
        gas.advance_to(1)
        assert (gas.state_hash, gas.config) == (gases[0].state_hash, gases[0].config)


def test_times_that_it_is_given_must_still_agree():
    with pytest.raises(rg.InputError, match="equilibration: must be less than run.time"):
        rg.Simulation(GAS, set={"run": {"equilibration": 5, "time": 2}})


def test_arrays_are_read_only_copies_that_outlive_the_gas():
    gas = rg.Simulation(GAS)
    rotors = gas.bodies("rotor")
    before = rotors.position.copy()
    with pytest.raises(ValueError, match="read-only"):
        rotors.velocity[0] = 0
    with pytest.raises(AttributeError, match="set_velocities"):
        rotors.velocity = before
    gas.advance_to(1)
    assert (gas.bodies("rotor").position != before).all()
    del gas
    gc.collect()
    np.testing.assert_array_equal(rotors.position, before)


def test_an_exception_in_the_callback_loses_no_impact():
    whole, broken = [], []
    rg.Simulation(BALLS).advance_to(15, whole.append)

    def fail_once(batch):
        broken.append(batch)
        if len(broken) == 1:
            gas.set_velocities(velocity=[0, 0, 0])

    gas = rg.Simulation(BALLS, set={"run.tiles": 8}, threads=2)
    with pytest.raises(rg.InputError, match="between steps"):
        gas.advance_to(15, fail_once)
    assert 0 < gas.time < 15
    gas.advance_to(15, fail_once)
    assert len(whole) == len(broken) > 1
    assert all((a == b).all() for a, b in zip(whole, broken))


def test_reversed_velocities_retrace_the_path():
    gas = rg.Simulation(GAS, set={"initial.temperature": 0.5})
    start = {name: gas.bodies(name) for name in gas.species}
    gas.advance_to(0.7)
    for name in gas.species:
        now = gas.bodies(name)
        gas.set_velocities(name, -now.velocity, -now.angular_velocity)
    out = gas.counts["impacts"]
    gas.advance_to(1.4)
    assert gas.counts["impacts"] == 2 * out > 200
    for name, bodies in start.items():
        np.testing.assert_allclose(gas.bodies(name).position, bodies.position, atol=1e-6)
        np.testing.assert_allclose(gas.bodies(name).velocity, -bodies.velocity, atol=1e-6)


def test_a_gas_at_rest_can_be_set_moving_with_the_same_bits_on_any_threads():
    def stirred(threads, tiles):
        gas = rg.Simulation(BALLS, set={"run.tiles": tiles}, threads=threads)
        thermal, overlaps = gas.bodies().velocity, []
        for step, factor in enumerate([0, 1, 1000, 0.01], 1):
            gas.set_velocities(velocity=factor * thermal)
            gas.advance_to(gas.time + 0.3 / (factor or 1),
                           lambda batch: overlaps.append(batch.overlap.max()))
            assert np.sum(gas.bodies().velocity**2) == pytest.approx(factor**2 * np.sum(thermal**2))
            gas = copy.deepcopy(gas) if step == tiles else gas
        assert len(overlaps) == 3 and max(overlaps) < 1e-9
        return gas.state_hash

    assert stirred(1, 1) == stirred(2, 8) == stirred(3, 2)


def test_changes_keep_the_thermostats_clock():
    plain, changed = (rg.Simulation(BALLS | {"thermostat": {"temperature": 1, "rate": 1}})
                      for _ in range(2))
    for step in range(1, 11):
        for gas in (plain, changed):
            gas.advance_to(step / 10)
        changed.set_velocities(velocity=-changed.bodies().velocity)
    assert changed.counts["kicks"] == plain.counts["kicks"] > 400


@pytest.mark.parametrize("call, error, words", [
    (lambda gas: gas.advance_to(0.5), rg.InputError, "from time 1 to 0.5"),
    (lambda gas: gas.advance_to(np.nan), rg.InputError, "cannot advance"),
    (lambda gas: gas.advance_to("2"), TypeError, "time"),
    (lambda gas: gas.advance_to(2, 3), TypeError, "on_impacts"),
    (lambda gas: gas.bodies("rod"), rg.InputError, "'ball', 'rotor', not 'rod'"),
    (lambda gas: gas.set_velocities("ball", np.ones((100, 3))), rg.InputError, r"\(150, 3\)"),
    (lambda gas: gas.set_velocities("ball", [1, 0, 0], [np.nan] * 3), rg.InputError, "finite"),
    (lambda gas: gas.set_velocities("ball", [1e200, 0, 0]), rg.InputError, "finite")])
def test_a_bad_argument_changes_nothing(call, error, words):
    gas = rg.Simulation(GAS)
    gas.advance_to(1)
    before = gas.state_hash
    with pytest.raises(error, match=words):
        call(gas)
    assert (gas.time, gas.state_hash) == (1, before)


def test_another_thread_may_read_while_it_advances():
    gas, alone = rg.Simulation(BALLS), rg.Simulation(BALLS)
    worker = threading.Thread(target=lambda: [gas.advance_to(k / 10) for k in range(31)])
    worker.start()
    while worker.is_alive():
        assert np.sum(gas.bodies().velocity**2) == pytest.approx(np.sum(alone.bodies().velocity**2))
        worker.join(0.001)
    alone.advance_to(3)
    assert gas.state_hash == alone.state_hash


def test_a_cluster_keeps_its_orientation_when_it_is_given_a_spin():
    spheres = [{"position": place, "radius": 0.4, "mass": 1}
               for place in ([0, 0, 0], [0.6, 0, 0], [0, 0.4, 0])]
    gas = rg.Simulation({"box": {"size": 8.0},
                         "species": {"top": {"shape": "cluster", "count": 20, "spheres": spheres}}})
    gas.advance_to(1)
    before = gas.bodies()
    gas.set_velocities(angular_velocity=[1, 2, 3])
    np.testing.assert_allclose(gas.bodies().orientation, before.orientation, atol=1e-12)
    np.testing.assert_allclose(gas.bodies().angular_velocity, [[1, 2, 3]] * 20, atol=1e-12)
    assert before.orientation.shape == (20, 4)


def test_a_falling_body_goes_on_from_where_its_velocity_was_set():
    gas = rg.Simulation({"box": {"size": 50.0, "gravity": [0, 0, -1]},
                         "species": {"ball": {"shape": "sphere", "count": 1}}})
    gas.advance_to(1.5)
    start = gas.bodies()
    gas.set_velocities(velocity=[1, 0, 3])
    gas.advance_to(3.5)
    end = gas.bodies()
    np.testing.assert_allclose(end.velocity, [[1, 0, 1]], atol=1e-12)
    np.testing.assert_allclose(end.position - start.position + 50 * (end.image - start.image),
                               [[2, 0, 4]], atol=1e-12)
