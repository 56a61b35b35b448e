"""A number is right, or every output gives the reason why there is none."""

import functools
import json
import math

import h5py
import numpy as np
import pytest
from conftest import ROOT
from validation.references import sampled, sphere_z

CASES = ROOT / "tests/cases/statistics"
GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.a = {shape = "rotor", count = 40}
run = {time = 40, equilibration = 5}
output.sample_interval = 0.25
"""


def study(rotorgas, config, *settings):
    """Runs an ensemble into the folder `study`, and returns its points."""
    if isinstance(config, str):
        config = rotorgas.write("study.toml", config)
    overrides = [word for setting in settings for word in ("--set", setting)]
    rotorgas("ensemble", config, "-o", "study", "--quiet", "--threads", 1, *overrides)
    return rotorgas.json("analyze", "study", "--json")["points"]


def summary_of(rotorgas, config, *settings, **options):
    return rotorgas.json("analyze", rotorgas.simulate(config, *settings, **options), "--json")


def kinds(estimate):
    return [warning["kind"] for warning in estimate.get("warnings", [])]


def assert_in_every_output(rotorgas, text):
    rotorgas("report", "study", "-o", "page.html")
    assert text in (rotorgas.folder / "page.html").read_text()
    for source in ("study", "study/ensemble.h5"):
        for form in ([], ["--json"], ["--csv"]):
            assert text in rotorgas("analyze", source, *form).stdout


def test_replicas_that_are_too_short_for_diffusion_give_none(rotorgas):
    [point] = study(rotorgas, CASES / "short-diffusion.toml", "ensemble.replicas=5",
                    "run.equilibration=0")
    diffusion = point["species"]["a"]["diffusion"]
    assert diffusion["mean"] is None and diffusion["needed_time"] > point["time"]
    assert_in_every_output(rotorgas, diffusion["reason"])
    with h5py.File(rotorgas.folder / "study/ensemble.h5") as file:
        assert np.isnan(file["table/results/species/a/diffusion"][0]).all()


def test_diffusion_does_not_depend_on_the_lag_that_a_seed_chooses(rotorgas):
    found = [point["species"]["sphere"]["diffusion"]
             for point in study(rotorgas, CASES / "diffusion-at-two-lags.toml")]
    values, errors = (np.array([one[key] for one in found]) for key in ("mean", "error"))
    assert len(found) == 10 and np.all(np.abs(values - values.mean()) < 3.5 * errors)


def test_a_relaxation_does_not_depend_on_the_samples(rotorgas):
    points = study(rotorgas, CASES / "coarse-relaxation.toml", "ensemble.replicas=6",
                   "run.time=5", "run.equilibration=1")
    fine, *others = (point["species"]["a"]["rotational_relaxation_time"] for point in points)
    for time in others:
        assert abs(time["mean"] - fine["mean"]) < 3 * math.hypot(time["error"], fine["error"])
        assert time["error"] < 0.05 * time["mean"]


def test_a_hot_spin_in_a_dense_gas_gives_no_relaxation_time(rotorgas):
    summary = summary_of(rotorgas, GAS, "species.a.count=2000", "box.packing_fraction=0.3",
                         "initial.rotational_temperature=4", "run.time=1", "run.equilibration=0")
    assert "hot spin" in summary["species"]["a"]["rotational_relaxation_time"]["reason"]


def test_errors_allow_for_an_energy_that_changes_slowly(rotorgas):
    """The bed has its heat from the floor alone, and remembers it for a tenth of the run."""
    distances = []
    for seed in range(30):
        found = summary_of(rotorgas, CASES / "slow-energy.toml", f"seed={seed}",
                           name=f"seed-{seed}")["temperature"]
        if found["mean"] is not None:
            distances.append((found["mean"] - 1) / found["error"])
    # The root of a chi-square of n terms has a relative error of 1/√(2n).
    assert len(distances) >= 20
    assert np.sqrt(np.mean(np.square(distances))) == pytest.approx(
        1, abs=3 / math.sqrt(2 * len(distances)))


def test_a_body_that_has_not_reached_the_walls_has_no_rate_on_them(rotorgas):
    summary = summary_of(rotorgas, """
        box = {packing_fraction = 0.35, boundary = "wall"}
        species = {crowd = {shape = "sphere", count = 300}, one = {shape = "sphere", count = 1}}
        run.time = 15
        """)
    assert "roam" in summary["species"]["one"]["wall_impact_rate"]["reason"]
    assert summary["species"]["crowd"]["wall_impact_rate"]["mean"] > 0


def test_two_rough_spheres_have_averages_only_over_starts(rotorgas):
    pair = """
        box = {packing_fraction = 0.02, boundary = "periodic"}
        species.a = {shape = "sphere", count = 2}
        impact.law = "rough"
        run.time = 3000
        """
    assert "never forget" in summary_of(rotorgas, pair)["pressure"]["reason"]
    [point] = study(rotorgas, pair, "ensemble.replicas=10")
    assert point["pressure"]["error"] > 0.03 * point["pressure"]["mean"]


def test_the_speeds_beside_a_shaken_wall_are_those_of_all_its_phases(rotorgas):
    file = rotorgas.simulate(ROOT / "tests/cases/numbers/monolayer.toml",
                             "output.sample_interval=2")
    [(name, species)] = rotorgas.json("analyze", file, "--json")["species"].items()
    with h5py.File(file) as run:
        edges, weights = (run[f"distributions/{name}/speed/{part}"][()]
                          for part in ("edges", "span_counts"))
    temperature = species["translational_temperature"]
    assert np.average(edges[1:] * edges[:-1], weights=weights) / 3 == pytest.approx(
        temperature["mean"], abs=3 * temperature["error"])


def test_a_short_equilibrium_does_not_drift(rotorgas):
    points = study(rotorgas, CASES / "false-drift.toml", "run.time=60",
                   "run.equilibration=20", f"sweep.seed={list(range(16))}")
    assert sum('"drift"' in json.dumps(point) for point in points) <= 1


def test_replicas_catch_a_drift_that_one_run_cannot(rotorgas):
    [point] = study(rotorgas, GAS + "thermostat = {temperature = 1.3, rate = 0.05}\n",
                    "ensemble.replicas=40", "run.equilibration=0")
    assert kinds(point["temperature"]) == ["drift"]
    assert "note: " in rotorgas("analyze", "study").stdout  # it has no column in the table


def test_replicas_that_are_one_run_have_its_error(rotorgas):
    rotorgas.simulate(GAS, name="first")
    [point] = study(rotorgas, GAS
                    + 'initial.from = "first.h5md"\nensemble.replicas = 3\n')
    z = point["compressibility"]
    assert kinds(z) == ["same_replicas"] and z["error"] > 1e-3
    assert_in_every_output(rotorgas, "all replicas are the same run")


def test_the_error_of_a_lone_bath_is_that_of_the_energy(rotorgas):
    summary = summary_of(rotorgas, GAS + "thermostat = {temperature = 1.0, rate = 1.0}\n",
                         "run.time=405")
    swing = math.sqrt(2 * 200 / 2)  # between two draws of an energy of 200 terms
    assert summary["heat_flow"]["thermostat"]["error"] == pytest.approx(swing / 400, rel=0.2)


def level(file, name, pair=(), tail=0.3):
    """The mean of the far part of a g(r), and its error if the bins are independent."""
    with h5py.File(file) as run:
        curve, errors = (run[f"pair_distribution/{name}{end}"][pair] for end in ("", "_error"))
    bins = int(tail * len(curve))
    return curve[-bins:].mean(), np.linalg.norm(errors[-bins:]) / bins


def test_partial_pair_distributions_between_walls_level_off_at_one(rotorgas):
    file = rotorgas.simulate(CASES / "walled-mixture.toml", "run.time=160000")
    for name, pair in (("centres", ()), *(("centres_by_species", pair)
                                          for pair in ((0, 0), (0, 1), (1, 1)))):
        mean, error = level(file, name, pair)
        assert abs(mean - 1) < 3.5 * error < 0.1


@pytest.mark.parametrize("shape", ["sphere", "rotor"])
def test_the_pair_distribution_in_a_slit_reaches_along_it(rotorgas, shape):
    file = rotorgas.simulate(CASES / "narrow-slit.toml", f'species.s.shape="{shape}"',
                             "species.s.count=30", "run.time=400")
    with h5py.File(file) as run:
        assert run["pair_distribution/edges"][-1] >= 4
    for name in ("centres", "ends"):
        assert level(file, name)[0] == pytest.approx(1, abs=0.04)


def test_the_dilute_rate_is_exact(rotorgas):
    rate = summary_of(rotorgas, CASES / "dilute-rate.toml", "run.time=1")["species"]["a"]
    packing, bond = 0.002, 0.2
    density = packing / (math.pi / 6 * (1 + 1.5 * bond - 0.5 * bond**3))
    crowding = (sphere_z(packing) - 1) / (4 * packing)
    known = sampled("rates-0.2-point")["rotor"]
    assert rate["impact_rate"]["theory"] / density / crowding == pytest.approx(
        known.mean, abs=4 * known.error)


def test_a_spin_that_nothing_changes_is_no_heat(rotorgas):
    summary = summary_of(rotorgas, CASES / "frozen-spin.toml", "species.ball.count=40")
    for estimate in summary["temperature"], summary["species"]["ball"]["rotational_temperature"]:
        assert abs(estimate["mean"] - 2) < 4 * estimate["error"] < 0.2


@pytest.mark.parametrize("body, haff", [('"sphere"', True), ('"rotor", bond_length = 0.1', False)])
def test_a_cooling_fit_says_how_well_it_fits(rotorgas, body, haff):
    summary = summary_of(rotorgas, GAS.replace('"rotor"', body), "species.a.count=1000",
                         "impact.restitution=0.8", "box.packing_fraction=0.05", "run.time=150",
                         "output.sample_interval=1.5")
    time = summary["cooling_time"]
    assert kinds(time) == ([] if haff else ["not_haff"])
    assert haff or time["error"] / time["mean"] >= summary["cooling_misfit"]["mean"] / 2.01 > 0.02


def test_chatter_is_named(rotorgas):
    summary = summary_of(rotorgas, GAS + 'impact = {law = "sticky", restitution = 0}\n',
                         "box.packing_fraction=0.2", "run.time=1.5", "run.equilibration=0")
    assert "are chatter" in summary["notes"]["impact_counts"]
    assert "chatter" in summary["species"]["a"]["impact_rate"]["reason"]
    light = summary_of(rotorgas, CASES / "light-end.toml", "run.time=0.01", name="light")
    assert "chatter" in light["notes"]["impact_counts"]
    assert "notes" not in summary_of(rotorgas, GAS, name="plain")


def test_many_species_have_the_same_rates_with_and_without_pairs(rotorgas):
    species = "".join(f'species.s{k} = {{shape = "sphere", count = 3}}\n' for k in range(48))
    gas = f"box.packing_fraction = 0.2\n{species}output.sample_interval = 0.01\n"
    gas += "run = {time = 10, equilibration = 0}\n"
    pairs = summary_of(rotorgas, gas, "observe.pair_rates=true")
    plain = summary_of(rotorgas, gas, name="plain")
    assert pairs["impacts"] == plain["impacts"]
    for name, one in plain["species"].items():
        assert "impact_rate_with" not in one
        other = pairs["species"][name]
        for rate in ("impact_rate", "wall_impact_rate"):
            assert one[rate]["mean"] == pytest.approx(other[rate]["mean"])
    with h5py.File(rotorgas.folder / "run.h5md") as run:
        hits = run["series/pair_impacts"][-1, 0, 1]
    assert pairs["species"]["s0"]["impact_rate_with"]["s1"]["mean"] == pytest.approx(hits / 30)
    with h5py.File(rotorgas.folder / "plain.h5md") as run:
        assert "pair_impacts" not in run["series"]


@pytest.mark.parametrize("kinds, asked, by_pair", [(16, "", True), (17, "", False),
                                                   (17, "observe.pair_rates = true", True)])
def test_a_run_and_its_config_keep_their_tables_by_pair(rotorgas, kinds, asked, by_pair):
    gas = "box.packing_fraction = 0.2\nrun.time = 1\noutput.snapshot_interval = 0\n" + "".join(
        f'species.s{k} = {{shape = "sphere", count = 1}}\n' for k in range(kinds))
    with h5py.File(rotorgas.simulate(gas + asked)) as run:
        stored = run["parameters/config"].asstr()[()]
    rotorgas("run", rotorgas.write("run.toml", gas), "--resume", "--quiet", "--set", "run.time=2")
    for file in (rotorgas.folder / "run.h5md", rotorgas.simulate(stored, name="again")):
        with h5py.File(file) as run:
            assert ("pair_impacts" in run["series"]) == by_pair


def estimates(tree):
    if not isinstance(tree, dict):
        return []
    if "mean" in tree:
        return [tree] if tree["mean"] is not None else []
    return [found for branch in tree.values() for found in estimates(branch)]


def assert_same_span(got, wanted):
    """Sums over events are the same. Looks differ, but they are at the same trajectory."""
    for path in (["pressure"], ["species", "a", "impact_rate"]):
        one, other = (functools.reduce(dict.get, path, summary) for summary in (got, wanted))
        assert one["mean"] == pytest.approx(other["mean"], rel=1e-12)
    assert len(estimates(got)) > 10
    for one, other in zip(estimates(got), estimates(wanted), strict=True):
        assert abs(one["mean"] - other["mean"]) <= 2 * other["error"]


def test_another_span_gives_what_a_run_of_that_span_gives(rotorgas):
    long = rotorgas.simulate(GAS, name="long")
    wanted = summary_of(rotorgas, GAS, "run.time=30", "run.equilibration=12")
    got = rotorgas.json("analyze", long, "--json", "--from", 12, "--until", 30)
    assert_same_span(got, wanted)
    assert (got["equilibration"], got["until"], got["samples"]) == (12, 30, wanted["samples"])
    for span in (["--from", 50], ["--until", 3], ["--from", 20, "--until", 10]):
        assert "under two samples" in rotorgas("analyze", long, *span, status=2).stderr


def test_curves_follow_another_span(rotorgas):
    """The gas cools, so its mean square velocity tells the spans apart."""
    file = rotorgas.simulate(GAS, "impact.restitution=0.9", "species.a.count=256",
                             "run.equilibration=0", "observe.correlations=true")
    squares = []
    for span in (["--until", 4], ["--from", 30]):
        found = rotorgas.json("analyze", file, "--json", *span)
        temperature = found["species"]["a"]["translational_temperature"]
        assert kinds(temperature) == ["drift"] or "too_short" in kinds(temperature)
        curves = rotorgas.json("analyze", file, "--curves", *span)["curves"]
        squares.append(curves["correlations/a/velocity"][0])
        assert squares[-1] == pytest.approx(3 * temperature["mean"], rel=0.1)
    assert squares[0] > 3 * squares[1]


def test_another_span_for_an_ensemble(rotorgas):
    gas = GAS + "ensemble.replicas = 3\n"
    study(rotorgas, gas)
    [got] = rotorgas.json("analyze", "study", "--json", "--from", 12, "--until", 30)["points"]
    assert "under two samples" in rotorgas("analyze", "study", "--from", 50, status=2).stderr
    assert "folder" in rotorgas("analyze", "study/ensemble.h5", "--from", 9, status=2).stderr

    (rotorgas.folder / "study").rename(rotorgas.folder / "whole")
    [wanted] = study(rotorgas, gas, "run.time=30", "run.equilibration=12")
    assert_same_span(got, wanted)


def test_several_files_give_one_table(rotorgas):
    alone = [summary_of(rotorgas, GAS, f"box.packing_fraction={packing}", name=name)
             for name, packing in (("thin", 0.05), ("dense", 0.2))]
    study(rotorgas, GAS + "ensemble.replicas = 2\nsweep.seed = [1, 2]\n")
    files = ["thin.h5md", "dense.h5md", "study"]
    points = rotorgas.json("analyze", *files, "--json")["points"]
    assert [point["parameters"] for point in points] == [
        {"file": file, "box.packing_fraction": packing, "seed": seed} for file, packing, seed in
        zip([*files, "study"], (0.05, 0.2, 0.1, 0.1), (0, 0, 1, 2))]
    for point, summary in zip(points, alone):
        assert point["compressibility"] == summary["compressibility"]
    rows = rotorgas("analyze", *files, "--csv").stdout.splitlines()
    assert len(rows) == 5 and np.ptp([row.count(",") for row in rows[:2]]) == 0
    assert "absent.h5md" in rotorgas("analyze", "thin.h5md", "absent.h5md", status=2).stderr
