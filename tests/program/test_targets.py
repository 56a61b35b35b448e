"""Runs that go on until a target is met, and ensembles that find the length of their runs."""

import tomllib

import pytest
from conftest import assert_same_ensemble, wait_until
from result_files import differing

GAS = """
box = {packing_fraction = 0.2, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 64}
"""
# Z errs by about 6% over the root of the time, so this takes a time of a few hundred.
WANTED = 0.003
RUN = GAS + f"run.target.compressibility = {WANTED}\n"
INTERVALS = "output = {sample_interval = 2, snapshot_interval = 50}\n"
# The pressure of a cooling gas never settles.
COOLING = GAS + "impact.restitution = 0.9\n"
# Viscosity needs runs of hundreds of mean free times, however many there are.
STUDY = GAS + """
observe.transport = true
ensemble.target.shear_viscosity = 0.03
sweep."box.packing_fraction" = [0.05, 0.3]
"""


def summary_of(rotorgas, config, *settings, **options):
    return rotorgas.json("analyze", rotorgas.simulate(config, *settings, **options), "--json")


def relative_error(estimate):
    return estimate["error"] / abs(estimate["mean"])


def until_done(rotorgas, *command):
    """Repeats a command that stops early, and returns the number of stops."""
    for stops in range(2000):
        done = rotorgas(*command, status=None)
        if done.returncode == 0:
            return stops
        assert done.returncode == 75, done.stderr
    pytest.fail("it makes no progress")


def test_a_target_needs_no_time(rotorgas):
    summary = summary_of(rotorgas, RUN)
    assert summary["target_met"] is True
    # An error of a third of the target would have taken nine times the run that was needed.
    assert WANTED / 3 < relative_error(summary["compressibility"]) <= WANTED
    assert 0 <= summary["equilibration"] < summary["time"]


def test_the_run_prints_the_summary_that_analyze_finds(rotorgas):
    rotorgas.write("gas.toml", RUN)
    printed = rotorgas.json("run", "gas.toml", "--json", "--quiet")
    analysed = rotorgas.json("analyze", "gas.h5md", "--json")
    assert {key: printed[key] for key in analysed} == analysed


def test_a_run_without_a_target_says_nothing_of_one(rotorgas):
    assert "target_met" not in summary_of(rotorgas, GAS, "run.time=20")


def test_every_estimate_of_a_target_is_met(rotorgas):
    summary = summary_of(rotorgas, GAS + """observe.transport = true
        [run.target]
        compressibility = 0.05
        "species.sphere.impact_rate" = 0.01
        shear_viscosity = 0.1""")
    assert summary["target_met"]
    assert relative_error(summary["species"]["sphere"]["impact_rate"]) <= 0.01
    assert relative_error(summary["shear_viscosity"]) <= 0.1


def test_time_is_the_least_length(rotorgas):
    loose = summary_of(rotorgas, RUN, "run.target.compressibility=0.1", "run.time=300")
    assert loose["target_met"] and loose["time"] == 300
    tight = summary_of(rotorgas, RUN, "run.time=1", name="tight")
    assert tight["target_met"] and tight["time"] > 1


def test_a_target_gives_up_at_max_time_and_says_so(rotorgas):
    rotorgas.write("gas.toml", GAS + "run = {target.compressibility = 1e-6, max_time = 130}")
    assert "compressibility" in rotorgas("run", "gas.toml", "--quiet").stderr
    summary = rotorgas.json("analyze", "gas.h5md", "--json")
    assert summary["target_met"] is False and summary["time"] == 130
    assert relative_error(summary["compressibility"]) > 1e-6


def test_a_larger_max_time_goes_on_to_the_target(rotorgas):
    assert not summary_of(rotorgas, RUN, "run.max_time=10")["target_met"]
    rotorgas("run", "run.toml", "--resume", "--set", "run.max_time=1e5")
    assert rotorgas.json("analyze", "run.h5md", "--json")["target_met"]


def test_a_withheld_estimate_meets_no_target(rotorgas):
    summary = summary_of(rotorgas, COOLING + "run = {target.pressure = 0.9, max_time = 500}")
    assert summary["pressure"]["mean"] is None and summary["pressure"]["reason"]
    assert summary["target_met"] is False and summary["time"] <= 500


@pytest.mark.parametrize("lines, cause", [
    ("run.target.compresibility = 0.01", "did you mean"),
    ('run.target = {"species.ball.impact_rate" = 0.01}', "species.ball"),
    ("run.target.shear_viscosity = 0.1", "observe.transport"),
    ("run.target.bulk_viscosity = 0.1\nobserve.transport = true\nimpact.restitution = 0.9",
     "needs elastic impacts"),
    ("run.target.pressure = 0", "pressure"),
    ("run.target = 0.01", "run.target"),
    ("run = {target.pressure = 0.01, time = 20, max_time = 10}", "max_time"),
    ("run.max_time = 10", "run.time")])
def test_faults_are_named_before_anything_runs(rotorgas, lines, cause):
    config = rotorgas.write("gas.toml", GAS + lines)
    for command in ("check", "run"):
        assert cause in rotorgas(command, "gas.toml", status=2).stderr
    assert list(rotorgas.folder.iterdir()) == [config]


def test_a_target_that_the_run_lacks_is_an_error_and_no_endless_run(rotorgas):
    rotorgas.write("gas.toml", GAS + "run.target.cooling_time = 0.01")
    assert "cooling_time" in rotorgas("run", "gas.toml", status=2, timeout=60).stderr


def test_threads_change_no_bit(rotorgas):
    one = rotorgas.simulate(RUN, "run.tiles=1", name="one")
    assert differing(one, rotorgas.simulate(RUN, "run.tiles=3", threads=3), "tiles") == []


def test_stops_change_no_bit(rotorgas):
    unbroken = rotorgas.simulate(RUN, "run.target.compressibility=0.001")
    command = ("run", "run.toml", "-o", "stopped.h5md", "--resume", "--threads", 1, "--set",
               "run.target.compressibility=0.001")
    rotorgas(*command, "--walltime", 0, status=75)
    assert not rotorgas.json("analyze", "stopped.h5md", "--json")["target_met"]
    until_done(rotorgas, *command, "--walltime", 0.2)
    assert differing(unbroken, rotorgas.folder / "stopped.h5md") == []


def test_resuming_a_met_target_does_nothing(rotorgas):
    output = rotorgas.simulate(RUN)
    written = output.stat().st_mtime_ns
    assert "already finished" in rotorgas("run", "run.toml", "--resume").stdout
    assert output.stat().st_mtime_ns == written


def test_a_tighter_target_extends_a_run_as_if_it_were_unbroken(rotorgas):
    tighter = f"run.target.compressibility={WANTED / 3}"
    loose = summary_of(rotorgas, RUN + INTERVALS)
    rotorgas("run", "run.toml", "--resume", "--set", tighter)
    tight = rotorgas.json("analyze", "run.h5md", "--json")
    assert tight["target_met"] and tight["time"] > loose["time"]
    assert differing(rotorgas.folder / "run.h5md",
                     rotorgas.simulate(RUN + INTERVALS, tighter, name="unbroken")) == []


def test_check_prints_a_config_that_gives_the_same_run(rotorgas):
    rotorgas.write("gas.toml", RUN)
    resolved = rotorgas("check", "gas.toml").stdout
    run = tomllib.loads(resolved)["run"]
    assert run["target"] == {"compressibility": WANTED} and run["equilibration"] == "auto"
    assert "# impacts" in resolved
    assert differing(rotorgas.simulate(resolved, name="resolved"), rotorgas.simulate(RUN)) == []


def test_progress_shows_the_error_beside_the_target(rotorgas):
    rotorgas.write("gas.toml", GAS + "run.target.compressibility = 1e-6")
    done = rotorgas("run", "gas.toml", "--threads", 1, "--walltime", 4, status=75)
    lines = [line for line in done.stderr.splitlines() if "impacts/s" in line]
    assert any("compressibility" in line for line in lines), done.stderr
    assert "\033" not in done.stderr


def study(rotorgas, config, *arguments, folder="out"):
    rotorgas.write("study.toml", config)
    rotorgas("ensemble", "study.toml", "-o", folder, "--quiet", "--threads", 1, *arguments)
    return rotorgas.json("analyze", folder, "--json")["points"]


@pytest.fixture(scope="module")
def reference(module_rotorgas):
    study(module_rotorgas, STUDY)
    return module_rotorgas.folder / "out"


def test_each_point_finds_its_own_length(rotorgas, reference):
    thin, dense = found = rotorgas.json("analyze", reference, "--json")["points"]
    assert found == rotorgas.json("analyze", reference / "ensemble.h5", "--json")["points"]
    assert thin["time"] > dense["time"]  # its mean free time is over ten times as long
    for point in found:
        assert point["target_met"] and point["missing"] == []
        assert relative_error(point["shear_viscosity"]) <= 0.03
        assert 0 <= point["equilibration"] < point["time"] and point["guarded_share"] == 0


def test_threads_and_shards_change_no_length_and_no_bit(rotorgas, reference):
    rotorgas.write("study.toml", STUDY)
    command = ("ensemble", "study.toml", "--quiet", "--threads", 2, "-o")
    rotorgas(*command, "threads")
    for k in (2, 0, 1):
        rotorgas(*command, "in-turn", "--shard", f"{k}/3")
    shards = [rotorgas.start(*command, "at-once", "--shard", f"{k}/3") for k in range(3)]
    messages = [shard.communicate()[1] for shard in shards]
    assert [shard.returncode for shard in shards] == [0] * 3, messages
    for name in ("threads", "in-turn", "at-once"):
        assert_same_ensemble(reference, rotorgas.folder / name)


def test_stops_and_kills_change_no_length_and_no_bit(rotorgas, reference):
    rotorgas.write("study.toml", STUDY)
    command = ("ensemble", "study.toml", "--quiet", "--threads", 1, "-o")
    rotorgas(*command, "stopped", "--walltime", 0, status=75)
    until_done(rotorgas, *command, "stopped", "--walltime", 0.3)
    process = rotorgas.start(*command, "killed")
    wait_until(lambda: len(list(rotorgas.folder.glob("killed/runs/*/*.h5md"))) > 3, process)
    process.kill()
    process.communicate()
    rotorgas(*command, "killed")
    for name in ("stopped", "killed"):
        assert_same_ensemble(reference, rotorgas.folder / name)


SHORT = GAS + """
observe.transport = true
run.time = 2
ensemble = {target.shear_viscosity = 0.1, max_replicas = 20}
"""


def test_a_time_alone_fixes_the_length(rotorgas):
    (point,) = study(rotorgas, SHORT)
    assert point["time"] == 2 and not point["target_met"]
    assert point["shear_viscosity"]["needed_time"] > 2


def test_max_time_lets_the_runs_grow(rotorgas):
    (point,) = study(rotorgas, SHORT, "--set", "run.max_time=1e4")
    assert 2 < point["time"] <= 1e4 and point["target_met"]


def test_the_runs_stop_growing_at_max_time(rotorgas):
    (point,) = study(rotorgas, SHORT, "--set", "run.max_time=3")
    assert point["time"] == 3 and not point["target_met"]
    assert point["shear_viscosity"]["mean"] is None
