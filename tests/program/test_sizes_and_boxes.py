"""Estimates and curves of gases with many sizes, a box that resizes, a viscoelastic law, a bath for
some species, or a start in regions."""

import math

import h5py
import numpy as np
import pytest
from validation.references import sphere_z, spread_z

SPREAD = 'size_spread = {kind = "uniform", width = 0.25}'


def summary_of(rotorgas, config, *settings, **options):
    return rotorgas.json("analyze", rotorgas.simulate(config, *settings, **options), "--json")


def read(rotorgas, path, name="run"):
    with h5py.File(rotorgas.folder / f"{name}.h5md") as file:
        return file[path][()] if path in file else None


def assert_near(estimate, expected, tolerance=0):
    """Within four standard errors, and a share for what the reference leaves out."""
    assert estimate["mean"] is not None, estimate["reason"]
    assert abs(estimate["mean"] - expected) <= 4 * estimate["error"] + tolerance * abs(expected)


def assert_agree(one, other):
    assert None not in (one["mean"], other["mean"]), (one, other)
    assert abs(one["mean"] - other["mean"]) <= 4 * math.hypot(one["error"], other["error"])


def test_spheres_of_many_sizes_have_the_pressure_and_the_rate_of_a_mixture(rotorgas):
    summary = summary_of(rotorgas, f"""
        box = {{packing_fraction = 0.35, boundary = "periodic"}}
        species.a = {{shape = "sphere", count = 300, {SPREAD}}}
        run = {{time = 1500, time_unit = "mean_free_time"}}
        observe.transport = true""")
    z = spread_z(0.35, read(rotorgas, "bodies/a/scale"))
    assert summary["compressibility"]["theory"] == pytest.approx(z, rel=1e-9)
    assert_near(summary["compressibility"], z, 0.005)
    own = summary["species"]["a"]
    assert_near(own["impact_rate"], own["impact_rate"]["theory"], 0.005)
    assert_near(own["kurtosis"], own["kurtosis"]["theory"])
    assert 2 * summary["impacts"] / 300 == pytest.approx(1500, rel=0.15)
    assert summary["distributions"]["a"]["translational_energy"]["p_value"] > 1e-3
    assert summary["shear_viscosity"]["mean"] > 0 and "theory" not in summary["shear_viscosity"]
    assert "thermal_conductivity" not in summary and "sizes" in summary["notes"]["transport"]


def test_rough_rotors_of_many_sizes_take_the_temperature_of_their_walls(rotorgas):
    summary = summary_of(rotorgas, f"""
        box = {{packing_fraction = 0.1, boundary = ["periodic", "periodic", "wall"]}}
        species.a = {{shape = "rotor", count = 100, {SPREAD}}}
        impact.law = "rough"
        walls.z_low.temperature = 2.0
        run.time = 800
        observe.profiles = true""")
    own = summary["species"]["a"]
    for mode in ("translational", "rotational"):
        assert_near(own[f"{mode}_temperature"], 2)
        assert summary["distributions"]["a"][f"{mode}_energy"]["p_value"] > 1e-3
    pressure = summary["wall_pressure"]["z_high"]["mean"]
    assert_near(summary["contact_density"]["z_high"], pressure / 2)
    assert summary["energy_drift"] < 1e-10

    # Each body's speed follows Maxwell's law for its own mass.
    edges = read(rotorgas, "distributions/a/speed/edges")
    counts = read(rotorgas, "distributions/a/speed/counts")[50:].sum(axis=0)
    mean = np.average((edges[1:] + edges[:-1]) / 2, weights=counts)
    masses = read(rotorgas, "bodies/a/scale")**3
    assert mean == pytest.approx(np.mean(np.sqrt(8 * 2 / (np.pi * masses))), rel=0.03)


def test_the_work_of_shear_on_many_sizes_balances(rotorgas):
    summary = summary_of(rotorgas, f"""
        box = {{packing_fraction = 0.2, boundary = "periodic", shear_rate = 0.5}}
        species.a = {{shape = "sphere", count = 60, {SPREAD}}}
        impact.restitution = 0.9
        run = {{time = 50, equilibration = 0}}""")
    assert summary["energy_drift"] < 1e-9
    assert summary["power"]["shear"]["mean"] * 50 == pytest.approx(summary["supplied"], rel=1e-3)


def test_a_viscoelastic_gas_cools_with_the_exponent_five_thirds(rotorgas):
    summary = summary_of(rotorgas, """
        box = {packing_fraction = 0.05, boundary = "periodic"}
        species.a = {shape = "sphere", count = 500}
        impact = {restitution = 0.9, restitution_speed = 1.0}
        run.time = 1e9
        output.sample_interval = 1e7""")
    temperature = read(rotorgas, "series/temperature")
    # Over 20 seeds the slope of these two decades scatters by 0.002, and is still 0.005 too steep.
    assert math.log10(temperature[1] / temperature[100]) / 2 == pytest.approx(5 / 3, abs=0.015)
    assert "cooling_time" not in summary and "5/3" in summary["notes"]["cooling"]
    kurtosis = summary["species"]["a"]["kurtosis"]
    assert "restitution rises" in kurtosis["reason"] and "theory" not in kurtosis
    late = rotorgas.json("analyze", "run.h5md", "--json", "--from", 1e6)
    assert_near(late["compressibility"], sphere_z(0.05), 0.002)


HELD = """
    box = {packing_fraction = 0.2, boundary = "periodic", pressure = 2.2827}
    species.a = {shape = "sphere", count = 200}
    run.time = 500
    observe = {pair_distribution = true, structure = true, correlations = true, transport = true}"""


def test_under_a_pressure_the_structure_is_that_of_the_mean_box(rotorgas):
    held = summary_of(rotorgas, HELD)
    assert held["mean_packing_fraction"]["theory"] == pytest.approx(0.3, rel=2e-3)
    assert_near(held["density"], held["density"]["theory"], 0.003)
    assert_near(held["volume_variance"], held["volume_variance"]["theory"], 0.05)
    assert_near(held["pressure"], held["pressure"]["theory"], 0.003)
    assert_near(held["structure_factor"], held["structure_factor"]["theory"], 0.05)
    for name in ("correlations", "transport"):
        assert '"box.pressure" = "none"' in held["notes"][name]
    assert "diffusion" not in held["species"]["a"] and "shear_viscosity" not in held

    packing = held["mean_packing_fraction"]["mean"]
    fixed = summary_of(rotorgas, HELD.replace(", pressure = 2.2827", ""),
                       f"box.packing_fraction={packing}", name="fixed")
    assert_agree(held["bond_order"], fixed["bond_order"])
    # A bin is a fiftieth of a diameter wide.
    one, other = (read(rotorgas, "pair_distribution/centres", name) for name in ("run", "fixed"))
    assert one[50:150].reshape(10, 10).mean(axis=1) == pytest.approx(
        other[50:150].reshape(10, 10).mean(axis=1), rel=0.02)
    waves, factors, errors = ([read(rotorgas, f"structure/{path}", run) for run in ("run", "fixed")]
                              for path in ("wavenumber", "factor", "factor_error"))
    assert waves[0][0] == pytest.approx(waves[1][0], rel=1e-3)
    gaps = factors[0] - np.interp(waves[0], waves[1], factors[1])
    assert np.mean((gaps / np.hypot(errors[0], np.interp(waves[0], waves[1], errors[1])))**2) < 2.5


def test_a_run_under_a_pressure_is_extended_as_if_unbroken(rotorgas):
    whole = rotorgas.simulate(HELD, "run.time=40", "output.sample_interval=1",
                              "output.snapshot_interval=20", name="whole")
    part = rotorgas.simulate(HELD, "run.time=20", "output.sample_interval=1",
                             "output.snapshot_interval=20")
    rotorgas("run", "run.toml", "-o", part, "--quiet", "--resume", "--set", "run.time=40")
    for path in ("structure/factor", "structure/wavenumber", "pair_distribution/centres",
                 "blocks/sums/mobility"):
        assert read(rotorgas, path) is not None
        assert np.array_equal(read(rotorgas, path), read(rotorgas, path, whole.stem))


def test_a_crystal_under_a_pressure_has_the_density_of_a_crystal(rotorgas):
    # It starts thin enough to melt, but is squeezed before it can.
    summary = summary_of(rotorgas, """
        box = {packing_fraction = 0.49, boundary = "periodic", pressure = 25.0}
        species.a = {shape = "sphere", count = 256}
        initial.lattice = "fcc"
        run.time = 200
        observe.structure = true""", 'box.pressure_axes="apart"')
    assert summary["bond_order"]["mean"] > 0.5
    assert summary["density"]["theory_source"] == "Speedy"
    assert_near(summary["density"], summary["density"]["theory"], 0.002)


def test_the_walls_of_a_box_that_is_compressed_feel_the_pressure_of_the_moment(rotorgas):
    summary = summary_of(rotorgas, """
        box = {packing_fraction = 0.001, boundary = "wall"}
        species.a = {shape = "sphere", count = 300}
        observe = {profiles = true, pair_distribution = true}
        stage = [{compress = {rate = 2e-5, packing_fraction = 0.008}}]""")
    packing = read(rotorgas, "series/packing_fraction")
    packing = np.sqrt(packing[1:] * packing[:-1])
    side = (300 * np.pi / 6 / packing)**(1 / 3)
    # The centres are kept a radius from each wall.
    expected = 300 / (side**2 * (side - 1)) * (1 + 4 * packing)
    ratio = read(rotorgas, "series/wall_pressure")[1:].mean(axis=1) / expected
    for half in np.array_split(ratio, 2):
        assert half.mean() == pytest.approx(1, abs=0.015)
    assert {"profiles", "pair_distribution"} <= set(summary["notes"])
    assert "theory" not in summary["compressibility"]


def test_a_species_that_is_not_kicked_diffuses_as_it_would_without_a_bath(rotorgas):
    gas = """
        box = {packing_fraction = 0.03, boundary = "periodic"}
        species.gas = {shape = "sphere", count = 160}
        species.tracer = {shape = "sphere", count = 40}
        run.time = 6000
        observe.correlations = true
        """
    free = summary_of(rotorgas, gas)["species"]["gas"]["diffusion"]
    bath = 'thermostat = {temperature = 1.0, species = ["gas"]}'
    kicked = summary_of(rotorgas, gas + bath, name="kicked")
    assert_near(kicked["species"]["tracer"]["translational_temperature"], 1)
    assert_agree(kicked["species"]["tracer"]["diffusion"], free)
    assert "kicks slow diffusion" in kicked["species"]["gas"]["diffusion"]["reason"]


def test_a_gas_does_not_wander_with_a_few_kicked_bodies(rotorgas):
    gas = """
        box = {packing_fraction = 0.1, boundary = "periodic"}
        species.gas = {shape = "sphere", count = 98}
        species.tracer = {shape = "sphere", count = 2}
        run = {time = 8000, equilibration = 0}
        observe.correlations = true
        """
    free = summary_of(rotorgas, gas)["species"]["gas"]["diffusion"]
    # The centre of mass would add kT / (2 m rate) to it, which is more than it is.
    bath = 'thermostat = {temperature = 1.0, species = ["tracer"], rate = 0.3}'
    held = summary_of(rotorgas, gas + bath, name="held")
    assert_near(held["species"]["gas"]["diffusion"], free["mean"], 0.03)


MIXING = """
    box = {size = [21.0, 7.0, 7.0], boundary = "periodic"}
    species.a = {shape = "sphere", count = 200, region = {low = [0, 0, 0], high = [10.5, 7, 7]}}
    species.b = {shape = "sphere", count = 200, region = {low = [10.5, 0, 0], high = [21, 7, 7]}}
    """


def test_the_span_begins_once_two_gases_have_mixed(rotorgas):
    early = summary_of(rotorgas, MIXING, "run.time=40")
    assert "region share" in early["compressibility"]["reason"]
    late = summary_of(rotorgas, MIXING, "run.time=1000", name="late")
    share, time = (read(rotorgas, f"series/{path}", "late") for path in ("a/region_share", "time"))
    assert share[0] == 1 and late["equilibration"] > time[np.argmax(share < 0.55)]
    own = late["species"]["a"]
    assert_near(own["region_share"], 0.5)
    assert_near(own["impact_rate_with"]["b"], own["impact_rate_with"]["b"]["theory"], 0.003)


def test_a_later_stage_waits_for_the_mixing_too(rotorgas):
    summary = summary_of(rotorgas, MIXING + "stage = [{time = 2.0}, {time = 40.0}]")
    assert "region share" in summary["compressibility"]["reason"]


@pytest.mark.parametrize("gas", [
    f'box = {{packing_fraction = 0.3, boundary = "periodic"}}\nspecies.a.{SPREAD}\nrun.time = 20',
    'box = {packing_fraction = 0.3, boundary = "periodic", pressure = 5.0}\nrun.time = 150',
    'box = {packing_fraction = 0.2, boundary = "periodic"}\n'
    'stage = [{time = 5.0}, {compress = {rate = 0.01, packing_fraction = 0.55}}, {time = 5.0}]',
    'box = {packing_fraction = 0.3, boundary = "periodic"}\n'
    'stage = [{compress = {rate = 0.01, compressibility = 1e5}}]'])
def test_check_foresees_the_count_of_impacts(rotorgas, gas):
    config = rotorgas.write("gas.toml", 'species.a.shape = "sphere"\nspecies.a.count = 200\n' + gas)
    [line] = [line for line in rotorgas("check", config).stdout.splitlines()
              if line.startswith("# impacts")]
    assert float(line.split()[3]) == pytest.approx(summary_of(rotorgas, config)["impacts"], rel=0.3)
