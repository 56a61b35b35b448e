"""`analyze` and the stored observables, against numbers recomputed from a run's frames."""

import csv
import io

import h5py
import numpy as np
import pytest

GAS = """
[box]
size = [9.0, 10.0, 11.0]
boundary = ["periodic", "periodic", "wall"]
[species.rotor]
shape = "rotor"
count = 100
[species.sphere]
shape = "sphere"
count = 80
mass = 2.0
[run]
time = 40.0
equilibration = 4.0
[output]
sample_interval = 0.25
snapshot_interval = 0.25
[observe]
pair_distribution = true
correlations = true
profiles = true
impact_log = true
"""
SIZE = np.array([9.0, 10.0, 11.0])
AVERAGED = slice(16, None)


@pytest.fixture(scope="module", name="path")
def gas_path(module_rotorgas):
    return module_rotorgas.simulate(GAS)


@pytest.fixture(name="file")
def gas_file(path):
    with h5py.File(path) as opened:
        yield opened


def datasets(path):
    """Every dataset but the config, whose tuning keys may differ."""
    found = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("parameters"):
            found[name] = np.asarray(item[()]).tobytes()

    with h5py.File(path) as file:
        file.visititems(visit)
    return found


def test_temperatures_and_histograms_follow_from_the_frames(file):
    moving = (file["bodies/rotor/velocity"][()]**2).sum(axis=2) / 2
    spin = np.linalg.norm(file["bodies/rotor/angular_velocity"], axis=2)
    spinning = 0.35 * spin**2 / 2
    terms = 300 - 2 * 100 / 260  # two axes conserve momentum; rotors are 100 of the mass of 260
    assert np.allclose(file["series/rotor/translational_temperature"], 2 * moving.sum(1) / terms)
    assert np.allclose(file["series/rotor/rotational_temperature"], spinning.mean(1))
    for name, values in (("translational_energy", moving), ("rotational_energy", spinning),
                         ("total_energy", moving + spinning), ("speed", np.sqrt(2 * moving)),
                         ("spin", spin)):
        group = file["distributions/rotor"][name]
        edges = group["edges"][()]
        assert np.array_equal(group["counts"], [np.histogram(row, edges)[0] for row in values])


def test_the_log_holds_every_impact_and_gives_the_wall_pressure(rotorgas, path, file):
    result = rotorgas.json("analyze", path, "--json")
    log = {name: data[()] for name, data in file["impact_log"].items()}
    assert (np.diff(log["time"]) >= 0).all()
    assert list(np.bincount(log["kind"])) == [result["impacts"], result["wall_impacts"]]
    late = log["time"] >= 4
    force = log["impulse"][late & (log["face"] == 4), 2].sum() / 36
    assert result["wall_pressure"]["z_low"]["mean"] == pytest.approx(force / 90, rel=1e-12)
    hits = (log["bodies"][late & (log["kind"] == 0)] >= 100).sum()
    assert result["species"]["sphere"]["impact_rate"]["mean"] == pytest.approx(hits / 80 / 36)


def test_correlations_and_profiles_follow_from_the_frames(file):
    rotor = {name: data[AVERAGED] for name, data in file["bodies/rotor"].items()}
    place = rotor["position"] + rotor["image"] * SIZE
    for lag in (3, 10, 24):
        index = list(file["correlations/lag_time"]).index(lag / 4)
        before, after = slice(0, -lag), slice(lag, None)
        expected = {"mean_square_displacement": (place[after] - place[before])**2,
                    "velocity": rotor["velocity"][after] * rotor["velocity"][before],
                    "orientation_p1": rotor["axis"][after] * rotor["axis"][before]}
        # The correlator takes fewer origins from the same trajectory.
        for name, terms in expected.items():
            mean, error = (file["correlations/rotor"][name + end][index] for end in ("", "_error"))
            assert abs(mean - terms.sum(2).mean()) < 3 * error < 0.2 * np.abs(terms).sum(2).mean()
    edges = file["profiles/z/edges"][()]
    counts, _ = np.histogram(rotor["position"][:, :, 2], edges)
    density, error = (file[f"profiles/z/rotor/{name}"][()] for name in ("density", "density_error"))
    assert density.sum() * 90 * edges[1] == pytest.approx(100)
    assert np.all(np.abs(density - counts / len(place) / (90 * edges[1])) <= 4 * error + 1e-3)
    assert file["profiles/z/rotor/alignment"][5] < -0.4  # a rod that near a wall lies flat
    assert file["pair_distribution/edges"][50] == 1
    assert not file["pair_distribution/ends"][:50].any() and file["pair_distribution/ends"][50] > 1


def test_the_three_formats_and_the_file_agree(rotorgas, path, file):
    result = rotorgas.json("analyze", path, "--json")
    table = {row["quantity"]: row
             for row in csv.DictReader(io.StringIO(rotorgas("analyze", path, "--csv").stdout))}
    text = rotorgas("analyze", path).stdout
    estimate = result["species"]["rotor"]["impact_rate"]
    row = table["species.rotor.impact_rate"]
    assert [float(row["mean"]), float(row["error"])] == [estimate["mean"], estimate["error"]]
    assert list(file["results/species/rotor/impact_rate"]) == [estimate["mean"], estimate["error"]]
    assert table["state_hash"]["mean"] == result["state_hash"] and result["state_hash"] in text
    assert "rotor: impact rate" in text
    assert "theory" not in result["compressibility"]  # walls
    assert "one of" in rotorgas("analyze", path, "--json", "--csv", status=2).stderr


@pytest.mark.parametrize("physics", [
    [], ["impact.law=rough", "impact.restitution=0.7", "walls.z_low.temperature=2",
         "thermostat.temperature=1"]])
def test_every_observable_is_independent_of_threads_tiles_and_windows(rotorgas, physics):
    common = [*physics, "run.time=10", "output.snapshot_interval=10"]
    plain = datasets(rotorgas.simulate(GAS, *common))
    assert "correlations/rotor/spin" in plain
    for threads, tiles, window in ((2, 8, 0.02), (4, 3, 0.3)):
        other = datasets(rotorgas.simulate(GAS, *common, f"run.tiles={tiles}",
                                           f"run.window={window}", name=tiles, threads=threads))
        assert other.keys() == plain.keys()
        assert [name for name in plain if other[name] != plain[name]] == []


FLUID = """
box = {packing_fraction = 0.2, boundary = "periodic"}
species.rotor = {shape = "rotor", count = 400}
run.time = 20
"""


def test_a_gas_out_of_equilibrium_is_withheld_and_one_in_it_fits(rotorgas):
    def analyze(name, *settings):
        return rotorgas.json("analyze", rotorgas.simulate(FLUID, *settings, name=name), "--json")

    settled = analyze("settled", "run.equilibration=2")
    assert "warning" not in settled["compressibility"]
    assert settled["compressibility"]["theory"] == pytest.approx(3.1748, abs=1e-4)
    for fit in settled["distributions"]["rotor"].values():
        assert fit["p_value"] > 0.001
        assert abs(fit["fitted_temperature"]["mean"] - 1) < 4 * fit["fitted_temperature"]["error"]

    early = analyze("early", "initial.rotational_temperature=0", "run.time=1")
    spin = early["species"]["rotor"]["rotational_temperature"]
    assert spin["mean"] is None and spin["needed_time"] > 1 and 0.3 < spin["last"] < 0.7
    assert early["species"]["rotor"]["rotational_relaxation_time"]["mean"] > 0

    frozen = analyze("frozen", "initial.velocities=equal-speed", "run.time=0.01")
    assert frozen["distributions"]["rotor"]["translational_energy"]["p_value"] < 1e-3

    short = analyze("short", "run.time=1", "run.equilibration=0.75")
    assert "too short" in short["compressibility"]["warning"]
    assert short["compressibility"]["error"] > 0

    cooling = analyze("cooling", "impact.restitution=0.9")
    assert "theory" not in cooling["compressibility"] and "distributions" not in cooling


def test_si_units_give_the_same_results(rotorgas):
    length, mass, speed = 2.0**-32, 2.0**-84, 2.0**8
    time, energy = length / speed, mass * speed**2
    common = ["observe.correlations=true", "observe.pair_distribution=true"]
    reduced = rotorgas.simulate(FLUID, *common, "output.sample_interval=0.125")
    si = rotorgas.simulate(
        FLUID, *common, f"species.rotor.end_radius={length / 2}",
        f"species.rotor.bond_length={length}", f"species.rotor.end_mass={mass / 2}",
        f"initial.temperature={energy}", f"run.time={20 * time}",
        f"output.sample_interval={time / 8}", name="si")
    reduced, si = (rotorgas.json("analyze", file, "--json") for file in (reduced, si))
    for name, unit in (("impact_rate", 1 / time), ("diffusion", length**2 / time),
                       ("rotational_temperature", energy)):
        ours, theirs = reduced["species"]["rotor"][name], si["species"]["rotor"][name]
        assert abs(theirs["mean"] / unit - ours["mean"]) <= 6 * ours["error"]
        assert 0.3 < theirs["error"] / unit / ours["error"] < 3
    assert si["compressibility"]["theory"] == pytest.approx(reduced["compressibility"]["theory"])
    assert si["distributions"]["rotor"]["total_energy"]["p_value"] > 0.001


@pytest.mark.parametrize("velocity", ["[0, 0, 0]", "[1, 0.5, 0]"])
@pytest.mark.parametrize("boundary", ["wall", "periodic"])
def test_a_lone_body_gives_finite_numbers_or_reasons(rotorgas, velocity, boundary):
    path = rotorgas.simulate(f"""
        box = {{size = 4, boundary = "{boundary}"}}
        species.ball.shape = "sphere"
        run.time = 10
        observe = {{pair_distribution = true, correlations = true, profiles = true}}
        body = [{{species = "ball", position = [2, 2, 2], velocity = {velocity}}}]
        """)
    text = rotorgas("analyze", path, "--json").stdout
    assert text.count("null") == 2 * text.count('"reason"')
    assert "nan" not in rotorgas("analyze", path).stdout


def test_names_stay_text(rotorgas):
    names = ["time", "a/b", '=SUM(1,"2")']
    config = "box.packing_fraction = 0.1\nrun.time = 2\n" + "".join(
        f"species.'{name}' = {{shape = 'sphere', count = 20}}\n" for name in names)
    path = rotorgas.simulate(config)
    species = rotorgas.json("analyze", path, "--json")["species"]
    assert set(species) == set(names) == set(species["time"]["impact_rate_with"])
    rows = list(csv.reader(io.StringIO(rotorgas("analyze", path, "--csv").stdout)))
    assert {len(row) for row in rows} == {6}
    assert 'species.=SUM(1,"2").impact_rate' in [row[0] for row in rows]
