"""Whole runs end in known bits. A change that moves a pin says why in its commit."""

import json

import pytest
from conftest import ROOT

FOLDER = ROOT / "tests/cases/pins"
PINS = json.loads((FOLDER / "hashes.json").read_text())


def test_every_config_is_pinned():
    assert sorted(PINS) == sorted(config.stem for config in FOLDER.glob("*.toml"))


@pytest.mark.parametrize("threads, settings", [(1, []), (2, []), (3, ["run.tiles=8"])])
@pytest.mark.parametrize("name", PINS)
def test_the_final_state_is_the_pinned_one(rotorgas, name, threads, settings):
    file = rotorgas.simulate(FOLDER / f"{name}.toml", *settings, "output.snapshot_interval=0",
                             threads=threads)
    assert rotorgas.json("analyze", file, "--json")["state_hash"] == PINS[name]
