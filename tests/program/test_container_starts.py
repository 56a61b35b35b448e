"""Containers and held bodies on their way through tables, earlier runs, ensembles and resuming."""

import numpy as np
import pytest
from result_files import differing
from starting import BARE, bodies, checked, config_of, refusal

MILL = """
run.time = 1
box = { size = 9, container = "cylinder" }
walls.side = { law = "rough", restitution = 0.9, angular_velocity = 0.5 }
species.gas = { shape = "rotor", count = 40 }
species.post = { shape = "sphere", radius = 1.5, fixed = true }
species.vane = { shape = "capsule", length = 2, axle = [0, 0, 1] }
"""
LISTED = """
body = [{ species = "post", position = [4, 4, 0], angular_velocity = [0, 0, 1] },
        { species = "post", position = [5, 4, 0] },
        { species = "vane", position = [4.5, 4.5, 6], axis = [1, 0, 0] }]
"""
TABLE = """species,x,y,z,ax,ay,az
post,4,4,0,0,0,1
post,5,4,0,0,0,1
vane,4.5,4.5,6,1,0,0
"""
FROM_TABLE = MILL + 'initial.from = "held.csv"\n'


@pytest.fixture(scope="module")
def mill(module_rotorgas):
    return module_rotorgas.simulate(MILL + LISTED, name="mill")


def test_a_table_of_held_bodies_needs_no_velocities_and_may_go_before_a_resume(rotorgas):
    table = rotorgas.write("held.csv", TABLE)
    times = ("output.sample_interval=0.1", "output.snapshot_interval=0.5")
    whole = rotorgas.simulate(FROM_TABLE, "run.time=2", *times, name="whole")
    assert bodies(whole, "post", -1)["position"].tolist() == [[4, 4, 0], [5, 4, 0]]
    assert config_of(whole)["initial"]["placed"] == ["gas"]
    run = rotorgas.simulate(FROM_TABLE, *times)
    table.unlink()
    rotorgas("run", "run.toml", "--resume", "--set", "run.time=2")
    assert differing(run, whole) == []


def test_a_table_without_names_is_of_the_held_species_that_has_no_count(rotorgas):
    config = FROM_TABLE.replace("axle = [0, 0, 1]", "axle = [0, 0, 1], count = 1")
    rotorgas.write("held.csv", "x,y,z,radius\n4,4,0,1.5\n5,4,0,1.5\n")
    assert checked(rotorgas, config)["species"]["post"]["count"] == 2
    rotorgas.write("held.csv", "species,x,y,z,radius\npillar,4,4,0,1.5\n")
    message = refusal(rotorgas, config, None)
    assert "species.post: has no bodies" in message and "species.gas" not in message


def test_a_resolved_config_gives_the_same_run(rotorgas, mill):
    rotorgas.write("held.csv", TABLE)
    for name, config in [("listed", MILL + LISTED), ("tabled", FROM_TABLE)]:
        first = rotorgas.simulate(config, name=name)
        done = rotorgas("check", f"{name}.toml")
        assert "no effect" not in done.stderr
        assert differing(first, rotorgas.simulate(done.stdout, name=f"{name}-again")) == []
    moved = rotorgas.write("moved.toml", MILL + LISTED.replace("[5, 4, 0]", "[5, 5, 0]"))
    assert "body.1.position" in rotorgas("run", moved, "-o", mill, "--resume", status=2).stderr


@pytest.mark.parametrize("suffix", [None, "csv", "xyz", "gsd"])
def test_a_run_or_its_export_hands_on_its_container_and_held_bodies(rotorgas, mill, suffix):
    source = rotorgas.folder / f"last.{suffix}" if suffix else mill
    if suffix:
        rotorgas("export", mill, "-o", source, "--frames", "last")
    run = rotorgas.simulate(BARE, f"initial.from={source}")
    before, after = config_of(mill), config_of(run)
    before["species"] = {name: {key: kind[key] for key in kind if "temperature" not in key}
                         for name, kind in before["species"].items()}
    for table in ("species", "box", "walls"):
        assert after[table] == before[table]
    assert after["initial"]["held"] == pytest.approx(before["initial"]["held"], rel=1e-5)
    for name in ("post", "vane"):
        start, end = bodies(run, name), bodies(mill, name, -1)
        assert not start["velocity"].any()
        assert np.allclose(start["angular_velocity"], end["angular_velocity"], atol=1e-5)


def test_an_earlier_gas_can_be_frozen_and_filled_with_another(rotorgas, mill):
    config = BARE + """
species.gas.fixed = true
species.vane = { fixed = true, angular_velocity = [0, 0, 2] }
species.tracer = { shape = "sphere", radius = 0.2, count = 30 }
"""
    run = rotorgas.simulate(config, f"initial.from={mill}")
    frozen = bodies(run, "gas", -1)
    assert (frozen["position"] == bodies(mill, "gas", -1)["position"]).all()
    assert not frozen["velocity"].any() and not frozen["angular_velocity"].any()
    assert bodies(run, "vane")["angular_velocity"].tolist() == [[0, 0, 2]]
    assert bodies(run, "post")["angular_velocity"].tolist() == [[0, 0, 1], [0, 0, 0]]
    assert bodies(run, "tracer")["velocity"].all()
    boxed = checked(rotorgas, BARE, f"initial.from={mill}", "box.container=box")
    assert "container" not in boxed["box"] and "side" not in boxed["walls"]


def test_a_table_that_moves_a_fixed_body_is_refused(rotorgas):
    table = rotorgas.write("held.csv", "species,x,y,z,vx,vy,vz\npost,4,4,4,0,1,0\n")
    config = MILL.replace("species.vane", "# ")
    assert "is fixed, so its velocity must be zero" in refusal(rotorgas, config, table)


def test_replicas_share_the_given_bodies_and_draw_the_others(rotorgas):
    rotorgas.write("held.csv", TABLE)
    study = FROM_TABLE + """
ensemble = { replicas = 3, run_files = 2 }
sweep = { "box.container" = ["box", "cylinder"], "species.vane.fixed" = [false, true] }
"""
    done = rotorgas("ensemble", rotorgas.write("study.toml", study), "-o", "first", "--threads", 1)
    assert "same run" not in done.stderr
    runs = sorted((rotorgas.folder / "first").glob("runs/*/replica*.h5md"))
    assert len(runs) == 8
    assert len({bodies(run, "post")["position"].tobytes() for run in runs}) == 1
    assert len({bodies(run, "gas")["position"].tobytes() for run in runs}) == 8
    rotorgas("ensemble", "study.toml", "-o", "second", "--threads", 1,
             "--set", "initial.from=first", "--set", "output.snapshot_interval=1")
    later = sorted((rotorgas.folder / "second").glob("runs/*/replica*.h5md"))
    assert ({bodies(run, "gas")["position"].tobytes() for run in later}
            == {bodies(run, "gas", -1)["position"].tobytes() for run in runs})
