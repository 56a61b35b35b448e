"""The example configs, shortened; `check`; and starts from a file."""

import re
import tomllib

import h5py
import numpy as np
import pytest

from conftest import ROOT

CONFIGS = sorted((ROOT / "configs").glob("*.toml"))
MIXTURE = ROOT / "configs/mixture.toml"
SMALL = """
box = {size = 8.0, boundary = ["periodic", "periodic", "wall"]}
species.rotor.shape = "rotor"
species.sphere.shape = "sphere"
run.time = 5.0
"""


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_example_runs_shortened(rotorgas, config):
    text = config.read_text()
    assert text.startswith("# "), "an example says what it shows"
    # A twentieth of the example, or of what its target is expected to take. That is too short to
    # find a span in, so it names one.
    given = tomllib.loads(text)
    printed = rotorgas("check", config).stdout
    interval = tomllib.loads(printed)["output"]["sample_interval"]
    settings = ["run.equilibration=0"]
    if "stage" in given:
        settings += [f"output.sample_interval={interval / 20}"]
        for number, stage in enumerate(given["stage"]):
            settings += [f"stage.{number}.equilibration=0"]
            if "time" in stage:
                settings += [f"stage.{number}.time={stage['time'] / 20}"]
            else:
                settings += [f"stage.{number}.compress.rate=0.03"]
    elif "target" in given.get("ensemble", {}):
        settings += ['run.time_unit="mean free time"', "run.time=8"]
    elif "target" in given["run"]:
        samples = float(re.search(r"(\S+) samples\)", printed)[1])
        settings += [f"run.max_time={samples * interval / 20}"]
    else:
        # A pressure needs thousands of flights to settle, so its examples are the longest.
        share = 100 if "pressure" in given["box"] else 20
        settings += [f"run.time={given['run']['time'] / share}",
                     f"output.sample_interval={interval / share}"]
    short = ["--threads", 1, "--quiet", *(f"--set={setting}" for setting in settings)]
    if "[sweep]" in text or "[ensemble]" in text:
        rotorgas("ensemble", config, "-o", "out", *short, "--set", "ensemble={replicas=2}")
        results = rotorgas.json("analyze", "out", "--json")["points"]
    else:
        rotorgas("run", config, "-o", "out.h5md", *short)
        results = [rotorgas.json("analyze", "out.h5md", "--json")]
    for result in results:
        assert result["impacts"] + result["wall_impacts"] > 0
        if config.stem == "cooling":  # it shows clusters, whose flow is no heat
            assert result["temperature"]["mean"] is None and result["cooling_time"]["mean"] > 0
        else:
            assert result["temperature"]["mean"] > 0
        assert result["energy_drift"] < 1e-11 and result["deepest_overlap"] < 1e-9


@pytest.mark.parametrize("name", ["flat-gas", "shaken-bed"])
def test_a_quick_example_meets_its_target(rotorgas, name):
    result = rotorgas.json("analyze", rotorgas.simulate(ROOT / f"configs/{name}.toml"), "--json")
    assert result["target_met"] and 0 < result["equilibration"] < result["time"]


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_check_prints_a_config_that_means_the_same(rotorgas, config):
    printed = rotorgas("check", config).stdout
    for word in ("impacts", "memory", "disk"):
        assert f"# {word}" in printed
    again = rotorgas("check", rotorgas.write("resolved.toml", printed)).stdout
    assert tomllib.loads(again) == tomllib.loads(printed)


def test_estimates_are_near_the_truth(rotorgas):
    settings = ["run.time=20", "run.equilibration=0", "output.snapshot_interval=2"]
    printed = rotorgas("check", MIXTURE, *(f"--set={setting}" for setting in settings)).stdout
    run = rotorgas.simulate(MIXTURE, *settings)
    result = rotorgas.json("analyze", run, "--json")
    impacts = float(printed.split("# impacts  about ")[1].split()[0])
    assert impacts == pytest.approx(result["impacts"] + result["wall_impacts"], rel=0.3)
    megabytes = float(printed.split("# disk     about ")[1].split(" MB")[0])
    assert megabytes * 1e6 == pytest.approx(run.stat().st_size, rel=0.3)


def test_a_bad_config_touches_no_file(rotorgas):
    config = rotorgas.write("bad.toml", SMALL + "impact.restitusion = 0.5\n")
    for command in (["check"], ["run"], ["ensemble", "-o", "out"]):
        message = rotorgas(*command, config, status=2).stderr
        assert "line 6: impact.restitusion" in message and '"restitution"' in message
    assert list(rotorgas.folder.iterdir()) == [config]


def test_a_run_starts_from_the_last_frame_of_another(rotorgas):
    first = rotorgas.simulate(SMALL, "species.rotor.count=60", "species.sphere.count=40",
                              "impact.law=rough", name="first")
    second = rotorgas.simulate(SMALL, "initial.from=first.h5md", "impact.law=rough", name="second")
    with h5py.File(first) as earlier, h5py.File(second) as later:
        for species in ("rotor", "sphere"):
            for name, frames in earlier["bodies"][species].items():
                assert np.abs(later["bodies"][species][name][0] - frames[-1]).max() < 1e-13, name
    (rotorgas.folder / "elsewhere").mkdir()
    config = rotorgas.write("elsewhere/third.toml", SMALL)
    assert "into the wall" in rotorgas("check", config, "--set", "initial.from=first.h5md",
                                       "--set", "box.size=7", status=2).stderr


def test_a_table_from_a_spreadsheet_gives_the_same_run(rotorgas):
    def state_hash(name):
        table = ROOT / "tests/cases/tables" / f"{name}.csv"
        run = rotorgas.simulate(SMALL, f"initial.from={table}", "box.size=10", name=name)
        return rotorgas.json("analyze", run, "--json")["state_hash"]

    assert state_hash("spreadsheet") == state_hash("clean")


def test_si_units_give_the_same_run(rotorgas):
    """With powers of two as the units, not even the rounding differs."""
    def bodies(length, mass, time, name):
        run = rotorgas.simulate(
            SMALL, "species.rotor.count=120", "species.sphere.count=100", f"box.size={8 * length}",
            *(f"species.{key}={0.5 * length}" for key in ("rotor.end_radius", "sphere.radius")),
            f"species.rotor.bond_length={length}", f"species.rotor.end_mass={0.5 * mass}",
            f"species.sphere.mass={mass}", f"initial.temperature={mass * (length / time) ** 2}",
            "impact.law=rough", "impact.restitution=0.8", f"run.time={5 * time}", name=name)
        with h5py.File(run) as file:
            return file["bodies/rotor/position"][:] / length

    assert np.array_equal(bodies(2.0 ** -32, 2.0 ** -84, 2.0 ** -40, "si"), bodies(1, 1, 1, "one"))
