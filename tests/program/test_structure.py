"""Kurtosis and structure, recomputed from a run's frames.

Averages come from other looks at the same gas, so they agree with the frames only within errors.
"""

import itertools

import h5py
import numpy as np
import pytest
from result_files import datasets
from scipy.special import eval_legendre

GAS = """
box = {size = [7.0, 8.0, 9.0], boundary = "periodic"}
species.rod = {shape = "rotor", count = 40}
species.ball = {shape = "sphere", count = 30, mass = 3.0}
thermostat = {temperature = 1.0, rate = 1.0}
run = {time = 100, equilibration = 2}
output = {sample_interval = 0.5, snapshot_interval = 0.5}
observe.structure = true
"""
SIZE = np.array([7.0, 8.0, 9.0])


@pytest.fixture(scope="module")
def run(module_rotorgas):
    return datasets(module_rotorgas.simulate(GAS))


def centres(run):
    return np.concatenate([run[f"bodies/{name}/position"] for name in ("ball", "rod")], axis=1)


def test_kurtosis_and_components(run):
    for name in ("rod", "ball"):
        velocity = run[f"bodies/{name}/velocity"]
        squares = (velocity**2).sum(axis=2)
        np.testing.assert_allclose(run[f"series/{name}/kurtosis"],
                                   0.6 * (squares**2).mean(1) / squares.mean(1)**2 - 1, atol=1e-12)
        pooled = 0.6 * (squares[4:]**2).mean() / squares[4:].mean()**2 - 1
        mean, error = run[f"results/species/{name}/kurtosis"]
        assert abs(mean - pooled) < 3 * error < 0.06
        reduced = (velocity / np.sqrt(squares.mean(1) / 3)[:, None, None])[4:]
        for axis in range(3):
            counts, _ = np.histogram(reduced[..., axis], run["velocity_components/edges"])
            stored = run[f"velocity_components/{name}/counts"][axis]
            distance = np.abs(np.cumsum(stored / stored.sum() - counts / counts.sum())).max()
            assert distance < 2 * np.sqrt(1 / stored.sum() + 1 / counts.sum())  # Smirnov's test


def test_nematic_order(run):
    axes = run["bodies/rod/axis"]
    tensors = 1.5 * np.einsum("fbi,fbj->fij", axes, axes) / 40 - 0.5 * np.eye(3)
    np.testing.assert_allclose(run["series/rod/nematic_order"],
                               np.linalg.eigvalsh(tensors)[:, -1], atol=1e-12)
    assert "series/ball/nematic_order" not in run


def test_bond_order(run):
    images = np.array(list(itertools.product((-1, 0, 1), repeat=3))) * SIZE
    for frame, order in zip(centres(run)[:3], run["structure/bond_order"]):
        gaps = (frame[:, None] + images).reshape(-1, 3) - frame[:, None]
        nearest = np.argsort(np.linalg.norm(gaps, axis=2), axis=1)[:, 1:13]
        bonds = np.take_along_axis(gaps, nearest[..., None], axis=1).reshape(-1, 3)
        bonds /= np.linalg.norm(bonds, axis=1, keepdims=True)
        assert order == pytest.approx(np.sqrt(eval_legendre(6, bonds @ bonds.T).mean()))


def test_structure_factor(run):
    def factor(*waves):
        phases = centres(run) @ (2 * np.pi * np.array(waves) / SIZE).T
        return (np.abs(np.exp(1j * phases).sum(axis=1))**2).mean(axis=1) / 70

    np.testing.assert_allclose(run["structure/longest_waves"], factor((0, 0, 1)), atol=1e-11)
    assert run["structure/wavenumber"][1] == pytest.approx(np.pi / 7 + np.pi / 8)
    assert run["structure/factor"][1] == pytest.approx(factor((1, 0, 0), (0, 1, 0))[4:].mean(),
                                                       abs=3 * run["structure/factor_error"][1])
    assert run["structure/factor"][-10:].mean() == pytest.approx(1, abs=0.1)


def test_threads_and_a_resume_change_no_bit(rotorgas):
    gas = GAS.replace("count = 30", "count = 260")
    settings = ["run.time=3", "box.size=[9.0, 10.0, 11.0]"]
    whole = datasets(rotorgas.simulate(gas, *settings, name="whole"))
    file = rotorgas.simulate(gas, *settings, "run.time=2.5", threads=3)
    rotorgas("run", "run.toml", "--resume", "--threads", 2,
             *(word for setting in settings for word in ("--set", setting)))
    for name, values in datasets(file).items():
        if name.startswith(("structure/", "velocity_components/", "series/", "results/")):
            np.testing.assert_array_equal(values, whole[name], err_msg=name)


def test_a_closed_box_and_an_ensemble(rotorgas):
    gas = GAS.replace("count = 40", "count = 4").replace("count = 30", "count = 3")
    config = rotorgas.write("study.toml", gas + "ensemble.replicas = 2\n"
                            'sweep.box.boundary = ["wall", "periodic"]')
    rotorgas("ensemble", config, "-o", "study", "--quiet", "--threads", 1)
    closed, periodic = rotorgas.json("analyze", "study", "--json")["points"]
    assert "periodic axis" in closed["notes"]["structure_factor"]
    assert closed["bond_order"]["mean"] > 0 and periodic["structure_factor"]["error"] > 0
    with h5py.File(rotorgas.folder / "study/ensemble.h5") as file:
        counts = file["points/00001/velocity_components/rod/counts"][:]
    replicas = rotorgas.folder.glob(f"study/runs/{periodic['id']}/*.h5md")
    assert counts.any()
    np.testing.assert_array_equal(
        counts, sum(datasets(path)["velocity_components/rod/counts"] for path in replicas))
    rotorgas("report", "study", "-o", "page.html")
    page = (rotorgas.folder / "page.html").read_text()
    for title in ("Velocity components", "Structure factor", "Bond order", "Nematic order"):
        assert f'"title":"{title}"' in page
