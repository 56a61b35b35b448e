"""An ensemble that goes on from one whose replicas ended in different boxes."""

import shutil

import h5py
import numpy as np
import pytest
from result_files import differing
from starting import bodies, config_of, refusal, settings

from conftest import assert_same_ensemble

SQUEEZED = """
box = { packing_fraction = 0.2, boundary = ["periodic", "periodic", "wall"] }
species.a = { shape = "sphere", count = 30 }
stage = [{ compress = { rate = 0.05, compressibility = %g } }]
ensemble = { replicas = 6, run_files = 2 }
"""
NEXT = """
initial.from = "%s"
run = { time = 4, equilibration = 0 }
output = { snapshot_interval = 2, sample_interval = 0.5 }
observe = { structure = true, profiles = true, pair_distribution = true }
ensemble = { replicas = 6, run_files = 2 }
"""


def size_of(run, frame):
    with h5py.File(run) as file:
        return np.diag(file["particles/trajectory/box/edges/value"][frame])


def replica(rotorgas, folder, number):
    copy = rotorgas.folder / f"{folder.name}-{number}.h5md"
    point = next((folder / "runs").iterdir()).name
    rotorgas("copy", folder, "--point", point, "--replica", number, "-o", copy)
    return copy


def ensemble(rotorgas, name, config, *pairs):
    done = rotorgas("ensemble", rotorgas.write(f"{name}.toml", config), "-o", name,
                    *settings(*pairs))
    return rotorgas.folder / name, done.stderr


@pytest.fixture(scope="module")
def first(module_rotorgas):
    return ensemble(module_rotorgas, "first", SQUEEZED % 8)[0]


def test_each_jam_goes_on_unchanged(rotorgas):
    jams, _ = ensemble(rotorgas, "jams", SQUEEZED % 1e6)
    later, _ = ensemble(rotorgas, "later", NEXT % jams, "run.time=1e-5",
                        "output={snapshot_interval=1e-5, sample_interval=1e-5}")
    ends = [replica(rotorgas, jams, number) for number in (1, 4, 5)]
    assert len({size_of(end, -1)[0] for end in ends}) == 3
    shutil.rmtree(jams)  # a pack has all that its replicas began with
    for number, end in zip((1, 4, 5), ends):
        run = replica(rotorgas, later, number)
        assert size_of(run, 0).tolist() == size_of(end, -1).tolist()
        assert np.allclose(bodies(run, "a")["position"], bodies(end, "a", -1)["position"],
                           rtol=0, atol=1e-13)


def test_averages_are_over_every_box_and_survive_growth(rotorgas, first):
    whole, _ = ensemble(rotorgas, "whole", NEXT % first)
    sizes = np.array([size_of(replica(rotorgas, first, number), -1) for number in range(6)])
    with h5py.File(whole / "ensemble.h5") as file:
        point = file["points/00000"]
        packing = np.mean(30 * np.pi / 6 / sizes.prod(axis=1))
        assert point["series/packing_fraction"][-1] == pytest.approx(packing, rel=1e-12)
        assert len(point["structure/wavenumber"]) <= 48
        assert point["profiles/z/edges"][-1] == pytest.approx(sizes[:, 2].mean())
        assert point["profiles/z/a/density"][:].mean() * sizes.mean(axis=0).prod() == \
            pytest.approx(30)
    ensemble(rotorgas, "grown", NEXT % first, "run.time=2", "ensemble.replicas=3")
    grown, _ = ensemble(rotorgas, "grown", NEXT % first)
    assert_same_ensemble(whole, grown)


def test_a_single_run_takes_its_replicas_box_and_resumes(rotorgas, first):
    config, third = NEXT % first, "initial.from_replica=3"
    whole = rotorgas.simulate(config, third, name="whole")
    assert size_of(whole, 0).tolist() == size_of(replica(rotorgas, first, 3), -1).tolist()
    run = rotorgas.simulate(config, third, "run.time=2")
    rotorgas("run", "run.toml", "--resume", "--set", third)
    assert differing(run, whole) == []
    with h5py.File(whole) as file:
        resolved = file["parameters/config"].asstr()[()]
    assert differing(rotorgas.simulate(resolved, name="again"), whole) == []


def test_runs_that_began_in_one_box_go_on_in_it(rotorgas, first):
    config, shared = NEXT % first, "initial.own_boxes=false"
    whole, warnings = ensemble(rotorgas, "whole", config, shared)
    assert "places are scaled" in warnings
    ensemble(rotorgas, "grown", config, shared, "run.time=2", "ensemble.replicas=3")
    assert_same_ensemble(whole, ensemble(rotorgas, "grown", config)[0])
    run = rotorgas.simulate(config, shared, "initial.from_replica=3", "run.time=2")
    rotorgas("run", "run.toml", "--resume", "--set", "initial.from_replica=3")
    assert "stage" not in config_of(run) and config_of(run)["run"]["time"] == 4


def test_a_given_size_is_that_of_all_replicas(rotorgas, first):
    loose = ("box.packing_fraction=0.2", "initial.fit=true")
    folder, _ = ensemble(rotorgas, "loose", NEXT % first, *loose)
    assert 30 * np.pi / 6 / size_of(replica(rotorgas, folder, 1), 0).prod() == pytest.approx(0.2)
    assert "cannot go with a box.size" in refusal(rotorgas, NEXT % first, None, *loose,
                                                  "initial.own_boxes=true")


def test_a_stage_after_a_jam_averages_over_every_box(rotorgas):
    folder, _ = ensemble(rotorgas, "staged", """
box = { packing_fraction = 0.2, boundary = ["periodic", "periodic", "wall"] }
species.a = { shape = "sphere", count = 40 }
stage = [{ compress = { rate = 0.05, compressibility = 8 } }, { time = 5, equilibration = 0 }]
observe = { structure = true, profiles = true }
ensemble = { replicas = 8, run_files = 2 }
""")
    with h5py.File(folder / "ensemble.h5") as file:
        point = file["points/00000"]
        assert len(point["structure/wavenumber"]) <= 48
        assert point["profiles/z/a/density"][:].max() > 0
