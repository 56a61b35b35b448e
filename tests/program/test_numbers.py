"""Gases whose numbers are easy to get wrong. Each gives the right value, or none and the reason.

A reference is a mean and its standard error. It comes from theory, or from a run that avoids the
difficulty: a longer one, one at rest, or one whose start was left out by hand.
"""

import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from result_files import datasets
from routes.tally import most_by_chance

CASES = ROOT / "tests/cases/numbers"
MOST_ERRORS = 3.5  # so that chance fails one of these tests about once in fifty sets of seeds


def run(rotorgas, name, *settings):
    output = rotorgas.simulate(CASES / f"{name}.toml", *settings, name=name)
    return rotorgas.json("analyze", output, "--json")


def run_after(rotorgas, first, name):
    """The config names its start relative to itself, so it runs from a copy."""
    run(rotorgas, first)
    shutil.copy(CASES / f"{name}.toml", rotorgas.folder)
    return rotorgas.json("run", f"{name}.toml", "--json", "--quiet", "--threads", 1)


def stored(rotorgas, name):
    return datasets(rotorgas.folder / f"{name}.h5md")


def points(rotorgas, name):
    rotorgas("ensemble", CASES / f"{name}.toml", "-o", name, "--quiet", "--threads", 1)
    return rotorgas.json("analyze", name, "--json")["points"]


def assert_agrees(estimate, mean, error=0.0, *, widest):
    """`widest` bounds the stated error, which could otherwise cover any value."""
    assert estimate["mean"] is not None, estimate
    assert estimate["error"] <= widest, estimate
    assert abs(estimate["mean"] - mean) <= MOST_ERRORS * math.hypot(estimate["error"], error), (
        estimate, mean)


def withheld(estimate):
    if estimate["mean"] is None:
        assert estimate["error"] is None and estimate["reason"]
    return estimate["mean"] is None


@pytest.mark.parametrize("settings", [[], ["output.sample_interval=2"]])
def test_a_shaken_layer_is_averaged_over_the_phases_of_its_wall(rotorgas, settings):
    assert_agrees(run(rotorgas, "monolayer", *settings)["temperature"], 1.560, 0.004, widest=0.02)


def test_a_shaken_bed_has_no_steady_vertical_flow(rotorgas):
    run(rotorgas, "manual-bed")
    data = stored(rotorgas, "manual-bed")
    flow, error = (data[f"profiles/z/rotor/{name}"][:5, 2]
                   for name in ("velocity", "velocity_error"))
    assert np.all(np.abs(flow) <= 4 * error) and np.all(error < 0.2), (flow, error)


def test_the_fall_of_a_bed_is_left_out(rotorgas):
    summary = run(rotorgas, "start-averaged")
    # From time 100 to 400, with the guard off and samples at every phase of the floor.
    assert_agrees(summary["temperature"], 0.2006, 0.0006, widest=0.01)
    assert 0 < summary["equilibration"] < summary["time"]


def test_the_melting_of_a_lattice_is_left_out(rotorgas):
    (point,) = points(rotorgas, "start-lattice")
    assert_agrees(point["compressibility"], 6.945, 0.011, widest=0.002 * 7)
    assert point["target_met"] and point["equilibration"] > 0


def test_a_cold_start_is_left_out_of_transport(rotorgas):
    summary = run(rotorgas, "start-transport")
    # From 150 rotors in equilibrium, for a time of 6,000.
    assert_agrees(summary["species"]["rotor"]["collision_number"], 1.55, 0.04, widest=0.25)
    assert summary["equilibration"] > 0


def test_more_replicas_do_not_make_up_for_short_ones(rotorgas):
    (point,) = points(rotorgas, "dense-replicas")
    viscosity = point["bulk_viscosity"]
    if withheld(viscosity):
        assert viscosity["needed_time"] > point["time"] and not point["target_met"]
    else:
        assert_agrees(viscosity, 37, 2, widest=8)


def test_a_glass_has_only_a_lower_bound_on_its_bulk_viscosity(rotorgas):
    viscosity = run(rotorgas, "glass-bulk-viscosity")["bulk_viscosity"]
    # A run over thirty times as long reaches 552 ± 81.
    assert withheld(viscosity) and 0 < viscosity["lower_bound"] < 552


def test_two_replicas_have_errors_that_cover_the_truth(rotorgas):
    found = [point["temperature"] for point in points(rotorgas, "few-replicas")]
    distances = np.array([abs(one["mean"] - 1) / one["error"] for one in found])
    assert np.sum(distances > 3) <= most_by_chance(len(found), 0.003, 0.001)
    assert abs(np.mean(distances <= 1) - 0.683) <= 3 * math.sqrt(0.683 * 0.317 / len(found))


def test_intervals_under_a_target_cover_the_truth():
    """So few seeds show only a gross fault. The script's own thousand resolve 64 to 73%."""
    done = subprocess.run([sys.executable, "-B", ROOT / "scripts/check", "target", "--seeds", "50",
                           "ensemble-target", "run-target"],
                          capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_gas_that_moves_with_its_walls_is_the_gas_at_rest(rotorgas):
    summary = run(rotorgas, "flow-heat")
    assert_agrees(summary["temperature"], 1, widest=0.03)
    assert_agrees(summary["species"]["ball"]["translational_temperature"], 1, widest=0.03)
    assert_agrees(summary["pressure"], 0.1493, 0.0006, widest=0.005)
    assert_agrees(summary["compressibility"], 1.2884, 0.0003, widest=0.01)


def test_couette_flow_is_not_heat(rotorgas):
    rotor = run(rotorgas, "couette")["species"]["rotor"]
    assert_agrees(rotor["translational_temperature"], 1.130, 0.007, widest=0.03)


def test_mean_spin_is_not_heat(rotorgas):
    """The reference is the variance of the spins in the frames."""
    summary, data = run(rotorgas, "spin-heat"), stored(rotorgas, "spin-heat")
    spins = data["bodies/grain/angular_velocity"][data["bodies/time"] > 60]
    heat = 0.1 * np.var(spins, axis=1, ddof=1).mean(axis=1)  # the inertia is 0.1
    blocks = [block.mean() for block in np.array_split(heat, 12)]
    reference = np.mean(blocks), np.std(blocks, ddof=1) / math.sqrt(len(blocks))
    assert_agrees(summary["species"]["grain"]["rotational_temperature"], *reference, widest=6e-4)
    profile = "profiles/y/grain/rotational_temperature"
    for mean, error in zip(data[profile], data[f"{profile}_error"], strict=True):
        assert_agrees({"mean": mean, "error": error}, *reference, widest=1e-3)


def assert_shear_works_against_the_stress(summary):
    stress, rate_by_volume = summary["pressure_tensor"]["xy"], 0.5 * 8**3
    work = -stress["mean"] * rate_by_volume
    assert_agrees(summary["power"]["shear"], work, stress["error"] * rate_by_volume,
                  widest=0.05 * work)


def test_an_inherited_momentum_does_not_accelerate_a_sheared_gas(rotorgas):
    summary = run_after(rotorgas, "shear-drift-bath", "shear-drift")
    assert_agrees(summary["power"]["shear"], 29.7, 0.3, widest=1)
    assert_shear_works_against_the_stress(summary)
    data = stored(rotorgas, "shear-drift")
    flow, error = (data[f"profiles/y/ball/{name}"][:, 0] for name in ("velocity", "velocity_error"))
    # The walls of the box move at ±2, and the bath leaves a drift of about 1/√200 along x.
    assert abs(flow.mean()) <= MOST_ERRORS * math.hypot(error.mean(), 200**-0.5)
    assert error.max() < 0.05


def test_noise_does_not_accelerate_a_sheared_gas(rotorgas):
    assert_shear_works_against_the_stress(run(rotorgas, "shear-noise"))


def test_the_temperature_ratio_of_few_bodies_is_a_ratio_of_means(rotorgas):
    for species in run(rotorgas, "ratio-few")["species"].values():
        assert_agrees(species["temperature_ratio"], 0.455, 0.002, widest=0.04)


def test_chatter_is_averaged_over_every_replica(rotorgas):
    (point,) = points(rotorgas, "chatter-selection")
    assert_agrees(point["chatter_share"], 0.15, 0.03, widest=0.05)
    assert 0 < point["guarded_share"] < 1
    replicas = rotorgas.json("analyze", *rotorgas.folder.glob("chatter-selection/runs/*/*.h5md"),
                             "--json")["points"]
    assert len(replicas) == point["replicas"] and all("chatter_share" in one for one in replicas)


def test_the_prandtl_number_takes_the_heat_capacity_of_the_dense_fluid(rotorgas):
    number = run(rotorgas, "prandtl")["prandtl_number"]
    if not withheld(number):
        assert_agrees(number, 0.95, 0.03, widest=0.06)


def test_the_default_thermostat_follows_the_gas_and_gives_no_diffusion(rotorgas):
    summary = run(rotorgas, "thermostat-D")
    assert withheld(summary["species"]["s"]["diffusion"])
    expected = 0.1 * 1000 * summary["bodies"]
    assert abs(summary["kicks"] - expected) <= MOST_ERRORS * math.sqrt(expected)


def test_a_chosen_thermostat_rate_gives_its_own_diffusion(rotorgas):
    summary = run(rotorgas, "thermostat-D", "thermostat.rate=0.1")
    assert_agrees(summary["species"]["s"]["diffusion"], 5.28, 0.04, widest=0.3)


def test_a_long_run_resolves_a_fast_relaxation(rotorgas):
    time = run(rotorgas, "sparse-fit")["species"]["rotor"]["rotational_relaxation_time"]
    assert_agrees(time, 0.28, 0.01, widest=0.035)


@pytest.fixture(scope="module")
def clustered(module_rotorgas):
    """Discs that cool for long after they have formed vortices and clusters."""
    return module_rotorgas.simulate(CASES / "cool2d.toml")


def test_a_long_run_resolves_the_start_of_cooling(rotorgas, clustered):
    assert_agrees(rotorgas.json("analyze", clustered, "--json")["cooling_time"], 5.5, 0.7,
                  widest=1.5)


def test_the_flow_of_a_clustered_gas_is_not_heat(rotorgas, clustered):
    summary = rotorgas.json("analyze", clustered, "--from", 2000, "--json")
    ratio = summary["species"]["grain"]["temperature_ratio"]
    # Over nine tenths of the motion is flow, and counted as heat it gives a ratio under 0.05.
    assert withheld(ratio) or ratio["mean"] - MOST_ERRORS * ratio["error"] > 0.2


def test_lags_resolve_the_turning_of_a_rotor_in_a_thin_gas(rotorgas):
    run(rotorgas, "aliased-c2")
    data = stored(rotorgas, "aliased-c2")
    lags, memory = data["correlations/lag_time"], data["correlations/rotor/orientation_p2"]
    # The axis forgets itself in 0.18, and a free flight lasts about 100.
    assert np.sum((lags > 0) & (lags <= 0.18)) >= 2
    assert memory[lags > 0][0] > 0.6 * memory[0]


def test_a_closed_box_gives_no_diffusion(rotorgas):
    assert withheld(run(rotorgas, "confined-diffusion")["species"]["ball"]["diffusion"])


def test_a_gas_whose_shear_has_stopped_gives_its_transport(rotorgas):
    summary = run_after(rotorgas, "shear-stopped-first", "shear-stopped")
    # The references are for a temperature of 1, and both grow with its root.
    root = math.sqrt(summary["temperature"]["mean"])
    assert_agrees(summary["shear_viscosity"], 0.360 * root, 0.006, widest=0.06)
    assert_agrees(summary["thermal_conductivity"], 1.51 * root, 0.04, widest=0.35)


def test_a_quiet_ensemble_keeps_its_warnings(rotorgas):
    done = rotorgas("ensemble", CASES / "quiet.toml", "-o", "out", "--threads", 1, "--quiet")
    (point,) = rotorgas.json("analyze", "out", "--json")["points"]
    doubt = point["compressibility"].get("reason") or point["compressibility"]["warning"]
    assert doubt in done.stderr and done.stdout == ""
