"""What `bench` and `run --json` print. No figure of speed is judged here."""

import os

import pytest

GAS = """
box.packing_fraction = 0.2
species.rotor = {shape = "rotor", count = 100}
run.time = 20
"""


def test_bench_times_each_way_to_share_the_threads_and_leaves_no_file(rotorgas):
    config = rotorgas.write("gas.toml", GAS)
    scratch = rotorgas.folder / "scratch"
    scratch.mkdir()
    text = rotorgas("bench", config, "--seconds", 0.5, env={**os.environ, "TMPDIR": scratch}).stdout
    assert "best for one run" in text and "best for many runs" in text
    assert set(rotorgas.folder.rglob("*")) == {config, scratch}

    cases = rotorgas.json("bench", config, "--json", "--seconds", 4, "--threads", 2,
                          "--set", "run.time=1e7")["cases"]
    assert [(case["threads"], case["replicas"]) for case in cases] == [(1, 1), (2, 1), (2, 2)]
    for case in cases:
        assert (case["name"], case["bodies"]) == ("gas", 100) and case["impacts_per_second"] > 0


def test_bench_has_standard_gases_and_refuses_nonsense(rotorgas):
    first = rotorgas.json("bench", "--json", "--seconds", 0.1)["cases"][0]
    assert first["name"] == "rotors at packing 0.3" and first["bodies"] == 4000
    assert "--seconds" in rotorgas("bench", "--seconds", 0, status=2).stderr
    assert "absent.toml" in rotorgas("bench", "absent.toml", status=2).stderr


@pytest.mark.parametrize("options", [[], ["--quiet"]])
def test_run_prints_its_summary_as_json_with_its_speed(rotorgas, options):
    config = rotorgas.write("gas.toml", GAS)
    summary = rotorgas.json("run", config, "--json", *options)
    impacts = summary.pop("impacts_per_second") * summary.pop("wall_seconds")
    assert impacts == pytest.approx(summary["impacts"] + summary["wall_impacts"])
    assert summary == rotorgas.json("analyze", "gas.h5md", "--json")
    assert rotorgas.json("run", config, "--json", "--resume")["impacts_per_second"] == 0
