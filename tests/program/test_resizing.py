"""Compression and constant pressure. scripts/validate has the comparisons with published values."""

import math

import numpy as np
import pytest
from validation.references import sphere_z

from conftest import import_package

package = import_package()


def gas(count, packing, shape=None, **box):
    return {"species": {"body": {"shape": "sphere", "count": count, **(shape or {})}},
            "box": {"packing_fraction": packing, "boundary": "periodic", **box}}


def squeezed(config, **compress):
    return {**config, "stage": [{"compress": compress}]}


def near(estimate, value):
    return abs(estimate["mean"] - value) < 4 * estimate["error"]


@pytest.mark.parametrize("start, end", [(0.1, 0.4), (0.4, 0.1)])
def test_a_slow_change_follows_the_equation_of_state(tmp_path, start, end):
    config = squeezed(gas(300, start), rate=1e-3, packing_fraction=end)
    run = package.run({**config, "output": {"sample_interval": 20}}, tmp_path / "run.h5md")
    packing = run["series/packing_fraction"]
    assert packing == pytest.approx(
        start * np.exp(math.copysign(3e-3, end - start) * run["series/time"]), rel=1e-4)
    expected = np.array([sphere_z(y) for y in np.sqrt(packing[1:-1] * packing[:-2])])
    ratios = run["series/compressibility"][1:-1] / expected
    assert abs(ratios.mean() - 1) < 4 * ratios.std() / math.sqrt(len(ratios))
    assert run["series/temperature"] == pytest.approx(1, abs=0.015)
    # At one temperature the work is the change of the free energy, and leaves again as heat.
    ys = np.linspace(start, end, 1001)
    free_energy = 300 * np.mean([sphere_z(y) / y for y in ys]) * (end - start)
    assert run["drives/box"][-1] == pytest.approx([free_energy, -free_energy], rel=0.03)
    summary = run.summary()
    assert summary["compressibility"]["mean"] is None and "compressed" in str(run)
    assert summary["energy_drift"] < 1e-9


@pytest.mark.parametrize("config, contacts", [
    (gas(100, 0.4, {"size_spread": {"width": 0.15}}, dimensions=2), 4),
    (gas(60, 0.3, {"size_spread": {"width": 0.15}}, boundary="wall"), 6),
    (gas(40, 0.2, {"shape": "rotor", "bond_length": 0.7}), 10),
])
def test_a_jam_has_twice_as_many_contacts_as_degrees_of_freedom(tmp_path, config, contacts):
    run = package.run(squeezed(config, rate=2e-3, compressibility=1e6), tmp_path / "jam.h5md")
    summary = run.summary()
    # A contact with a wall belongs to one body alone.
    if config["box"]["boundary"] == "wall":
        bodies = run.bodies()
        room = np.minimum(bodies.position, run["box/size"][-1] - bodies.position)
        contacts -= np.count_nonzero(room - bodies.scale[:, None] / 2 < 1e-4) / len(bodies)
    assert summary["contact_number"]["mean"] == pytest.approx(contacts, rel=0.06)
    assert run["series/compressibility"][-1] > 0.6e6
    assert np.count_nonzero(run["series/compressibility"] > 1e3) > 20
    assert 0 < summary["jammed_packing_fraction"]["mean"] / summary["packing_fraction"] - 1 < 1e-5
    assert summary["deepest_overlap"] < 1e-9 and summary["energy_drift"] < 1e-9


def test_spheres_that_partly_crystallise_say_so(tmp_path):
    config = squeezed(gas(100, 0.45), rate=3e-4, compressibility=1e3)
    jams = [package.run({**config, "seed": seed}, tmp_path / f"{seed}.h5md").summary()[
        "jammed_packing_fraction"] for seed in range(4)]
    faulty = [jam for jam in jams if 0.66 < jam["mean"] < 0.735]
    assert faulty
    for jam in faulty:
        assert [warning["kind"] for warning in jam["warnings"]] == ["crystallised"]
        assert jam["error"] >= jam["mean"] - 0.65


def test_a_crystal_jams_at_close_packing(tmp_path):
    config = {**gas(108, 0.6), "initial": {"lattice": "fcc"}}
    summary = package.run(squeezed(config, rate=1e-3, compressibility=1e4),
                          tmp_path / "fcc.h5md").summary()
    assert summary["jammed_packing_fraction"]["mean"] == pytest.approx(math.pi / 18**0.5, abs=2e-5)
    assert summary["contact_number"]["mean"] == 12


@pytest.mark.parametrize("rate, goal, reason", [(1e-2, 20, "too far from its jam"),
                                                (0.5, 1e5, "stopped by chains")])
def test_the_results_of_what_is_no_true_jam_are_withheld(tmp_path, rate, goal, reason):
    summary = package.run(squeezed(gas(100, 0.3), rate=rate, compressibility=goal),
                          tmp_path / "run.h5md").summary()
    for name in ("jammed_packing_fraction", "contact_number"):
        assert summary[name]["mean"] is None and reason in summary[name]["reason"]


def test_a_compression_that_is_there_already_takes_no_time(tmp_path):
    config = {**gas(50, 0.2), "stage": [{"time": 1}, {"compress": {"rate": 1e-3,
                                                                   "packing_fraction": 0.2}},
                                        {"time": 1}]}
    run = package.run(config, tmp_path / "run.h5md")
    assert run.time == pytest.approx(2) and np.all(np.diff(run["series/time"]) > 0)


def test_replicas_that_jam_at_different_times_are_averaged(tmp_path):
    config = {**squeezed(gas(32, 0.3), rate=1e-2, compressibility=1e3),
              "ensemble": {"replicas": 6, "run_files": 2}}
    point, = package.ensemble(config, tmp_path / "jams").points
    replicas = [(run.time, run["results/jammed_packing_fraction"][0], run["box/size"][-1][0])
                for run in point.replicas()]
    times, packings, sides = np.transpose(replicas)
    assert len(set(times)) == 6
    assert packings == pytest.approx(32 * math.pi / 6 / sides**3, rel=0.005)
    summary = point.summary()
    assert summary["jammed_packing_fraction"]["mean"] == pytest.approx(packings.mean())
    assert summary["time"] == pytest.approx(times.mean())


@pytest.mark.parametrize("extra", [{}, {"thermostat": {"temperature": 2.0}},
                                   {"thermostat": {"temperature": 2.0, "rate": 3.0},
                                    "impact": {"restitution": 0.9}}])
def test_the_mean_pressure_is_the_one_asked_for(tmp_path, extra):
    config = {**gas(64, 0.02, {"shape": "rotor"}, pressure=2.0), **extra, "run": {"time": 3000},
              "initial": {"temperature": 2.0}}
    summary = package.run(config, tmp_path / "run.h5md").summary()
    assert near(summary["pressure"], 2) and summary["pressure"]["error"] < 0.03
    assert summary["energy_drift"] < 1e-9


def test_a_gas_that_cools_under_its_pressure_stops_with_the_reason(tmp_path):
    config = {**gas(32, 0.3, pressure=2.0), "impact": {"restitution": 0.7}, "run": {"time": 1e4},
              "thermostat": {"temperature": 1.0, "rate": 0.1}}
    with pytest.raises(package.RunError, match="Raise thermostat.rate"):
        package.run(config, tmp_path / "run.h5md")


def test_a_thin_gas_of_few_bodies_has_the_volume_of_an_ideal_one(tmp_path):
    """Its volume follows a gamma law of mean N kT / P and variance N (kT / P)^2."""
    config = {**gas(12, 1e-4, pressure=1e-4), "run": {"time": 1e7}}
    summary = package.run(config, tmp_path / "run.h5md").summary()
    assert near(summary["density"], 1e-4) and summary["density"]["error"] < 2e-6
    assert near(summary["volume_variance"], 12e8) and summary["volume_variance"]["error"] < 1e8


@pytest.mark.filterwarnings("ignore:.*strains it")
def test_axes_that_are_apart_let_a_strained_crystal_relax(tmp_path):
    side = (108 * math.pi / 6 / 0.55)**(1 / 3)
    config = {"species": {"ball": {"shape": "sphere", "count": 108}}, "initial": {"lattice": "fcc"},
              "box": {"size": [side * 1.04, side, side / 1.04], "boundary": "periodic",
                      "pressure": 20.0, "pressure_axes": "apart"}, "run": {"time": 300}}
    run = package.run(config, tmp_path / "run.h5md")
    sizes = run["box/size"][20:].mean(axis=0)
    assert sizes == pytest.approx(sizes.mean(), rel=0.005)
    assert all(near(run.summary()["pressure_tensor"][axes], 20) for axes in ("xx", "yy", "zz"))


def test_too_few_bodies_get_no_density(tmp_path):
    config = {**gas(4, 0.01, pressure=0.05), "run": {"time": 1e4, "equilibration": 0}}
    assert "at least 8 bodies" in package.run(config, tmp_path / "run.h5md").summary()["density"][
        "reason"]


@pytest.mark.parametrize("config, words", [
    ({**gas(50, 0.2, pressure=1, shear_rate=0.1), "run": {"time": 1}}, "shear"),
    ({**gas(50, 0.2, pressure=1), "impact": {"restitution": 0.9}, "run": {"time": 1}},
     "thermostat"),
    ({**gas(50, 0.2, pressure_axes="apart"), "run": {"time": 1}}, "without box.pressure"),
    (squeezed(gas(50, 0.2, pressure=1), rate=1e-3, packing_fraction=0.3), "box.pressure"),
    (squeezed(gas(1, 0.01), rate=1e-3, packing_fraction=0.6), "own image"),
    ({**squeezed(gas(50, 0.2), rate=1e-3, packing_fraction=0.3), "initial": {"temperature": 0}},
     "at rest"),
    ({**squeezed(gas(50, 0.2), rate=1e-3, packing_fraction=0.3),
      "run": {"target": {"compressibility": 0.01}}}, "cannot lengthen a compression"),
])
def test_what_makes_no_sense_is_refused(tmp_path, config, words):
    with pytest.raises(package.InputError, match=words):
        package.run(config, tmp_path / "run.h5md")
    assert not list(tmp_path.iterdir())
