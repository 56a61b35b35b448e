"""observe.transport: its curves, what they must not depend on, and where it declines."""

import numpy as np
import pytest
from result_files import datasets, differing

GAS = """
box = { packing_fraction = 0.15, boundary = "periodic" }
species.a = { shape = "rotor", count = 64 }
run = { time = 30, equilibration = 2 }
output = { snapshot_interval = 0, sample_interval = 1 }
observe.transport = true
"""
COEFFICIENTS = ("shear_viscosity", "bulk_viscosity", "thermal_conductivity")
SPHERES = ("species.b.shape=sphere", "species.b.count=20")


def summary(rotorgas, *settings, name="run"):
    return rotorgas.json("analyze", rotorgas.simulate(GAS, *settings, name=name), "--json")


def curves(file):
    return {name: values for name, values in datasets(file).items()
            if name.startswith("transport/") and name != "transport/encounters"}


@pytest.mark.parametrize("settings", [[], ["impact.law=rough", "species.a.inertia=[0.3, 0.2]"]])
def test_the_curves_follow_from_frames_and_the_pressure(rotorgas, settings):
    settings = [*settings, "run.equilibration=0", "run.time=32"]
    rough = "impact.law=rough" in settings
    step = datasets(rotorgas.simulate(GAS, *settings))["transport/lag_time"][0]
    stored = datasets(rotorgas.simulate(
        GAS, *settings, f"output.sample_interval={step}", f"output.snapshot_interval={step}",
        name="fine"))
    volume = 64 * (np.pi / 3) / 0.15
    stress = np.cumsum(stored["series/pressure_tensor"], axis=0) * step * volume
    # The pressure has the kT of the centre of mass put back, which the viscosity leaves out.
    ideal = np.cumsum(stored["series/pressure"] / stored["series/compressibility"])
    trace = np.trace(stress, axis1=1, axis2=2) / 3
    shear = stress - trace[:, None, None] * np.eye(3)
    trace -= ideal * step * volume / 64
    spin = stored["series/a/rotational_temperature"] * (96 if rough else 64)
    shear, trace, spin = shear[1:], trace[1:], spin[1:]  # the first origin is after one step
    a, b = (96 if rough else 64), 189 / 2

    for index, lag, spacing in ((0, 1, 1), (6, 7, 1), (8, 10, 2), (13, 24, 4)):
        def changes(values):
            return values[lag::spacing] - values[:-lag:spacing]
        assert stored["transport/lag_time"][index] == lag * step
        assert stored["transport/shear_viscosity_moment"][index] == pytest.approx(
            (changes(shear) ** 2).sum(axis=(1, 2)).mean() / 10 / (2 * volume), rel=1e-6)
        share = lag / (len(trace) - 1)
        variance = ((changes(trace) - share * (trace[-1] - trace[0])) ** 2).mean()
        variance /= 1 - lag / len(trace)
        assert stored["transport/bulk_viscosity_moment"][index] == pytest.approx(
            variance / (2 * volume), rel=1e-6)
        assert stored["transport/spin_energy_correlation"][index, 0] == pytest.approx(
            1 - (changes(spin) ** 2).mean() * (a + b + 1) / (2 * a * b), abs=1e-6)


def test_the_heat_current_is_that_of_the_energy_moment(rotorgas):
    """The integral is the change of sum x E, less what impacts pass between periodic images."""
    random = np.random.default_rng(1)
    velocities = random.normal(size=(27, 3))
    drift = np.array([0.3, 0, -0.2])
    velocities += drift - velocities.mean(axis=0)
    bodies = "".join(
        f'[[body]]\nspecies = "a"\nposition = {place.tolist()}\nvelocity = {velocity.tolist()}\n'
        f'axis = {random.normal(size=3).tolist()}\n'
        for place, velocity in zip(1 + 5.0 * np.indices((3, 3, 3)).reshape(3, -1).T, velocities))
    config = ('box = { size = 15, boundary = "periodic" }\nspecies.a.shape = "rotor"\n'
              'impact.law = "rough"\nobserve = { transport = true, impact_log = true }\n' + bodies)
    stored = datasets(rotorgas.simulate(config, "run.time=32", "run.equilibration=0",
                                        "output.snapshot_interval=0.03125"))
    body = {name: stored[f"bodies/a/{name}"] for name in
            ("position", "image", "velocity", "angular_velocity", "axis")}
    spin = body["angular_velocity"]
    energy = (((body["velocity"] - drift) ** 2 + 0.35 * spin ** 2).sum(axis=2)
              - 0.25 * (spin * body["axis"]).sum(axis=2) ** 2) / 2
    place = body["position"] + 15 * body["image"] - stored["bodies/time"][:, None, None] * drift
    moment = (place * energy[..., None]).sum(axis=1)
    meetings = {(int(32 * time) + 1, a, b) for time, (a, b)
                in zip(stored["impact_log/time"], stored["impact_log/bodies"].tolist())}
    sides = {(frame, one) for frame, *pair in meetings for one in pair}
    assert len(sides) == 2 * len(meetings) > 40, "a body has one partner between two frames"
    for frame, a, b in meetings:
        images = np.round((place[frame, a] - place[frame, b]) / 15)
        moment[frame:] -= 15 * images * (energy[frame, a] - energy[frame - 1, a])
    step = int(32 * stored["transport/lag_time"][0])
    assert stored["transport/thermal_conductivity_moment"][0] == pytest.approx(
        (np.diff(moment[step::step], axis=0) ** 2).mean()
        / (2 * 15 ** 3 * stored["series/temperature"][0] ** 2), rel=1e-6)


def test_encounters_follow_from_the_log(rotorgas):
    stored = datasets(rotorgas.simulate(GAS, *SPHERES, "box.boundary=walls", "run.time=150",
                                        "output.sample_interval=150", "observe.impact_log=true"))
    last, counts = {}, [0, 0]
    for event, (a, b) in enumerate(stored["impact_log/bodies"].tolist()):
        if b >= 0 and last.get(a, -1) != last.get(b, -2):
            counts[a >= 64] += 1
            counts[b >= 64] += 1
        last[a] = last[b] = event
    assert list(stored["transport/encounters"][-1]) == counts
    assert 16384 < stored["series/impacts"][-1] and sum(counts) < 2 * stored["series/impacts"][-1]


def test_no_bit_depends_on_samples_threads_or_a_resume(rotorgas):
    gas = ("species.a.count=100", "run.time=90")
    plain = rotorgas.simulate(GAS, *gas, name="plain")
    for interval in (0.1, 90):
        other = rotorgas.simulate(GAS, *gas, f"output.sample_interval={interval}",
                                  name=f"every-{interval}")
        np.testing.assert_equal(curves(other), curves(plain))
    tiled = rotorgas.simulate(GAS, *gas, "run.tiles=1", name="tiled")
    cut = rotorgas.simulate(GAS, gas[0], "run.time=13.37", "run.tiles=4", threads=3)
    rotorgas("run", "run.toml", "-o", cut, "--resume", "--threads", 1,
             *(f"--set={setting}" for setting in (*gas, "run.tiles=1")))
    assert differing(tiled, cut, "tiles") == []


def test_si_units_give_the_same_coefficients(rotorgas):
    length, mass, time = 2.0 ** -32, 2.0 ** -84, 2.0 ** -40
    one = summary(rotorgas, "run.time=600")
    si = summary(rotorgas, f"species.a.end_radius={length / 2}", f"species.a.end_mass={mass / 2}",
                 f"species.a.bond_length={length}", f"run.time={600 * time}",
                 f"initial.temperature={mass * (length / time) ** 2}",
                 f"run.equilibration={2 * time}", f"output.sample_interval={time}", name="si")
    units = {"shear_viscosity": mass / length / time, "bulk_viscosity": mass / length / time,
             "thermal_conductivity": 1 / length / time, "eucken_factor": 1, "prandtl_number": 1}
    for name, unit in units.items():
        assert si[name]["mean"] / unit == pytest.approx(one[name]["mean"], rel=1e-6)
    # Their product is c_p/c_v, which is 7/5 in a thin gas and rises with the density.
    assert 1.5 < one["eucken_factor"]["mean"] * one["prandtl_number"]["mean"] < 1.6


@pytest.mark.parametrize("settings, words", [
    (["box.boundary=walls"], "periodic on every axis"),
    (["thermostat.temperature=1"], "thermostat"),
    (["impact.restitution=0.99"], "elastic"),
    (["initial.temperature=0"], "a gas that moves"),
])
def test_a_note_stands_in_where_the_method_does_not_hold(rotorgas, settings, words):
    result = summary(rotorgas, *settings)
    assert words in result["notes"]["transport"]
    assert not result.keys() & {*COEFFICIENTS, "eucken_factor", "prandtl_number"}
    assert "collision_number" not in result["species"]["a"]
    assert "encounter_rate" in result["species"]["a"]


def test_a_mixture_has_all_but_a_conductivity(rotorgas):
    result = summary(rotorgas, *SPHERES, "run.time=300")
    assert "enthalpy" in result["notes"]["transport"] and "thermal_conductivity" not in result
    assert result["shear_viscosity"]["mean"] > 0
    assert "collision_number" in result["species"]["a"]
    assert "collision_number" not in result["species"]["b"]


def test_a_short_run_says_how_long_it_must_be(rotorgas):
    short = summary(rotorgas, "run.time=10")
    names = (*COEFFICIENTS, "eucken_factor", "prandtl_number")
    assert all(short[name]["mean"] is None for name in names)
    needed = max(short[name]["needed_time"] for name in names)
    assert summary(rotorgas, f"run.time={needed}", name="long")["shear_viscosity"]["mean"] > 0


def test_a_small_gas_gets_a_note(rotorgas):
    assert "under 64 bodies" in summary(rotorgas, "species.a.count=40")["notes"]["transport"]


def test_rotation_that_relaxes_slowly_gives_no_plateau(rotorgas):
    result = summary(rotorgas, "species.a.bond_length=0.01", "box.packing_fraction=0.05",
                     "run.time=1000")
    assert "no plateau" in result["bulk_viscosity"]["reason"]
    assert result["shear_viscosity"]["mean"] > 0


def test_the_collision_number_comes_from_a_decay_or_from_fluctuations(rotorgas):
    for spin, from_decay in ((0, True), (1, False)):
        file = rotorgas.simulate(GAS, f"initial.rotational_temperature={spin}",
                                 "species.a.count=1000", "run.time=40", name=f"spin-{spin}")
        rotor = rotorgas.json("analyze", file, "--json")["species"]["a"]
        time = rotor["rotational_relaxation_time"]["mean"]
        assert rotor["collision_number"]["mean"] == pytest.approx(
            time * rotor["encounter_rate"]["mean"])
        stored = curves(file)
        fall = -np.log(np.maximum(stored["transport/spin_energy_correlation"][:, 0], 0.02))
        on_the_curve = np.interp(time, stored["transport/lag_time"], fall) == pytest.approx(1)
        assert on_the_curve != from_decay


def test_an_ensemble_fits_the_mean_of_its_replicas(rotorgas):
    rotorgas("ensemble", rotorgas.write("gas.toml", GAS), "-o", "out", "--threads", 1, "--set",
             "ensemble.replicas=40", "--set", "run.time=60")
    point, = rotorgas.json("analyze", "out", "--json")["points"]
    slopes = np.array([datasets(file)["transport/shear_viscosity"]
                       for file in rotorgas.folder.glob("out/runs/*/*.h5md")])
    viscosity = point["shear_viscosity"]
    lag = np.abs(slopes.mean(axis=0) - viscosity["mean"]).argmin()
    assert viscosity["mean"] == pytest.approx(slopes[:, lag].mean())
    # What may be left of the tail adds to the spread.
    assert 0.99 < viscosity["error"] / (slopes[:, lag].std() / np.sqrt(39)) < 1.6
    rotorgas("report", "out", "-o", "page.html")
    assert "Rotational relaxation" in (rotorgas.folder / "page.html").read_text()
