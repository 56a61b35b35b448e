"""A run always answers: a gas that cannot go on says why, and one that is off says so."""

import signal
import time

import h5py
import pytest
from conftest import ROOT, wait_until

CASES = ROOT / "tests/cases/stalls"


@pytest.mark.parametrize("name, advice", [("collapse", "Raise impact.contact_duration"),
                                          ("wedged", "raise box.size")])
def test_a_gas_that_cannot_go_on_says_why_and_leaves_a_checkpoint(rotorgas, name, advice):
    done = rotorgas("run", CASES / f"{name}.toml", "-o", "out.h5md", "--threads", 1, status=1)
    assert "jammed" in done.stderr and advice in done.stderr
    assert "state_hash" in rotorgas.json("analyze", "out.h5md", "--json")


def test_a_signal_stops_a_gas_that_chatters(rotorgas):
    process = rotorgas.start("run", CASES / "chatter.toml", "-o", "out.h5md", "--threads", 1,
                             "--set", "output.checkpoint_seconds=1",
                             "--set", "thermostat={temperature=1, rate=1}")
    try:
        wait_until(lambda: any(rotorgas.folder.glob("out.h5md*/state*")), process)
        time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 75
    finally:
        process.kill()


def test_an_overlap_past_the_bound_warns_of_every_result(rotorgas):
    file = rotorgas.simulate(CASES / "chatter.toml", "run.time=0.1")
    warning = "past the bound of 1e-9"
    assert warning not in rotorgas("analyze", file).stdout
    with h5py.File(file, "r+") as stored:
        stored["series/deepest_overlap"][-1] = 3e-9
    for form in ([], ["--json"]):
        assert warning in rotorgas("analyze", file, *form).stdout


def test_sticky_ends_that_chatter_do_not_sink_into_each_other(rotorgas):
    summary = rotorgas.json("analyze", rotorgas.simulate(CASES / "sinking.toml"), "--json")
    assert summary["deepest_overlap"] < 2e-10


@pytest.mark.parametrize("name", ["held-on-a-wall", "locked-between-ends"])
def test_friction_does_not_trap_a_body(rotorgas, name):
    summary = rotorgas.json("analyze", rotorgas.simulate(CASES / f"{name}.toml"), "--json")
    assert summary["impacts"] + summary["wall_impacts"] < 2e5
    assert summary["deepest_overlap"] < 1e-9 and summary["energy_drift"] < 1e-9
